"""Pipelines whose jobs another scheduler starts, and which report to `pacer serve`."""

import json

from support.steering import PLUGIN_TOKEN, SteeringTest

GRAPH = "extract >> check >> publish"


class UnderAnotherScheduler(SteeringTest):
    def job(self, name, run="monday", **job):
        place = {"job": name, "pipeline": "nightly", "pipeline_run": run, "graph": GRAPH}
        return self.driver(name, 8, "10m", place, **job)

    def tell(self, state, status=200, **changes):
        news = {"pipeline": "nightly", "run": "monday", "graph": GRAPH, "job": "check", "deadline": "10m"}
        body = json.dumps(news | {"state": state} | changes)
        got, text = self.ask("POST", "/api/v1/steps", body, Authorization=f"Bearer {PLUGIN_TOKEN}")
        self.assertEqual(got, status, text)
        return json.loads(text)

    def test_a_retry_and_a_restart_keep_the_deadline(self):
        extract = self.job("extract")
        extract.run()
        self.page_at_the_end(extract)
        page = f"/runs/{self.tell('running')['run_id']}"
        first = self.api(page)
        self.tell("succeeded")
        failing = self.job("publish", fails=True)
        failing.run()
        self.page_at_the_end(failing)
        self.stop_serving()
        self.serve()
        retry = self.job("publish")
        retry.run()

        self.assertLess(self.page_at_the_end(retry)["deadline_s"], self.page(failing)["deadline_s"])
        self.wait_for(lambda: self.api(page)["state"] == "succeeded", 60)
        last = self.api(page)
        self.assertEqual((last["started_at"], last["deadline_s"]), (first["started_at"], first["deadline_s"]))
        self.assertEqual([step["run_id"] for step in last["steps"]], [extract.run_id, None, retry.run_id])
        self.assertEqual(self.learned_from("check"), [True])

    def test_each_run_of_the_scheduler_is_one_of_pacers(self):
        self.assertNotEqual(self.tell("running"), self.tell("running", run="tuesday"))
        self.assertEqual(self.tell("running"), self.tell("failed"))

    def test_a_job_that_is_not_in_the_graph_runs_by_itself(self):
        stranger = self.job("stranger")
        self.assertEqual(stranger.run().tasks_done, 8)
        self.assertIn("not in the graph", stranger.warnings()[0])

    def test_a_failure_stands_although_a_later_step_runs(self):
        self.tell("failed")
        run = self.api(f"/runs/{self.tell('succeeded', job='publish')['run_id']}")
        self.assertEqual([step["state"] for step in run["steps"]], ["succeeded", "failed", "succeeded"])

    def test_a_circle_is_refused(self):
        self.assertIn("circle", self.tell("running", 400, graph="check > a > check")["error"])
