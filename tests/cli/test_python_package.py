"""The package in python/ gives the program's answers, also through the server."""

import importlib
import os
import pickle
import sys
from datetime import UTC, datetime, timedelta

from support.dashboard import TOKEN, DashboardTest
from support.logs import Log
from support.program import FIXTURES
from support.servers import free_port, serve

sys.path.insert(0, str(FIXTURES.parent.parent / "python"))
pacer = importlib.import_module("pacer")

JOB = "-etl/día & night?"


class Package(DashboardTest):
    def setUp(self):
        super().setUp()
        self.pacer(
            "import", Log(executors=16).stage(tasks=8, seconds=600).save(self.folder / "logs"), f"--job={JOB}"
        )
        self.serve()
        self.program = pacer.Program(os.environ["PACER"], home=self.home)
        self.clients = (self.program, pacer.Server(self.url, TOKEN))

    def test_predictions_are_the_programs(self):
        expected = self.json("predict", f"--job={JOB}", "--nodes", "1,2")["predictions"]
        for client in self.clients:
            rows = client.predict(JOB, range(1, 3))
            self.assertEqual(
                [(row.nodes, row.time_s) for row in rows], [(e["nodes"], e["time_s"]) for e in expected]
            )

    def test_a_deadline_may_be_text_a_duration_or_a_time(self):
        expected = self.json("plan", f"--job={JOB}", "--deadline", "5h", "--types", "m5.xlarge")["plan"]
        for client in self.clients:
            for deadline in ("5h", 18000, timedelta(hours=5), datetime.now(UTC) + timedelta(hours=5)):
                plan = client.plan(JOB, deadline, types=["m5.xlarge"], max_nodes=8)
                self.assertEqual((plan.cost, plan.clusters[0].jobs), (expected["cost"], [JOB]))

    def test_savings_have_their_findings(self):
        for client in self.clients:
            savings = client.savings(slower=0.2, core_price=0.04, gib_price=0.005, currency="EUR")
            (job,) = savings.jobs
            self.assertEqual((savings.unit, job.job, job.executors_now), ("EUR", JOB, 16))
            self.assertLess(job.executors, 16)
            self.assertTrue(any(finding.advised for finding in job.findings))

    def test_runs_come_latest_first(self):
        for job in ("early", "late"):
            self.pacer("run", "--attach", "--job", job, "--deadline", "1m", "--", "true")
        for client in self.clients:
            (run,) = client.runs(limit=1)
            self.assertEqual((run.job, run.met_deadline), ("late", True))
            self.assertLess(datetime.now(UTC) - run.started_at, timedelta(hours=1))

    def test_a_pipeline_has_steps(self):
        text = f'[[jobs]]\nname = "{JOB}"\n[[jobs]]\nname = "again"\nfrom = "logs"\nafter = ["{JOB}"]\n'
        plan = self.program.plan_workload(self.write("nightly.toml", text), "5h", max_nodes=8)
        self.assertEqual([step.after for step in plan.steps], [[], [JOB]])

    def test_errors_are_exceptions_with_their_remedy(self):
        for client in self.clients:
            with self.assertRaisesRegex(pacer.InputError, "absent") as caught:
                client.predict("absent")
            self.assertTrue(caught.exception.remedy)
            with self.assertRaises(pacer.NoPlan) as caught:
                client.plan(JOB, "5m")
            self.assertGreater(pickle.loads(pickle.dumps(caught.exception)).nearest.upper_s, 600)
        with self.assertRaisesRegex(pacer.InputError, "token"):
            pacer.Server(self.url, "wrong").runs()
        for absent in (
            pacer.Program(self.folder / "absent"),
            pacer.Server(f"http://127.0.0.1:{free_port()}"),
        ):
            with self.assertRaises(pacer.ServiceError):
                absent.runs()

    def test_the_token_follows_no_redirect(self):
        heard = []
        other = serve(self.addCleanup, lambda _m, _p, headers, _b: heard.append(headers) or (404, {}, "no"))
        first = serve(self.addCleanup, lambda *_: (302, {"Location": other}, ""))
        with self.assertRaisesRegex(pacer.ServiceError, "no answer of pacer's"):
            pacer.Server(first, TOKEN).runs()
        self.assertEqual([headers["Authorization"] for headers in heard], [None])
