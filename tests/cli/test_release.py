"""What a release stored still reads, and what it left unfinished can be finished."""

import json
import unittest

from support.release import HOLD, JOB, RELEASES, ReleaseTest


def drop_groups_that_emr_refuses(plan):
    for cluster in plan["clusters"]:
        if cluster["instance_type"] == "m5.large":
            cluster["emr_instance_groups"] = []


def without_live_scores(row):
    """Policies that steer by the live forecast get the same trials, and score as well as that forecast is."""
    if row["policy"] not in ("forecast", "threshold"):
        return row
    trials = {name: {"trials": score["trials"]} for name, score in row["by_weather"].items()}
    return {"policy": row["policy"], "trials": row["trials"], "by_weather": trials}


class Release(ReleaseTest):
    def __init__(self, name, release=None):
        super().__init__(name)
        self.release = release

    def __str__(self):
        return f"{super().__str__()} of {self.release.name}"

    def assert_includes(self, now, before, path=""):
        """Fields may be added. The last digits of a number depend on the processor."""
        if isinstance(before, dict):
            for key, value in before.items():
                self.assertIn(key, now, path)
                self.assert_includes(now[key], value, f"{path}.{key}")
        elif isinstance(before, list):
            self.assertEqual(len(now), len(before), path)
            for index, value in enumerate(before):
                self.assert_includes(now[index], value, f"{path}[{index}]")
        elif path.endswith(".csv"):
            # Columns may be added, after the others.
            for line, old in zip(now.splitlines(), before.splitlines(), strict=True):
                self.assertTrue(f"{line},".startswith(f"{old},"), f"{line} was {old}")
        elif isinstance(before, float):
            self.assertAlmostEqual(now, before, delta=1e-9 + 1e-6 * abs(before), msg=path)
        else:
            self.assertEqual(now, before, path)

    def assert_same_answers(self, kind):
        self.put_back_store(self.release)
        self.serve()
        lines = self.filled((self.release / "answers.jsonl").read_text()).splitlines()
        recorded = [one for one in map(json.loads, lines) if one["kind"] == kind]
        self.assertTrue(recorded)
        for one in recorded:
            with self.subTest(one["question"]):
                before = one["answer"]
                if one["question"].startswith("backtest "):
                    before["policies"] = [without_live_scores(row) for row in before["policies"]]
                if one["question"].startswith("plan "):
                    drop_groups_that_emr_refuses(before["plan"])
                self.assert_includes(self.answer(one["question"]), before)

    def runs(self, **wanted):
        return [run for run in self.json("runs")["runs"] if wanted.items() <= run.items()]

    def test_its_jobs_runs_and_holds_are_all_there(self):
        self.assert_same_answers("facts")

    def test_its_history_gives_the_same_predictions_plans_and_backtest(self):
        self.assert_same_answers("figures")

    def test_its_network_steers_a_run(self):
        self.put_back_store(self.release)
        options = ("--job", "words", "--policy", "multiview", "--nodes", 1, "--max-nodes", 4, "--boot", 0)
        run = self.start("run", "--on", "here", "--deadline", 1, "--best-effort", *options, *JOB, 99)
        self.wait_for(lambda: any(len(one["decisions"]) > 1 for one in self.runs(policy="multiview")), 30)
        run.terminate()
        self.finish(run, status=130)
        self.assertRegex(self.err, r"[2-4] nodes: the network predicts")

    def test_its_crashed_run_is_resumed_on_the_same_machines_and_grows(self):
        self.put_back(self.release)
        report = self.json("resume", self.crashed_run)
        self.assertEqual((report["succeeded"], report["met_deadline"]), (True, True))
        self.assertEqual([decision["nodes"] for decision in report["decisions"]], [2, 3])
        self.assertEqual(len(list(self.folder.glob("members/*"))), 3)
        self.assertEqual(self.runs(run_id=self.crashed_run)[0]["state"], "succeeded")
        self.assert_nothing_left()

    def test_its_crashed_run_is_cleaned_up(self):
        self.put_back(self.release)
        self.assertEqual(self.json("cleanup", "--on", "here")["released"], 3)
        self.assertEqual(self.runs(run_id=self.crashed_run)[0]["state"], "cleaned up")
        self.assert_nothing_left()

    def test_its_crashed_hold_is_taken_over_at_its_size_and_with_its_model(self):
        self.put_back_store(self.release)
        self.crash_just_now()
        [crashed] = self.runs(job="hold", state="crashed")
        self.assertEqual(crashed["decisions"][-1]["nodes"], 6)
        self.serve()
        path = f"/runs/{crashed['run_id']}"
        samples = len(self.api(path)["samples"])
        report = self.json_until(lambda: len(self.api(path)["samples"]) > samples + 10, *HOLD)
        self.assertEqual((report["run_id"], report["decisions"]), (crashed["run_id"], crashed["decisions"]))
        self.assertNotIn("no model", self.err)
        self.assertEqual((self.folder / "sizes").read_text(), "")


def load_tests(loader, *_):
    names = loader.getTestCaseNames(Release)
    return unittest.TestSuite(Release(name, release) for release in RELEASES for name in names)
