"""`pacer serve` steering simulated drivers."""

import re

from support.certificates import self_signed
from support.driver import Driver, Job
from support.steering import PLUGIN_TOKEN, SteeringTest


class Steering(SteeringTest):
    def test_jobs_at_once_are_each_steered_judged_and_learned_from(self):
        # Its own executor would take 16 s.
        hurried = self.driver("hurried", 160, 8, own_executors=1)
        idle = self.driver("idle", 24, 100, own_executors=6)
        idle.job.stages.append([6.0])
        broken = self.driver("broken", 8, "1h", fails=True)
        self.run_all(hurried, idle, broken)

        pages = [self.page_at_the_end(driver) for driver in (hurried, idle, broken)]
        self.assertEqual(
            [(page["job"], page["state"], page["deadline_s"]) for page in pages],
            [("hurried", "succeeded", 8), ("idle", "succeeded", 100), ("broken", "failed", 3600)],
        )
        self.assertIn(hurried.application.most_executors, range(2, 9))
        self.assertLess(len(idle.application.executors), 6)
        self.assertNotIn("was lost", self.warnings(idle))
        self.assertEqual([*map(self.learned_from, ("hurried", "idle", "broken"))], [[True], [True], [False]])

        # What is learned sizes the next run before it has any executor.
        again = self.driver("hurried", 160, 8, own_executors=1)
        again.greet()
        self.assertGreaterEqual(again.answers[0]["executors"], 3)

    def test_a_deadline_that_is_wrong_or_past_never_stops_a_job(self):
        wrong = [self.driver("wrong", 4, deadline) for deadline in ("soon", "")]
        past = self.driver("past", 40, "2020-01-01T06:00Z", own_executors=1)
        self.run_all(past, *wrong)

        for driver in wrong:
            self.assertRegex("|".join(driver.warnings()), r"^[^|]*spark\.pacer\.deadline[^|]*$")
            self.assertEqual((driver.run_id, driver.application.tasks_done), (None, 4))
        self.assertEqual((self.page_at_the_end(past)["verdict"], past.application.tasks_done), ("late", 40))
        self.assertIn("the deadline has passed", " ".join(past.warnings()))
        self.assertEqual([run["job"] for run in self.api("/runs")["runs"]], ["past"])

    def test_a_quota_and_a_driver_that_vanishes_are_warned_of(self):
        starved = self.driver("starved", 4000, "100s", quota=2, own_executors=6)
        vanished = self.driver("vanished", 4000, "1h")
        self.launch(starved)
        self.launch(vanished)
        vanished.vanish()

        self.wait_for(lambda: re.search(r"only 2 of \d executors came", " ".join(starved.warnings())), 60)
        # Two executors need 200 s, and the eight that it may have 50 s.
        self.wait_for(lambda: self.page(starved)["samples"][-1].get("finish_s", 0) > 150, 60)
        self.assertIn("at risk", self.warnings(starved))
        self.assertEqual(
            (self.page(starved)["standing"], self.page(starved)["samples"][-1]["at_risk"]), ("at risk", 1)
        )
        self.assertGreater(starved.answers[-1]["executors"], 2)
        self.wait_for(lambda: "its driver has stopped reporting" in self.warnings(vanished), 60)

    def test_cancelling_lets_go_of_one_job_at_a_safe_size(self):
        cancelled = self.driver("cancelled", 60, "1h", own_executors=1)
        running = self.launch(cancelled)
        self.pacer("cancel", cancelled.run_id)
        self.assertEqual(running.result().tasks_done, 60)
        self.assertTrue(cancelled.has_fallen_back)
        self.assertEqual(cancelled.application.total, 8)
        self.assertEqual(self.page_at_the_end(cancelled)["state"], "interrupted")

    def test_only_a_token_lets_a_driver_in_over_tls_too_and_its_id_is_never_shown(self):
        self.stop_serving()
        certificate, key = self_signed(self.folder)
        self.serve("--tls-cert", certificate, "--tls-key", key)
        known, unknown, distrustful = (
            Driver(Job([[0.1] * 4]), self.url, token, {"deadline": "1h"}, trusted)
            for token, trusted in ((PLUGIN_TOKEN, certificate), ("wrong", certificate), (PLUGIN_TOKEN, None))
        )
        self.run_all(known, unknown, distrustful)

        self.assertRegex(*unknown.warnings(), "the token is missing or wrong")
        self.assertRegex(*distrustful.warnings(), "CERTIFICATE_VERIFY_FAILED")
        self.assertEqual(self.page_at_the_end(known)["verdict"], "on time")
        self.assertEqual(len(self.api("/runs")["runs"]), 1)
        self.stop_serving()
        kept = b"".join(file.read_bytes() for file in self.home.rglob("*") if file.is_file())
        for secret in (known.id, PLUGIN_TOKEN):
            self.assertNotIn(secret.encode(), kept + (self.out + self.err).encode())
