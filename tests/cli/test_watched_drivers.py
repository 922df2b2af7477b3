"""`pacer serve` watching simulated drivers."""

from support.steering import SteeringTest


class Watching(SteeringTest):
    def wasteful(self):
        driver = self.driver("wasteful", 24, 100, {"mode": "watch"}, own_executors=8, arrival_s=0.1)
        driver.job.stages.append([10.0])
        return driver

    def test_watching_changes_nothing_and_says_what_steering_would_have_saved(self):
        first = self.wasteful()
        dynamic = self.driver("dynamic", 80, "2s", {"mode": "watch"}, own_executors=None, dynamic_max=3)
        unable = self.driver("unable", 8, "1h", {"mode": "watch", "why_watching": "it runs in local mode"})
        self.run_all(first, dynamic, unable)

        for driver in (first, dynamic, unable):
            self.assertEqual(self.page_at_the_end(driver)["policy"], "watch")
            orders = {(each["steer"], each.get("executors"), *each["retire"]) for each in driver.answers}
            self.assertEqual(orders, {(False, None)})
            self.assertEqual(self.learned_from(driver.job.name), [True])
        # Seven of its eight executors are idle for most of the run, as its history now tells.
        wasteful = self.wasteful()
        self.run_all(wasteful)
        estimate = self.page_at_the_end(wasteful)["notes"][-1]["text"]
        self.assertRegex(estimate, r"would have saved [3-8]\d%. The job would have ended on time")
        self.assertIn(("info", estimate), wasteful.log)
        self.assertRegex(" ".join(dynamic.warnings()), "deadline")
        self.assertIn("only watched: it runs in local mode", " ".join(unable.warnings()))
