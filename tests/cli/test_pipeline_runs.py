"""`pacer run` of a pipeline: plain commands, a stand-in for Spark, and simulated drivers."""

import json
import os
import sys

from support import driver
from support.program import STAND_IN, PacerTest

ENDLESS = 99


def waiting_for(file):
    return f"until test -e {file}; do sleep 0.05; done"


class PipelineTest(PacerTest):
    def workload(self, **jobs):
        """Each is (after, command). A text is for the shell, and leaves its job's name in `starts`."""
        tables = []
        for job, (after, command) in jobs.items():
            words = ["sh", "-c", f"echo {job} >> starts; {command}"] if isinstance(command, str) else command
            tables.append(f'[[jobs]]\nname = "{job}"\nafter = {after}\ncommand = {json.dumps(words)}\n')
        self.write("nightly.toml", "".join(tables))
        return ("--workload", "nightly.toml")

    def starts(self):
        return (self.folder / "starts").read_text().split() if (self.folder / "starts").exists() else []

    def states(self, run):
        return {step["job"]: step["state"] for step in run["steps"]}

    def kill(self, process):
        process.kill()
        process.communicate()

    def pipeline_id(self):
        (run,) = (run for run in self.json("runs")["runs"] if run["job"] == "pipeline nightly")
        return run["run_id"]


class Commands(PipelineTest):
    def test_jobs_start_when_they_are_ready_and_side_by_side(self):
        file = self.workload(
            publish=(["left", "right"], "echo published"),
            left=(["extract"], f"touch left; {waiting_for('right')}"),
            right=(["extract"], f"touch right; {waiting_for('left')}"),
            extract=([], "true"),
        )
        run = self.json("run", *file, "--deadline", "10m")
        self.assertTrue(run["succeeded"] and run["met_deadline"])
        self.assertIn("published", self.err)
        self.assertEqual((self.starts()[0], self.starts()[3]), ("extract", "publish"))
        recorded = {each["run_id"]: each["job"] for each in self.json("runs")["runs"]}
        self.assertEqual(recorded.pop(run["run_id"]), "pipeline nightly")
        self.assertEqual(recorded, {step["run_id"]: step["job"] for step in run["steps"]})

    def test_a_commands_time_is_learned(self):
        file = self.workload(first=([], "sleep 1"), second=(["first"], "sleep 1"))
        self.pacer("run", *file, "--deadline", "10m")
        self.assertGreaterEqual(self.json("plan", *file, "--deadline", "10m")["plan"]["time_s"], 2)
        self.assertIn("nothing was started", self.refusal("run", *file, "--deadline", "1s", status=3))
        self.assertEqual(len(self.starts()), 2)

    def test_after_a_failure_the_rest_finishes_and_nothing_is_repeated(self):
        file = self.workload(
            extract=([], "true"),
            broken=(["extract"], "test -e mended"),
            other=(["extract"], "sleep 0.5"),
            publish=(["broken", "other"], "true"),
        )
        first = self.json("run", *file, "--deadline", "10m", status=1)
        expected = {"extract": "succeeded", "broken": "failed", "other": "succeeded", "publish": "waiting"}
        self.assertEqual(self.states(first), expected)
        self.assertIn("'broken'", first["why"])
        self.json("resume", first["run_id"], status=1)
        self.write("mended", "")
        last = self.json("run", *file, "--deadline", "10m")
        self.assertEqual((last["run_id"], last["deadline_s"]), (first["run_id"], first["deadline_s"]))
        self.assertEqual(self.starts()[3:], ["broken", "broken", "publish"])

    def test_another_night_starts_anew(self):
        self.pacer(
            "run", *self.workload(a=([], ": monday"), b=(["a"], "false")), "--deadline", "10m", status=1
        )
        file = self.workload(a=([], ": tuesday"), b=(["a"], "false"))
        self.pacer("run", *file, "--deadline", "10m", status=1)
        self.pacer("run", *file, "--deadline", "10m", "--fresh", status=1)
        self.assertEqual(self.starts(), ["a", "b"] * 3)

    def test_a_command_that_outlives_pacer_is_waited_for(self):
        self.addCleanup(self.write, "go", "")
        file = self.workload(a=([], waiting_for("go")), b=(["a"], "true"))
        process = self.start("run", *file, "--deadline", "10m")
        self.wait_for(self.starts, 60)
        self.assertIn("still goes on", self.refusal("run", *file, "--deadline", "10m"))
        self.kill(process)
        process = self.start("resume", self.pipeline_id())
        self.wait_for(lambda: "still runs" in process.stderr.readline(), 60)
        self.write("go", "")
        self.finish(process)
        self.assertEqual(self.starts(), ["a", "b"])

    def test_a_signal_ends_the_jobs_and_starts_no_more(self):
        file = self.workload(a=([], "sleep 600"), b=(["a"], "true"))
        run = self.json_until(self.starts, "run", *file, "--deadline", "10m")
        self.assertFalse(run["succeeded"])
        self.assertEqual(self.starts(), ["a"])

    def test_a_job_that_exits_with_0_when_it_is_stopped_runs_again(self):
        file = self.workload(
            a=([], f"trap 'exit 0' TERM; touch trapped; {waiting_for('go')}"), b=(["a"], "true")
        )
        run = self.json_until((self.folder / "trapped").exists, "run", *file, "--deadline", "10m")
        self.write("go", "")
        self.pacer("resume", run["run_id"])
        self.assertEqual(self.starts(), ["a", "a", "b"])

    def test_a_time_goes_on_only_with_the_same_time_even_if_it_has_passed(self):
        file = self.workload(a=([], "true"), b=(["a"], "false"))
        for deadline in ("2099-01-01T06:00Z", "2099-01-02T06:00Z"):
            self.pacer("run", *file, "--deadline", deadline, status=1)
        passed = ("--deadline", "2020-01-01T06:00Z")
        self.refusal("run", *file, *passed)
        self.pacer("run", *file, *passed, "--best-effort", status=1)
        self.pacer("run", *file, *passed, status=1)
        self.assertEqual(self.starts(), ["a", "b"] * 3 + ["b"])

    def test_a_command_may_be_one_text(self):
        def with_command(text):
            file = self.write("one.toml", f'[[jobs]]\nname = "a"\nafter = []\ncommand = {json.dumps(text)}\n')
            return ("run", "--workload", file, "--deadline", "10m")

        self.assertIn("DAY=monday", self.pacer(*with_command("DAY=monday env")))
        self.assertIn("x" * 300, self.pacer(*with_command("echo " + "x" * 300)))
        self.assertIn("needs a shell", self.refusal(*with_command("spark-submit job.py $(date +%F)")))

    def test_nothing_starts_if_a_program_is_missing(self):
        file = self.workload(a=([], "true"), b=(["a"], ["./absent.sh"]))
        self.assertIn("absent.sh", self.refusal("run", *file, "--deadline", "10m"))
        self.assertEqual(self.starts(), [])


class RentedClusters(PipelineTest):
    def setUp(self):
        super().setUp()
        self.addCleanup(self.end_processes)
        self.environment["TEST_FOLDER"] = str(self.folder)
        self.write("job.py", "")
        self.write("pacer.toml", f'[targets.local]\nprovider = "local"\nspark_home = "{STAND_IN}"\n')

    def spark(self, name, cores=1):
        return ["spark-submit", "job.py", name, str(cores)]

    def test_jobs_with_no_history_run_and_leave_no_machine(self):
        file = self.workload(a=([], self.spark("a")), b=(["a"], self.spark("b")), c=(["b"], "true"))
        run = self.json("run", *file, "--deadline", "10m", "--max-nodes", 2)
        self.assertEqual(set(self.states(run).values()), {"succeeded"})
        self.assertLess(self.err.index("done with a"), self.err.index("done with b"))
        self.assertGreater(run["cost"], 0)
        self.assert_nothing_left()

    def test_a_signal_releases_the_machines(self):
        file = self.workload(a=([], self.spark("a", ENDLESS)), b=(["a"], self.spark("b")))
        self.json_until(self.journal.job_began, "run", *file, "--deadline", "10m", "--max-nodes", 1)
        self.assert_nothing_left()

    def test_a_crashed_run_is_taken_over_with_its_cluster(self):
        file = self.workload(a=([], self.spark("a", ENDLESS)), b=(["a"], "true"))
        process = self.start("run", *file, "--deadline", "10m", "--max-nodes", 1)
        self.wait_for(lambda: self.journal.job_began() and self.journal.workers_joined() == 1, 60)
        self.kill(process)
        process = self.start("resume", "--json", self.pipeline_id())
        self.write("members/test", f"{os.getpid()} elsewhere {ENDLESS}")
        self.assertTrue(json.loads(self.finish(process))["succeeded"])
        self.assertEqual(self.starts(), ["b"])
        self.assert_nothing_left()

    def crashed_in_its_first_job(self):
        file = self.workload(a=([], self.spark("a", ENDLESS)), b=(["a"], self.spark("b")))
        process = self.start("run", *file, "--deadline", "10m", "--max-nodes", 1)
        self.wait_for(lambda: self.journal.job_began() and self.journal.workers_joined() == 1, 60)
        self.kill(process)

    def test_a_job_whose_cluster_was_resumed_by_itself_is_not_repeated(self):
        self.crashed_in_its_first_job()
        (cluster,) = (run for run in self.json("runs")["runs"] if run["job"] == "cluster of a")
        self.assertTrue(cluster["sums_other_runs"])
        member = self.write("members/test", f"{os.getpid()} elsewhere {ENDLESS}")
        self.pacer("resume", cluster["run_id"])
        said = self.pacer("resume", self.pipeline_id())
        member.unlink()
        self.assertEqual(("done with a" in said, "done with b" in said), (False, True))
        self.assert_nothing_left()

    def test_a_crashed_run_keeps_its_jobs_names_until_it_is_cleaned_up(self):
        self.crashed_in_its_first_job()
        renamed = self.workload(c=([], self.spark("c")))
        self.assertIn("'a' may still run", self.refusal("run", *renamed, "--deadline", "10m"))
        self.pacer("cleanup")
        self.assertNotIn("crashed", [run["state"] for run in self.json("runs")["runs"]])
        self.assertEqual(self.processes(), [])


class Attached(PipelineTest):
    def job(self, *options):
        return [sys.executable, "-B", driver.__file__, "--tasks", "24", "--cores", "1", *options]

    def test_the_last_job_grows_to_make_up_for_the_first(self):
        def sizes_of_the_last(wait_s):
            file = self.workload(first=([], f"sleep {wait_s}"), last=(["first"], self.job()))
            run = self.json("run", "--attach", *file, "--deadline", 12, "--max-nodes", 8, "--best-effort")
            return next(json.loads(line) for line in self.err.splitlines() if line.startswith("{")), run

        sizes_of_the_last(0)
        calm, _ = sizes_of_the_last(0)
        pressed, run = sizes_of_the_last(9)
        self.assertTrue(run["succeeded"] and pressed["steered"])
        self.assertGreater(pressed["most_executors"], calm["most_executors"])

    def test_it_warns_while_a_job_overruns(self):
        self.pacer(
            "run", "--attach", *self.workload(a=([], "sleep 0.2"), b=(["a"], "sleep 1")), "--deadline", 60
        )
        file = self.workload(a=([], "sleep 5; echo over >&2"), b=(["a"], "sleep 1"))
        run = self.json(
            "run", "--attach", *file, "--deadline", 4, "--best-effort", "--fail-if-late", status=4
        )
        self.assertLess(self.err.index("at risk"), self.err.index("over\n"))
        self.assertIn("'a' ended", run["why"])
