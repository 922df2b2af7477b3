"""`why` on real Spark, which is given one trouble at a time."""

import subprocess
from pathlib import Path

from support.program import PacerTest
from support.standalone import SPARK, spark_environment

JOB = Path(__file__).with_name("troubled_job.py")
SUBMIT = [SPARK / "bin/spark-submit", "--conf", "spark.ui.enabled=false"]


class Troubles(PacerTest):
    prefix = "pacer-test-"

    def setUp(self):
        super().setUp()
        self.environment |= spark_environment()

    def assert_each_is_named_first(self, master, troubles):
        # The first run warms the JVM up.
        command = [*SUBMIT, "--master", master, JOB, self.folder, "cold", "usual", *troubles]
        done = subprocess.run(command, env=self.environment, capture_output=True, text=True, check=False)
        self.assertEqual(done.returncode, 0, done.stderr[-3000:])
        self.pacer("import", "usual")
        for trouble in troubles:
            with self.subTest(trouble):
                answer = self.json("why", trouble)
                self.assertEqual(answer["causes"][0]["cause"], trouble, answer)

    def test_troubles_of_the_job(self):
        self.assert_each_is_named_first("local[4]", ["input", "slower_tasks", "skew", "driver", "new_stage"])

    def test_a_lost_executor(self):
        self.environment["SPARK_WORKER_DIR"] = str(self.folder / "work")
        self.assert_each_is_named_first("local-cluster[1,2,1024]", ["lost_executors"])

    def test_a_driver_that_runs_out_of_memory(self):
        query = "SELECT length(repeat(string(id), 900000000)) FROM range(1)"
        job = self.write(
            "big.py",
            f"from pyspark.sql import SparkSession as S\nS.builder.getOrCreate().sql({query!r}).show()",
        )
        process = self.start(
            "run", "--attach", "--deadline", "5m", "--", *SUBMIT, "--driver-memory", "512m", job
        )
        said = process.communicate(timeout=300)[1]
        self.assertIn("ran out of memory", said[-2000:])
        failure = self.json("why", self.json("runs")["runs"][0]["run_id"])["failure"]
        self.assertEqual(failure["settings"], {"spark.driver.memory": "1g"})
        self.assertEqual(failure["exit_status"], process.returncode)
