"""Pipelines of real Spark jobs. Their tasks wait, so that several executors fit on few cores."""

import json

from support.program import WAITING_JOB
from support.spark import SparkTest
from support.standalone import SPARK, Standalone, spark_environment

TASKS, TASK_S, DEADLINE_S, SLOWDOWN = 48, 1.25, 170, 5


class Pipelines(SparkTest):
    # Spark's own scripts take no spaces.
    prefix = "pacer-test-"

    def chain(self, submit, **arguments):
        tables, after = [], []
        for job, words in arguments.items():
            command = json.dumps([*map(str, [*submit, WAITING_JOB, *words])])
            tables.append(f'[[jobs]]\nname = "{job}"\nafter = {after}\ncommand = {command}\n')
            after = [job]
        return ("--workload", self.write("nightly.toml", "".join(tables)))

    def test_the_end_is_on_time_although_the_first_job_is_slow(self):
        cluster = Standalone(self.folder)
        self.addCleanup(cluster.close)
        self.environment |= spark_environment()
        submit = (SPARK / "bin/spark-submit", "--master", cluster.url, "--executor-cores", 1)
        usual = (TASKS, TASK_S, 0)

        def night(slowdown):
            file = self.chain(submit, extract=(TASKS, slowdown * TASK_S, 0), transform=usual, publish=usual)
            run = self.json("run", "--attach", *file, "--deadline", DEADLINE_S, "--max-nodes", 4)
            print("\n".join(line for line in self.err.splitlines() if line.startswith("pacer: ")))
            for step in run["steps"]:
                print("{job}: {start_s:.0f} to {end_s:.0f} s, by {deadline_s:.0f} s".format(**step))
            self.assertTrue(run["met_deadline"], self.out)
            return [step["end_s"] - step["start_s"] for step in run["steps"]]

        night(1)
        calm, slow = night(1), night(SLOWDOWN)
        self.assertGreater(slow[0] + sum(calm[1:]), DEADLINE_S, "the others must have to hurry")

    def test_a_rented_cluster_is_kept_for_the_next_job(self):
        file = self.chain(["spark-submit"], extract=(8, 0.2, 0), publish=(12, 0.2, 0))
        for _ in range(2):
            run = self.json("run", *file, "--deadline", "10m", "--max-nodes", 2)
            self.assertIn("total 28 on", self.err)
            self.assertIn("total 66 on", self.err)
            self.assert_nothing_left()
        recorded = {each["run_id"]: each for each in self.json("runs")["runs"]}
        self.assertEqual([recorded[step["run_id"]]["state"] for step in run["steps"]], ["succeeded"] * 2)
        self.assertIn("cluster of extract, publish", [each["job"] for each in recorded.values()])
        self.assertEqual([each["learned_from"] for each in self.json("jobs", "publish")["runs"]], [True] * 2)
