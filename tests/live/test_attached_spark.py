"""pacer itself steers real Spark through the plugin, on a standalone cluster that it does not own."""

import json
import os
import subprocess

from support.plugin import SECRET, SOURCES, PluginTest

TASKS, TASK_MS, SLOTS, DEADLINE_S = 110, 1000, 2, 55


class Attached(PluginTest):
    def test_a_job_that_would_be_late_grows_and_is_on_time(self):
        self.assertGreaterEqual(TASKS * TASK_MS / 1000 / SLOTS, DEADLINE_S, "one executor must be too few")
        job = self.submit(self.job_settings() | {"spark.executor.cores": SLOTS, "spark.cores.max": SLOTS})
        goal = ["--job", "waits", "--deadline", DEADLINE_S, "--nodes", 1, "--max-nodes", 3]
        orders = "".join(json.dumps(order) + "\n" for order in (["start", {}], ["wait", TASKS, TASK_MS]))
        command = [*map(str, [os.environ["PACER"], "run", "--attach", "--json", *goal, "--", *job])]
        done = subprocess.run(
            command, cwd=self.folder, env=self.environment, input=orders, capture_output=True, text=True
        )
        said = "\n".join(
            line for line in done.stderr.splitlines() if " INFO " not in line or "pacer:" in line
        )

        self.assertEqual(done.returncode, 0, said)
        run = json.loads(done.stdout)
        self.assertTrue(run["succeeded"] and run["met_deadline"], done.stdout + said)
        sizes = [decision["nodes"] for decision in run["decisions"]]
        self.assertEqual(sizes[0], 1)
        self.assertIn(max(sizes), (2, 3))
        (logged,) = self.json("inspect", self.event_log())["runs"]
        self.assertEqual((logged["tasks_succeeded"], logged["tasks_failed"]), (TASKS, 0))
        self.assertGreater(logged["executors"], 1)
        self.assertEqual(len(self.json("predict", "--job", "waits", "--nodes", 2)["predictions"]), 1)
        stored = b"".join(file.read_bytes() for file in self.home.rglob("*") if file.is_file())
        self.assertNotIn(SECRET.encode(), stored)

    def test_a_querys_input_is_the_size_of_its_files(self):
        submit = os.path.join(os.environ["SPARK_HOME"], "bin/spark-submit")
        job = [submit, "--master", "local[2]", SOURCES / "sql_job.py", self.folder / "facts", "{}"]
        self.pacer("run", "--attach", "--deadline", "10m", "--", *job)
        (run,) = self.json("jobs", "sums")["runs"]
        written = sum(file.stat().st_size for file in self.folder.glob("facts/*.parquet"))
        self.assertEqual((run["input_measure"], round(run["input_mb"] * 10**6)), ("files", written))
