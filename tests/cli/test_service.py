"""A server under load, its chores, and its alerts."""

import json
import re
import socket
from pathlib import Path

from support.dashboard import TOKEN
from support.driver import Application, Job, now_ms
from support.servers import serve
from support.steering import SteeringTest

DAY_MS = 86_400_000


def log_of(name, days_ago, tasks=8):
    application = Application(
        Job([[1 + task % 7 / 9 for task in range(tasks)]], name), now_ms() - days_ago * DAY_MS
    )
    application.advance(now_ms())
    return "".join(f"{line}\n" for line in application.events)


class ServiceTest(SteeringTest):
    def metric(self, name):
        found = re.search(rf"^{name}\S* (\S+)$", self.ask("GET", "/metrics")[1], re.MULTILINE)
        return found and float(found[1])

    def serve_again(self, *flags):
        self.stop_serving()
        self.serve(*flags)


class Load(ServiceTest):
    def test_abandoned_requests_stop_and_keep_nobody_waiting(self):
        self.pacer("import", self.write("app", log_of("large", 9, tasks=30_000)))
        driver = self.driver("live", 4000, "1h")
        self.launch(driver)
        request = "POST /api/v1/jobs/large/backtest?trials=1000 HTTP/1.1\r\nHost: localhost\r\n"
        clients = [socket.create_connection(("127.0.0.1", self.port), timeout=60) for _ in range(128)]
        for client in clients:
            self.addCleanup(client.close)
            client.sendall(f"{request}Authorization: Bearer {TOKEN}\r\n\r\n".encode())
        self.wait_for(lambda: self.metric("pacer_heavy_requests") == 34, 60)
        self.assertIn("too many", self.api("/jobs/large/plan?deadline=1h", status=503)["error"])

        answers = len(driver.answers)
        self.wait_for(lambda: len(driver.answers) > answers + 2, 60)
        self.assertEqual(self.ask("GET", "/healthz")[0], 200)
        self.api(f"/runs/{driver.run_id}/cancel", {}, 202)
        self.assertEqual(self.page_at_the_end(driver)["state"], "interrupted")
        self.assertEqual(self.metric("pacer_heavy_requests"), 34)

        for client in clients:
            client.close()
        self.wait_for(lambda: self.metric("pacer_heavy_requests") == 0, 60)
        self.assertEqual(self.api("/backtests")["backtests"], [])
        self.assertEqual(
            self.api("/jobs/large/plan?deadline=9h"), self.json("plan", "--job", "large", "--deadline", "9h")
        )

    def test_each_token_has_a_rate_of_its_own_which_spares_health_and_cancel(self):
        self.serve_again("--rate-limit", 1)
        other = {"Authorization": "Bearer " + self.json("tokens", "other", "--role", "view")["token"]}
        self.assertEqual({self.ask("GET", "/api/v1/runs")[0] for _ in range(60)}, {200, 429})
        self.assertEqual(self.ask("GET", "/api/v1/runs", **other)[0], 200)
        self.assertEqual({self.ask("POST", "/api/v1/runs/none/cancel")[0] for _ in range(9)}, {404})
        self.assertEqual({self.ask("GET", "/healthz")[0] for _ in range(9)}, {200})


class Chores(ServiceTest):
    def runs(self):
        return {job["name"]: job["runs"] for job in self.api("/jobs")["jobs"]}

    def put_log(self, name, text):
        self.write("new", text).rename(self.folder / "logs" / name)

    def test_only_new_and_finished_logs_are_imported_also_after_a_restart(self):
        self.write("logs/app-1", log_of("etl", 2))
        self.write("logs/app-2.inprogress", log_of("live", 1))
        chores = ("--import", "logs", "--import", "missing", "--import-every", "1s")
        self.serve_again(*chores)
        self.wait_for(lambda: self.runs() == {"etl": 1}, 60)
        self.wait_for(lambda: self.metric('pacer_import_failing{source="logs"}') == 0, 60)
        self.wait_for(lambda: self.metric('pacer_import_failing{source="missing"}') == 1, 60)

        self.pacer("jobs", "etl", "--forget")
        self.serve_again(*chores)
        self.put_log("app-3", log_of("other", 1))
        self.wait_for(self.runs, 60)
        self.assertEqual(self.runs(), {"other": 1})

    def test_thinning_changes_no_prediction(self):
        for day in range(1, 36):
            self.write(f"logs/app-{day}", log_of("etl", 40 + day))
        self.pacer("import", "logs")
        before = self.json("predict", "--job", "etl"), self.json("jobs")
        self.serve_again("--thin-after", "30d")
        self.assertIn("the tasks of 5 logs", self.server.stderr.readline())
        self.assertEqual((self.json("predict", "--job", "etl"), self.json("jobs")), before)

    def test_the_alert_rules_name_only_metrics_that_there_are(self):
        self.serve_again("--import", "missing")
        self.launch(self.driver("live", 4000, "1h"))
        rules = (Path(__file__).resolve().parents[2] / "deploy/helm/pacer/files/alerts.yaml").read_text()
        names = set(re.findall(r"\bpacer_\w+", rules))
        self.assertGreater(len(names), 5)
        self.wait_for(lambda: all(f"# TYPE {name} " in self.ask("GET", "/metrics")[1] for name in names), 60)


class Alerts(ServiceTest):
    def hear(self, statuses=()):
        """The webhook's URL. It answers with these first."""
        self.posts, answers = [], list(statuses)

        def answer(_method, _path, _headers, body):
            self.posts.append(json.loads(body))
            return answers.pop(0) if answers else 200, {}, ""

        return serve(self.addCleanup, answer)

    def run_to_the_end(self, *drivers):
        self.run_all(*drivers)
        for driver in drivers:
            self.page_at_the_end(driver)
        self.stop_serving()

    def test_only_chosen_events_are_posted_with_how_late_why_and_a_link(self):
        self.serve_again(
            "--webhook",
            self.hear(),
            "--alert-on",
            "Late, failed",
            "--dashboard-url",
            "https://pacer.example/",
        )
        self.pacer("jobs", "watched", "--alert-on", "on-time")
        self.pacer("jobs", "muted", "--alert-on", "none")
        late = self.driver("late", 160, 1)
        others = [
            self.driver(name, 4, "1h", fails=name in ("broken", "muted"))
            for name in ("fine", "watched", "broken", "muted")
        ]
        self.run_to_the_end(late, *others)

        posts = {post["job"]: post for post in self.posts}
        self.assertEqual(
            sorted((post["job"], post["alert"]) for post in self.posts),
            [("broken", "failed"), ("late", "late"), ("watched", "on-time")],
        )
        self.assertEqual((posts["late"]["event"], posts["late"]["state"]), ("finished", "succeeded"))
        self.assertAlmostEqual(posts["late"]["late_by_s"], posts["late"]["elapsed_s"] - 1)
        self.assertRegex(posts["late"]["text"], r"finished late, by \d.*\. \w")
        self.assertEqual(posts["late"]["url"], f"https://pacer.example/#/runs/{late.run_id}")
        self.assertIn("at-risk, late", self.refusal("serve", "--alert-on", "lat"))

    def test_slack_gets_a_jobs_name_as_text_after_retries_that_have_a_limit(self):
        self.serve_again("--webhook", self.hear([503] * 9), "--webhook-format", "slack")
        self.run_to_the_end(self.driver("x", 4, "1h", {"job": "<!channel>"}))
        self.assertIn("status 503", self.err)
        self.assertEqual(self.posts, [self.posts[0]] * 4)
        section, context = self.posts[0]["blocks"]
        self.assertIn("&lt;!channel&gt;", self.posts[0]["text"])
        self.assertEqual(section["text"]["type"], "plain_text")
        self.assertRegex(context["elements"][0]["text"], r"^<http://\S+/#/runs/\w+\|run ")
