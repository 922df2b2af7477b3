"""Writes made-up Spark event logs, with the features of production jobs."""

import itertools
import json

SQL = "org.apache.spark.sql.execution.ui.SparkListener"
DATABRICKS = "spark.databricks.clusterUsageTags."
_numbers = itertools.count(1)


class Log:
    """An application whose stages run one after another, in even waves, each as a job of its own."""

    def __init__(self, name="etl", executors=4, cores=4, settings=(), system=(), app=None, attempt=None):
        number = next(_numbers)
        self.now = 1_790_000_000_000 + number * 86_400_000
        self.events, self.stages, self.query = [], 0, None
        self.app = app or f"application_1_{number}"
        self.settings = {"spark.master": "yarn", "spark.executor.cores": str(cores), **dict(settings)}
        self.slots = [
            e for e in range(executors) for _ in range(cores // int(self.settings.get("spark.task.cpus", 1)))
        ]
        self.add("LogStart", {"Spark Version": "3.5.1"})
        self.add("EnvironmentUpdate", {"Spark Properties": self.settings, "System Properties": dict(system)})
        start = {"App Name": name, "App ID": self.app, "Timestamp": self.now}
        self.add("ApplicationStart", start | ({"App Attempt ID": attempt} if attempt else {}))
        for executor in range(executors):
            info = {"Host": f"host{executor}", "Total Cores": cores}
            self.add(
                "ExecutorAdded", {"Timestamp": self.now, "Executor ID": str(executor), "Executor Info": info}
            )

    def add(self, kind, fields, prefix="SparkListener"):
        self.events.append({"Event": prefix + kind} | fields)
        return self

    def begin_query(self, text="select 1", files_bytes=None):
        self.query = 0 if self.query is None else self.query + 1
        metrics = [{"name": "size of files read", "accumulatorId": self.query}] if files_bytes else []
        plan = {"nodeName": "Scan parquet", "metadata": {"Location": "sales"}, "metrics": metrics}
        self.add(
            "SQLExecutionStart", {"executionId": self.query, "description": text, "sparkPlanInfo": plan}, SQL
        )
        if files_bytes:
            self.add("DriverAccumUpdates", {"accumUpdates": [[self.query, files_bytes]]}, SQL)
        return self

    def end_query(self, error=""):
        return self.add("SQLExecutionEnd", {"executionId": self.query, "errorMessage": error}, SQL)

    def _begin_job(self, info):
        properties = {} if self.query is None else {"spark.sql.execution.id": str(self.query)}
        start = {"Job ID": self.stages, "Submission Time": self.now, "Stage Infos": [info]}
        self.add("JobStart", start | {"Properties": properties}).add("StageSubmitted", {"Stage Info": info})

    def _end_job(self, result):
        self.add("JobEnd", {"Job ID": self.stages, "Completion Time": self.now, "Job Result": result})
        self.stages += 1
        return self

    def _info(self, name, tasks):
        return {
            "Stage ID": self.stages,
            "Stage Name": name,
            "Number of Tasks": tasks,
            "Submission Time": self.now,
        }

    def _attempt(self, index, start, end, reason, metrics, slot=None):
        executor = self.slots[index % len(self.slots) if slot is None else slot]
        task = {"Task ID": len(self.events), "Index": index, "Executor ID": str(executor)}
        task |= {"Host": f"host{executor}", "Launch Time": start, "Finish Time": end}
        ending = {"Stage ID": self.stages, "Task End Reason": {"Reason": reason}}
        self.add("TaskEnd", ending | {"Task Info": task, "Task Metrics": metrics})

    def stage(self, tasks=64, seconds=60, name="save at job.py:9", read=10**8, rdds=(), wasted_s=0):
        """Each task reads that many bytes, after an attempt that failed if `wasted_s` is given."""
        info = self._info(name, tasks) | {"RDD Info": list(rdds)}
        self._begin_job(info)
        wave_ms = 1000 * (seconds + wasted_s)
        metrics = {
            "Executor CPU Time": seconds * 10**9,
            "Input Metrics": {"Bytes Read": read, "Records Read": 1000},
        }
        for index in range(tasks):
            start = self.now + index // len(self.slots) * wave_ms
            if wasted_s:
                self._attempt(index, start, start + 1000 * wasted_s, "ExceptionFailure", {})
            self._attempt(index, start + 1000 * wasted_s, start + wave_ms, "Success", metrics)
        self.now += -(-tasks // len(self.slots)) * wave_ms
        self.add("StageCompleted", {"Stage Info": info | {"Completion Time": self.now}})
        return self._end_job({"Result": "JobSucceeded"})

    def shuffle(self, seconds, megabytes=50, parents=(), name="save at job.py:12", metrics=(), heap_mb=0):
        """A stage that reads a shuffle, with a task of each of those lengths; data goes with length."""
        info = self._info(name, len(seconds)) | {"Parent IDs": list(parents)}
        self._begin_job(info)
        free_at = [self.now] * len(self.slots)
        for index, length in enumerate(seconds):
            slot = free_at.index(min(free_at))
            start, free_at[slot] = free_at[slot], free_at[slot] + round(1000 * length)
            read = {"Remote Bytes Read": round(megabytes * 10**6 * length / min(seconds))}
            measured = {"Executor CPU Time": round(length * 10**9), "Shuffle Read Metrics": read}
            self._attempt(index, start, free_at[slot], "Success", measured | dict(metrics), slot)
            self.events[-1]["Task Executor Metrics"] = {"JVMHeapMemory": heap_mb * 2**20}
        self.now = max(free_at)
        self.add("StageCompleted", {"Stage Info": info | {"Completion Time": self.now}})
        return self._end_job({"Result": "JobSucceeded"})

    def pause(self, seconds):
        self.now += 1000 * seconds
        return self

    def lose(self, executor, reason):
        return self.add(
            "ExecutorRemoved", {"Timestamp": self.now, "Executor ID": str(executor), "Removed Reason": reason}
        )

    def broken_job(self, message):
        self._begin_job(self._info("broadcast", 4))
        return self._end_job({"Result": "JobFailed", "Exception": {"Message": message}})

    def text(self):
        events = [*self.events, {"Event": "SparkListenerApplicationEnd", "Timestamp": self.now}]
        return "".join(json.dumps(event, separators=(",", ":")) + "\n" for event in events)

    def save(self, folder):
        folder.mkdir(parents=True, exist_ok=True)
        path = folder / f"{self.app}_{len(list(folder.iterdir()))}"
        path.write_text(self.text())
        return path


def on_databricks(job_id, title, node_type="r5.2xlarge"):
    tags = [{"key": "JobId", "value": str(job_id)}, {"key": "RunName", "value": title}]
    return {DATABRICKS + "clusterAllTags": json.dumps(tags), DATABRICKS + "clusterNodeType": node_type}
