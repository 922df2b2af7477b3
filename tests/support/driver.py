#!/usr/bin/env python3
"""A simulated Spark driver that talks to pacer as docs/plugin-link.md says the plugin does, in real time.

As a program it prints what became of its job, as JSON. $PACER_RUN_URL and $PACER_RUN_TOKEN outrank
--url and --token.
"""

import argparse
import heapq
import itertools
import json
import math
import os
import secrets
import signal
import ssl
import sys
import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, field
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from typing import Any
from urllib.parse import urlsplit

Json = dict[str, Any]

LARGEST_CALL = 4 << 20
FIRST_CALL_PATIENCE_S = 10
LAST_CALL_PATIENCE_S = 5


def now_ms() -> int:
    return round(1000 * time.time())


@dataclass
class Job:
    """A chain of stages, and the cluster that it meets."""

    stages: list[list[float]]  # Each task's seconds.
    name: str = "simulated"
    cores: int = 2  # Of an executor.
    own_executors: int | None = 2  # None for dynamic allocation, which goes up to `dynamic_max`.
    dynamic_max: int = 8
    idle_s: float = 1  # Until dynamic allocation lets an executor go.
    arrival_s: float = 0.3  # From asking for an executor to having it.
    quota: int | None = None
    slowdown: float = 1  # Of all tasks but the first third.
    fails: bool = False


@dataclass
class Executor:
    added_ms: int
    running: int = 0
    idle_since_ms: int = 0
    is_retiring: bool = False


class Application:
    """Spark and its cluster manager. It moves only in `advance`, and leaves each event's line in `events`."""

    def __init__(self, job: Job, start_ms: int, total: int | None = None) -> None:
        self.job = job
        self.events: list[str] = []
        self.start_ms = self.ms = start_ms
        self.end_ms: int | None = None
        self.executors: dict[str, Executor] = {}
        self.most_executors = 0
        self.executor_seconds = 0.0
        self.tasks_done = 0
        self.total = job.own_executors if total is None else total  # None leaves it to dynamic allocation.
        self._agenda: list[tuple[int, int, Callable[[], None]]] = []
        self._serials = itertools.count()
        self._executor_ids = itertools.count(1)
        self._task_ids = itertools.count()
        self._quick_tasks = sum(map(len, job.stages)) / 3
        self._ordered: list[int] = []
        self._stage = -1
        self._waiting: deque[int] = deque()
        self._running = 0
        self._last_finish_ms = 0
        self._begin()

    def advance(self, to_ms: int) -> None:
        while self._agenda and self._agenda[0][0] <= to_ms and self.end_ms is None:
            self.ms, _, happen = heapq.heappop(self._agenda)
            happen()
        self.ms = max(self.ms, to_ms)

    def foreseen_end_ms(self) -> float:
        """Known once the last task has started."""
        is_known = self._stage == len(self.job.stages) - 1 and not self._waiting
        return self._last_finish_ms if is_known else math.inf

    def resize(self, total: int, retire: list[str]) -> None:
        """A lower total only withdraws orders. Executors go by name, once their tasks are done."""
        if self.end_ms is not None:
            return
        self.total = total
        for name in retire:
            if name in self.executors:
                self.executors[name].is_retiring = True
                self._remove_if_drained(name)
        self._order()

    def stop(self, succeeded: bool) -> None:
        if self.end_ms is not None:
            return
        result = {"Result": "JobSucceeded" if succeeded else "JobFailed"}
        self._emit("JobEnd", {"Job ID": 0, "Completion Time": self.ms, "Job Result": result})
        self._emit("ApplicationEnd", {"Timestamp": self.ms})
        self.executor_seconds += sum(self.ms - each.added_ms for each in self.executors.values()) / 1000
        self.end_ms = self.ms

    def _emit(self, name: str, fields: Json) -> None:
        self.events.append(json.dumps({"Event": f"SparkListener{name}"} | fields, separators=(",", ":")))

    def _after(self, seconds: float, happen: Callable[[], None]) -> None:
        heapq.heappush(self._agenda, (self.ms + round(1000 * seconds), next(self._serials), happen))

    def _begin(self) -> None:
        settings = {"spark.executor.cores": str(self.job.cores), "spark.executor.memory": "1g"}
        self._emit("LogStart", {"Spark Version": "3.5.6"})
        self._emit("EnvironmentUpdate", {"Spark Properties": settings})
        identity = {"App Name": self.job.name, "App ID": f"app-{secrets.token_hex(6)}"}
        self._emit("ApplicationStart", identity | {"Timestamp": self.ms})
        stages = [self._stage_info(stage) for stage in range(len(self.job.stages))]
        self._emit("JobStart", {"Job ID": 0, "Submission Time": self.ms, "Stage Infos": stages})
        self._next_stage()

    def _stage_info(self, stage: int) -> Json:
        return {
            "Stage ID": stage,
            "Stage Name": f"step {stage}",
            "Number of Tasks": len(self.job.stages[stage]),
            "Parent IDs": [stage - 1] if stage > 0 else [],
        }

    def _next_stage(self) -> None:
        if self._stage >= 0:
            self._emit(
                "StageCompleted", {"Stage Info": self._stage_info(self._stage) | {"Completion Time": self.ms}}
            )
        if self._stage == len(self.job.stages) - 1:
            self.stop(succeeded=not self.job.fails)
            return
        self._stage += 1
        self._emit(
            "StageSubmitted", {"Stage Info": self._stage_info(self._stage) | {"Submission Time": self.ms}}
        )
        self._waiting.extend(range(len(self.job.stages[self._stage])))
        self._order()
        for name in self.executors:
            self._fill(name)

    def _wanted(self) -> int:
        if self.total is not None:
            return self.total
        return min(self.job.dynamic_max, math.ceil((len(self._waiting) + self._running) / self.job.cores))

    def _order(self) -> None:
        lacking = self._wanted() - sum(not each.is_retiring for each in self.executors.values())
        if self.job.quota is not None:
            lacking = min(lacking, self.job.quota - len(self.executors))
        del self._ordered[max(0, lacking) :]
        while len(self._ordered) < lacking:
            self._order_one(next(self._serials))

    def _order_one(self, order: int) -> None:
        self._ordered.append(order)
        self._after(self.job.arrival_s, lambda: self._arrive(order))

    def _arrive(self, order: int) -> None:
        if order not in self._ordered:
            return
        self._ordered.remove(order)
        name = str(next(self._executor_ids))
        self.executors[name] = Executor(self.ms)
        self.most_executors = max(self.most_executors, len(self.executors))
        info = {"Host": f"host-{name}", "Total Cores": self.job.cores}
        self._emit("ExecutorAdded", {"Timestamp": self.ms, "Executor ID": name, "Executor Info": info})
        self._fill(name)

    def _remove(self, name: str, reason: str) -> None:
        self.executor_seconds += (self.ms - self.executors.pop(name).added_ms) / 1000
        self._emit("ExecutorRemoved", {"Timestamp": self.ms, "Executor ID": name, "Removed Reason": reason})
        self._order()

    def _remove_if_drained(self, name: str) -> None:
        if self.executors[name].is_retiring and self.executors[name].running == 0:
            self._remove(name, "Executor decommission: pacer needs fewer executors")

    def _remove_if_idle(self, name: str, since_ms: int) -> None:
        executor = self.executors.get(name)
        if self.total is None and executor and executor.running == 0 and executor.idle_since_ms == since_ms:
            self._remove(name, "Executor killed by driver.")

    def _fill(self, name: str) -> None:
        executor = self.executors[name]
        while self._waiting and executor.running < self.job.cores and not executor.is_retiring:
            self._launch(name, self._waiting.popleft())
        if self.total is None and executor.running == 0:
            executor.idle_since_ms = since_ms = self.ms
            self._after(self.job.idle_s, lambda: self._remove_if_idle(name, since_ms))

    def _launch(self, name: str, index: int) -> None:
        """Tasks' lines are written as text, which is several times cheaper, for the benchmark's sake."""
        task = next(self._task_ids)
        seconds = self.job.stages[self._stage][index] * (
            self.job.slowdown if task >= self._quick_tasks else 1
        )
        about = (
            f'"Stage ID":{self._stage},"Stage Attempt ID":0,"Task Info":{{"Task ID":{task},"Index":{index},'
            f'"Partition ID":{index},"Launch Time":{self.ms},"Executor ID":"{name}","Host":"host-{name}"'
        )
        self.events.append(f'{{"Event":"SparkListenerTaskStart",{about},"Finish Time":0}}}}')
        self.executors[name].running += 1
        self._running += 1
        self._last_finish_ms = max(self._last_finish_ms, self.ms + round(1000 * seconds))
        self._after(seconds, lambda: self._finish(name, about, seconds))

    def _finish(self, name: str, about: str, seconds: float) -> None:
        self.events.append(
            f'{{"Event":"SparkListenerTaskEnd",{about},"Finish Time":{self.ms}}},'
            '"Task End Reason":{"Reason":"Success"},"Task Metrics":{"Executor Deserialize Time":1,'
            f'"Executor CPU Time":{round(8e8 * seconds)},"JVM GC Time":0,"Disk Bytes Spilled":0,'
            '"Shuffle Read Metrics":{"Fetch Wait Time":0,"Remote Bytes Read":0,"Local Bytes Read":0},'
            '"Shuffle Write Metrics":{"Shuffle Bytes Written":0,"Shuffle Write Time":0},'
            '"Input Metrics":{"Bytes Read":1000000},"Output Metrics":{"Bytes Written":0}}}'
        )
        self.executors[name].running -= 1
        self._running -= 1
        self.tasks_done += 1
        self._fill(name)
        self._remove_if_drained(name)
        if self._running == 0 and not self._waiting:
            self._next_stage()


@dataclass
class Driver:
    """The plugin, around an Application. `settings` are further fields of its report, such as `deadline`."""

    job: Job
    url: str
    token: str
    settings: Json = field(default_factory=dict)
    certificate: str | None = None  # To trust.
    fall_back_after_s: float = 20

    def __post_init__(self) -> None:
        self.id = secrets.token_hex(16)
        self.submitted_ms = now_ms()
        self.application: Application | None = None
        self.answers: list[Json] = []
        self.log: list[tuple[str, str]] = []  # The level and the text.
        self.first = 0
        self.heard = 0
        self.is_steered = False
        self.has_fallen_back = False
        self.has_reported_the_end = False
        self._is_reporting = True
        self._answered_at = time.monotonic()
        self._must_stop = threading.Event()
        self._says_farewell = True
        address = urlsplit(self.url)
        self._connection = HTTPConnection(address.netloc, timeout=FIRST_CALL_PATIENCE_S)
        if address.scheme == "https":
            trust = ssl.create_default_context(cafile=self.certificate)
            self._connection = HTTPSConnection(address.netloc, timeout=FIRST_CALL_PATIENCE_S, context=trust)

    @property
    def run_id(self) -> str | None:
        return self.answers[0]["run"] if self.answers else None

    def warnings(self) -> list[str]:
        return [text for level, text in self.log if level == "warning"]

    def stop(self) -> None:
        """As at SIGTERM: the job fails, and pacer is told. Any thread may call."""
        self._must_stop.set()

    def vanish(self) -> None:
        """As at SIGKILL. Any thread may call."""
        self._says_farewell = False
        self._must_stop.set()

    def hang_up(self) -> None:
        """For one that was made to call, but not run."""
        self._connection.close()

    def run(self) -> Application:
        """Returns when the job is over."""
        with closing(self._connection):
            application = self.greet()
            pause_s = 0.0
            while application.end_ms is None:
                if self._must_stop.wait(min(pause_s, (application.foreseen_end_ms() - now_ms()) / 1000)):
                    break
                application.advance(now_ms())
                pause_s = self._exchange(application) if self._is_reporting else 0.2
            if self._says_farewell:
                self._say_farewell(application)
        return application

    def greet(self) -> Application:
        """The first call, and then the job's start."""
        status, answer = self.post(self.report([]))
        if status == 200:
            self._take_in(answer)
        else:
            self._give_up(f"the job runs without pacer: {answer['error']}")
        self.is_steered = status == 200 and answer["steer"]
        self.application = Application(
            self.job, now_ms(), answer.get("executors") if self.is_steered else None
        )
        return self.application

    def report(self, events: list[str], **changes: object) -> bytes:
        """The body of a call."""
        own = self.job.own_executors
        standing = {
            "protocol": 1,
            "first": self.first,
            "now_ms": now_ms(),
            "submitted_ms": self.submitted_ms,
            "app_name": self.job.name,
            "zone": "UTC",
            "mode": "steer",
            "manager": "standalone",
            "executor": {"cores": self.job.cores, "memory_mib": 1408},
            "driver": {"cores": 1, "memory_mib": 1408},
            "task_cpus": 1,
            "can_drain": True,
            "dropped": 0,
            "heard": self.heard,
            "term": self.answers[-1].get("term") if self.answers else None,
            "ended": False,
        } | ({"max_executors": self.job.dynamic_max} if own is None else {"own_executors": own})
        return "\n".join([json.dumps(standing | self.settings | changes), *events, ""]).encode()

    def post(self, body: bytes) -> tuple[int, Json]:
        """The status is 0 if there was no answer."""
        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": "application/x-ndjson"}
        try:
            self._connection.request("POST", f"/api/v1/drivers/{self.id}", body, headers)
            reply = self._connection.getresponse()
            return reply.status, json.loads(reply.read())
        except (OSError, HTTPException, ValueError) as error:
            self._connection.close()
            return 0, {"error": str(error)}

    def _exchange(self, application: Application) -> float:
        """One call. Returns the pause before the next."""
        sizes = itertools.accumulate(len(line) + 1 for line in application.events)
        count = sum(size < LARGEST_CALL - 65536 for size in sizes)
        is_all = count == len(application.events)
        ended = is_all and application.end_ms is not None
        status, answer = self.post(self.report(application.events[:count], ended=ended))
        application.advance(now_ms())
        if status == 200:
            del application.events[: answer["next"] - self.first]
            self._take_in(answer)
            self._obey(application, answer)
            self.has_reported_the_end = ended and not application.events
            return answer["pause_ms"] / 1000 if is_all else 0
        if status in (410, 413):
            self._give_up(f"pacer takes no more reports: {answer['error']}")
            self._fall_back(application)
        elif status != 429 and time.monotonic() - self._answered_at > self.fall_back_after_s:
            self._fall_back(application)
        return 1

    def _take_in(self, answer: Json) -> None:
        self.answers.append(answer)
        self.first = answer["next"]
        self._answered_at = time.monotonic()
        self.log += [(notice["level"], notice["text"]) for notice in answer["notices"]]
        self.heard += len(answer["notices"])

    def _obey(self, application: Application, answer: Json) -> None:
        if not answer["steer"]:
            self._fall_back(application)
        elif self.is_steered and "executors" in answer:
            self.has_fallen_back = False
            application.resize(answer["executors"], answer["retire"])

    def _fall_back(self, application: Application) -> None:
        if not self.is_steered or self.has_fallen_back or application.end_ms is not None:
            return
        self.has_fallen_back = True
        named = [answer["safe_executors"] for answer in self.answers if "safe_executors" in answer]
        application.resize(max([application.total or 1, *named[-1:]]), [])

    def _give_up(self, warning: str) -> None:
        self.log.append(("warning", warning))
        self._is_reporting = False

    def _say_farewell(self, application: Application) -> None:
        application.advance(now_ms())
        application.stop(succeeded=False)
        until = time.monotonic() + LAST_CALL_PATIENCE_S
        while self._is_reporting and not self.has_reported_the_end and time.monotonic() < until:
            pause_s = self._exchange(application)
            time.sleep(0 if self.has_reported_the_end else min(pause_s, 0.2))


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tasks", type=int, nargs="+", default=[16], help="of each stage")
    parser.add_argument("--task-seconds", type=float, default=0.2)
    parser.add_argument("--name", default=Job.name)
    parser.add_argument("--cores", type=int, default=Job.cores)
    parser.add_argument("--executors", type=int, default=Job.own_executors, help="its own size")
    parser.add_argument(
        "--dynamic", type=int, metavar="MAX", help="dynamic allocation in place of an own size"
    )
    parser.add_argument(
        "--arrival", type=float, default=Job.arrival_s, help="seconds until an executor comes"
    )
    parser.add_argument("--quota", type=int)
    parser.add_argument("--slowdown", type=float, default=1, help="of all tasks but the first third")
    parser.add_argument("--fail", action="store_true")
    parser.add_argument("--url", default="")
    parser.add_argument("--token", default=os.environ.get("PACER_TOKEN", ""))
    parser.add_argument("--certificate", help="to trust")
    parser.add_argument("--fall-back-after", type=float, default=Driver.fall_back_after_s)
    parser.add_argument(
        "--report", type=json.loads, default={}, help='further fields, like {"mode": "watch"}'
    )
    return parser.parse_args()


def main() -> int:
    given = arguments()
    job = Job(
        stages=[[given.task_seconds] * count for count in given.tasks],
        name=given.name,
        cores=given.cores,
        own_executors=None if given.dynamic else given.executors,
        dynamic_max=given.dynamic or Job.dynamic_max,
        arrival_s=given.arrival,
        quota=given.quota,
        slowdown=given.slowdown,
        fails=given.fail,
    )
    url, token = os.environ.get("PACER_RUN_URL", given.url), os.environ.get("PACER_RUN_TOKEN", given.token)
    if not url:
        sys.exit("give --url, or start this under pacer run --attach")
    driver = Driver(job, url, token, given.report, given.certificate, given.fall_back_after)
    signals: list[int] = []

    def stop(number: int, _frame: object) -> None:
        signals.append(number)
        threading.Thread(target=driver.stop).start()  # The interrupted thread may hold the event's lock.

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, stop)
    application = driver.run()
    for level, text in driver.log:
        print(f"driver: {level}: {text}", file=sys.stderr)
    outcome = {
        "run": driver.run_id,
        "steered": driver.is_steered,
        "fell_back": driver.has_fallen_back,
        "tasks_done": application.tasks_done,
        "most_executors": application.most_executors,
        "executor_seconds": application.executor_seconds,
        "took_s": ((application.end_ms or now_ms()) - driver.submitted_ms) / 1000,
    }
    print(json.dumps(outcome))
    return 128 + signals[0] if signals else int(job.fails)


if __name__ == "__main__":
    sys.exit(main())
