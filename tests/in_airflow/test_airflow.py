"""The provider in a real Airflow, whose tasks submit to a real standalone Spark."""

import json
import os
import shutil
import sqlite3
import subprocess
import tempfile
from contextlib import closing
from datetime import datetime
from pathlib import Path

import pacer
import pandas
from support.servers import free_port
from support.standalone import SPARK, Standalone, spark_environment
from support.steering import PLUGIN_TOKEN, SteeringTest

HERE = Path(__file__).resolve().parent
PLUGIN = Path(os.environ["PACER"]).with_name("pacer-spark.jar")


class InAirflow(SteeringTest):
    # Spark's own scripts take no spaces.
    prefix = "pacer-test-"

    @classmethod
    def setUpClass(cls):
        cls.shared = Path(cls.enterClassContext(tempfile.TemporaryDirectory(prefix=cls.prefix)))
        cls.cluster = Standalone(cls.shared)
        cls.addClassCleanup(cls.cluster.close)
        variables = os.environ | {"AIRFLOW_HOME": str(cls.shared / "airflow")}
        subprocess.run(["airflow", "db", "migrate"], env=variables, check=True, capture_output=True)

    def setUp(self):
        super().setUp()
        (self.folder / "airflow").mkdir()
        shutil.copy(self.shared / "airflow/airflow.db", self.folder / "airflow")
        del self.environment["PACER_TOKEN"], self.environment["PACER_PLUGIN_TOKEN"]
        self.environment |= spark_environment() | {
            "PATH": f"{SPARK}/bin:{os.environ['PATH']}",
            "TEST_FOLDER": str(self.folder),
            "AIRFLOW_HOME": str(self.folder / "airflow"),
            "AIRFLOW__CORE__DAGS_FOLDER": str(HERE / "dags.py"),
            "AIRFLOW__CORE__LOAD_EXAMPLES": "false",
            "AIRFLOW_CONN_SPARK_DEFAULT": json.dumps({"conn_type": "spark", "host": self.cluster.url}),
        }
        self.connect_to(self.url)

    def connect_to(self, url):
        connection = {
            "conn_type": "http",
            "host": url,
            "password": PLUGIN_TOKEN,
            "extra": {"jar": str(PLUGIN)},
        }
        self.environment["AIRFLOW_CONN_PACER_DEFAULT"] = json.dumps(connection)

    def airflow(self, *words, status=0):
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        done = subprocess.run(["airflow", *words], cwd=self.folder, env=self.environment, **streams)
        self.assertEqual(done.returncode, status, done.stdout[-6000:])
        return done.stdout

    def rows(self, query):
        with closing(sqlite3.connect(self.folder / "airflow/airflow.db")) as database:
            return database.execute(query).fetchall()

    def links(self):
        stored = self.rows("select task_id, value from xcom where key = '_link_RunLink'")
        return {task: json.loads(value) for task, value in stored}

    def finished_pipeline(self):
        (run_id,) = {link.split("#/runs/")[1] for link in self.links().values()}
        self.wait_for(lambda: self.api(f"/runs/{run_id}")["state"] != "running", 60)
        return self.api(f"/runs/{run_id}")

    def test_a_dags_jobs_share_one_deadline_from_the_dag_run(self):
        said = self.airflow("dags", "test", "nightly")

        self.assertEqual(set(self.links()), {"extract", "check", "publish"})
        run = self.finished_pipeline()
        self.assertEqual((run["job"], run["verdict"]), ("pipeline nightly", "on time"))
        self.assertEqual(
            {step["job"]: (step["after"], step["state"]) for step in run["steps"]},
            {
                "nightly.extract": ([], "succeeded"),
                "nightly.check": (["nightly.extract"], "succeeded"),
                "nightly.publish": (["nightly.check"], "succeeded"),
            },
        )
        ((due_to_start,),) = self.rows("select run_after from dag_run")
        waited = datetime.fromisoformat(run["started_at"]) - datetime.fromisoformat(due_to_start + "Z")
        self.assertAlmostEqual(waited.total_seconds() + run["deadline_s"], 20 * 60, delta=2)
        self.assertEqual(self.rows("select try_number from task_instance where task_id = 'check'"), [(2,)])

        steps = {step["job"]: step for step in run["steps"]}
        self.assertLess(steps["nightly.extract"]["deadline_s"], steps["nightly.publish"]["deadline_s"])
        for job in ("nightly.extract", "nightly.publish"):
            # The task itself asks for one executor.
            self.assertIn(self.api(f"/runs/{steps[job]['run_id']}")["decisions"][0]["nodes"], (2, 3))
            self.assertEqual(self.learned_from(job), [True])
        self.assertNotIn(PLUGIN_TOKEN, said)

        table = pandas.DataFrame(pacer.Program(os.environ["PACER"], home=self.home).runs())
        self.assertEqual(set(table.job), {"pipeline nightly", "nightly.extract", "nightly.publish"})
        self.assertEqual(table.started_at.dtype.kind, "M")

    def test_a_deadline_that_has_passed_stops_no_task(self):
        self.assertIn("total 6 on", self.airflow("dags", "test", "short"))
        self.assertEqual(self.finished_pipeline()["verdict"], "late")

    def test_tasks_run_as_before_while_pacer_is_down(self):
        self.connect_to(f"http://127.0.0.1:{free_port()}")
        said = self.airflow("dags", "test", "short")
        self.assertIn("total 6 on", said)
        self.assertIn("pacer: the task goes on without pacer", said)
        self.assertIn("cannot be reached", said)
        self.assertEqual(self.rows("select distinct state from task_instance"), [("success",)])

    def test_the_operator_runs_a_job_although_it_is_late(self):
        self.assertIn("total 6 on", self.airflow("dags", "test", "wrapped"))
        (run,) = self.json("runs")["runs"]
        self.assertEqual((run["job"], run["verdict"]), ("etl", "late"))
        self.assertEqual(self.links(), {"etl": f"{self.url}#/runs/{run['run_id']}"})
        self.assertEqual(self.processes(), [])

    def test_the_operators_timeout_ends_its_run(self):
        self.airflow("dags", "test", "stuck", status=1)
        (run,) = self.json("runs")["runs"]
        self.assertIn(run["state"], ("interrupted", "failed"))

    def test_airflow_lists_the_provider_and_loads_the_example(self):
        self.assertIn("pacer.airflow.link.RunLink", self.airflow("providers", "links", "--output", "plain"))
        self.environment["AIRFLOW__CORE__DAGS_FOLDER"] = str(HERE.parent.parent / "examples/airflow_dag.py")
        self.airflow("dags", "reserialize")
        stored = dict(self.rows("select dag_id, data from serialized_dag"))
        self.assertEqual(set(stored), {"nightly", "nightly_etl"})
        self.assertEqual(stored["nightly"].count("_link_RunLink"), 2)
