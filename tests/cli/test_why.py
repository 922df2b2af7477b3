"""`why`, and what a run keeps of how it ended."""

import json
import os
import subprocess

from support.logs import Log
from support.program import STAND_IN, PacerTest
from support.servers import serve

SECRET = "correct-horse-battery"
OUT_OF_HEAP = "Job aborted: Lost task 1.3 in stage 1.0: java.lang.OutOfMemoryError: Java heap space"


def night(tasks=64, seconds=60, pause=10, **more):
    return Log(**more).stage(tasks, seconds).pause(pause).shuffle([30] * 32)


class ImportedRuns(PacerTest):
    def why(self, log):
        for each in (night(), night(seconds=59), night(seconds=61), log):
            each.save(self.folder / "logs")
        self.pacer("import", "logs")
        return self.json("why", log.app)

    def later(self, log):
        """The same run, after all others."""
        log.events = json.loads(json.dumps(log.events).replace('": 179', '": 189'))
        log.now += 10**11
        return log

    def test_the_parts_add_up_and_the_largest_is_first(self):
        answer = self.why(self.later(night(tasks=128, pause=130)))
        parts = {cause["cause"]: round(cause["time_s"]) for cause in answer["causes"]}
        self.assertEqual(list(parts.items()), [("input", 240), ("driver", 120)])
        self.assertAlmostEqual(sum(cause["time_s"] for cause in answer["causes"]), answer["difference_s"])
        self.assertEqual(self.pacer("why", "etl").splitlines()[0], answer["summary"])
        self.assertIn("more input", answer["summary"])

    def test_a_new_stage_is_named_with_its_line(self):
        answer = self.why(self.later(night().stage(4, 200, name="csv at export.py:40")))
        self.assertEqual(answer["causes"][0]["cause"], "new_stage")
        self.assertIn("export.py:40", answer["summary"])

    def test_a_costly_run_is_told_from_a_slow_one(self):
        self.assertIn("times the usual core-hours", self.why(self.later(night(executors=32)))["summary"])

    def test_a_death_of_memory_is_named_with_a_size_to_try(self):
        log = Log(settings={"spark.executor.memory": "3g"}).stage().broken_job(OUT_OF_HEAP)
        failure = self.why(self.later(log))["failure"]
        self.assertEqual(
            (failure["out_of_memory"], failure["settings"]), (True, {"spark.executor.memory": "6g"})
        )

    def test_a_death_of_memory_is_named_also_where_the_job_only_heard_of_the_shutdown(self):
        printed = "java.lang.OutOfMemoryError: Java heap space\norg.apache.spark.SparkException: "
        printed += "Job 0 cancelled because SparkContext was shut down"
        self.pacer(
            "run", "--attach", "--deadline", "1h", "--", "sh", "-c", f"echo '{printed}'; exit 52", status=52
        )
        self.assertIn("ran out of memory", self.json("runs")["runs"][0]["why"])

    def test_an_error_in_a_log_is_stored_without_its_secret(self):
        answer = self.why(
            self.later(Log().broken_job(f"No suitable driver for jdbc:x://db?password={SECRET}"))
        )
        self.assertIn("No suitable driver for jdbc:x://db?password=***", answer["summary"])

    def test_a_first_run_a_file_and_an_unknown_name(self):
        path = night().save(self.folder / "logs")
        self.assertIn("no earlier log", self.pacer("why", path))
        self.assertIn("pacer runs", self.refusal("why", "nonesuch"))
        self.assertFalse(self.home.exists())

    def test_inspect_takes_a_run_or_a_job_of_the_store(self):
        first, last = night(), night(tasks=128)
        for log in (first, last):
            log.save(self.folder / "logs")
        self.pacer("import", "logs")
        self.assertEqual([run["run_id"] for run in self.json("jobs", "etl")["runs"]], [first.app, last.app])
        shown = self.json("inspect", first.app, "etl")["runs"]
        self.assertEqual([run["tasks_succeeded"] for run in shown], [96, 160])


class OwnRuns(PacerTest):
    def setUp(self):
        super().setUp()
        self.posted = []
        self.webhook = serve(self.addCleanup, self.take_post)

    def take_post(self, _method, _path, _headers, body):
        self.posted.append(json.loads(body))
        return 200, {}, b""

    def assert_not_stored(self, text):
        for file in self.home.glob("pacer.db*"):
            self.assertNotIn(text.encode(), file.read_bytes())

    def test_a_failed_command_keeps_its_error_status_and_last_words(self):
        self.environment["DB_PASSWORD"] = SECRET
        script = 'seq 100000 >&2; echo "login with $DB_PASSWORD" >&2; echo "KeyError: day"; exit 7'
        goal = ["--attach", "--deadline", "1m", "--webhook", self.webhook]
        self.assertEqual(self.pacer("run", *goal, "--", "sh", "-c", script, status=7), "KeyError: day\n")
        self.assertEqual(sum(line.isdigit() for line in self.err.splitlines()), 100000)
        (run,) = self.json("runs")["runs"]
        self.assertEqual(run["why"], "It failed: KeyError: day")
        self.assertEqual(self.posted[-1]["why"], run["why"])
        failure = self.json("why", run["run_id"])["failure"]
        self.assertEqual(failure["exit_status"], 7)
        self.assertEqual(failure["output"].splitlines()[-3:], ["100000", "login with ***", "KeyError: day"])
        self.pacer("report", run["run_id"], "--output", "report.html")
        self.assertIn(run["why"], (self.folder / "report.html").read_text())
        self.assert_not_stored(SECRET)

    def test_streams_that_go_to_one_place_keep_their_order(self):
        script = "for n in $(seq 200); do echo out $n; echo err $n >&2; done; exit 1"
        words = [os.environ["PACER"], "run", "--attach", "--deadline", "1m", "--", "sh", "-c", script]
        for is_a_file in (True, False):
            with (self.folder / "both").open("w+") as both:
                place = both if is_a_file else subprocess.PIPE
                done = subprocess.run(
                    words, env=self.environment, stdout=place, stderr=subprocess.STDOUT, text=True
                )
                both.seek(0)
                lines = [
                    line for line in (done.stdout or both.read()).splitlines() if line[:4] in ("out ", "err ")
                ]
            self.assertEqual(lines, [f"{stream} {n}" for n in range(1, 201) for stream in ("out", "err")])
            self.assertIn("out 200\nerr 200", self.json("why", "unnamed")["failure"]["output"])

    def test_a_command_can_still_write_after_pacer_is_killed(self):
        script = "touch ready; until test -e go; do sleep 0.05; done; echo still here >&2"
        process = self.start("run", "--attach", "--deadline", "1m", "--", "sh", "-c", script)
        self.wait_for((self.folder / "ready").exists)
        process.kill()
        process.wait()
        self.write("go", "")
        self.assertIn("still here", process.communicate(timeout=60)[1])

    def test_a_refused_run_is_recorded_and_a_dry_one_is_not(self):
        self.write("pacer.toml", f'[targets.local]\nprovider = "local"\nspark_home = "{STAND_IN}"\n')
        self.pacer("import", night().save(self.folder / "logs"), "--job", "etl")
        job = ["--job", "etl", "--deadline", "10s", "--", "spark-submit", self.write("job.py", "")]
        self.pacer("run", "--dry-run", *job, status=3)
        self.pacer("run", "--webhook", self.webhook, *job, status=3)
        (run,) = self.json("runs")["runs"]
        self.assertEqual((run["state"], self.posted[-1]["event"]), ("refused", "refused"))
        self.assertIn("not started: no plan meets its goal", self.pacer("why", run["run_id"]))
