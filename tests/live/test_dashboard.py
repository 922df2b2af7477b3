"""The dashboard in Chromium. Each test sets a stage for its scene in web/test/scenes."""

import subprocess
from pathlib import Path

from support.certificates import self_signed
from support.cloud import CloudTest
from support.logs import Log
from support.program import FIXTURES, WAITING_JOB, PacerTest

BROWSE = Path(__file__).resolve().parents[2] / "web/test/browse.js"
HEADER = "job,instance_type,nodes,input_mb,runtime_s"


class BrowserTest(PacerTest):
    def play(self, scene):
        done = subprocess.run(
            ["node", BROWSE, scene],
            cwd=self.folder,
            env=self.environment,
            capture_output=True,
            text=True,
            timeout=600,
        )
        self.assertEqual(done.returncode, 0, done.stderr[-6000:])

    def import_table(self, rows, header=HEADER):
        self.pacer("import", self.write("runs.csv", "\n".join([header, *rows])))


class WithHistory(BrowserTest):
    def setUp(self):
        super().setUp()
        sweep = [(k, nodes, turn) for k in (3, 6, 9) for nodes in (4, 6, 8, 12) for turn in range(50)]
        self.import_table(
            (f"sweep,m5.large,{n},1000,{30 + 300 * k / n + turn / 9},{k}" for k, n, turn in sweep),
            HEADER + ",k",
        )
        self.import_table(
            f"{name},m5.large,2,1000,60" for name in ["long_" * 40, *(f"job-{n}" for n in range(28))]
        )
        for executors, seconds in ((8, 60), (8, 60), (4, 60), (4, 60), (4, 90)):
            Log("<i>etl</i>", executors).stage(16, seconds).shuffle([30] * 16).save(self.folder / "logs")
        Log("wasteful", 20).stage(32).pause(30).shuffle([30] * 16).save(self.folder / "logs")
        self.pacer("import", "logs")

    def test_jobs_can_be_searched_sorted_and_paged_and_each_setup_has_its_curve(self):
        self.play("jobs")

    def test_savings_are_those_of_the_command(self):
        self.play("savings")

    def test_a_what_if_leaves_the_standard_backtest(self):
        self.write("pacer.toml", "[backtest]\ntrials = 20\n")
        self.play("backtests")

    def test_the_planner_shows_only_the_answer_to_what_is_asked(self):
        self.write("pacer.toml", '[plan]\nconfidence = 0.9\nboot = "5m"\n')
        self.play("planner")


class WithRuns(BrowserTest):
    def test_signing_in_and_empty_pages_that_fill(self):
        self_signed(self.folder)
        self.write("late-comer.csv", f"{HEADER}\nlate-comer,m5.large,2,1000,60\n")
        self.play("empty")

    def test_a_night_of_runs_that_are_calm_overdue_late_and_failed(self):
        self.play("night")

    def test_a_server_that_dies_and_comes_back_with_another_token(self):
        self.play("restart")

    def test_a_pipelines_chart(self):
        self.play("pipeline")

    def test_a_hold_whose_sensor_fails_and_whose_pacer_dies(self):
        self.play("hold")


class OnMoto(BrowserTest, CloudTest):
    def test_a_job_is_planned_confirmed_started_and_cancelled_on_a_cloud(self):
        self.target("ec2")
        self.write("pacer.toml", 'type = "m5.large"\n' + (self.folder / "pacer.toml").read_text())
        self.import_table(f"nightly,m5.large,{nodes},1000,{60 + 600 / nodes}" for nodes in (1, 2, 4))
        self.pacer(
            "jobs",
            "nightly",
            "--register",
            "--on",
            "cloud",
            "--",
            "spark-submit",
            self.write("job.py", ""),
            "x",
            1000,
        )
        self.play("cloud")
        self.assertEqual((self.aws.calls["RunInstances"] > 0, self.aws.alive()), (True, []))


class OnRealSpark(BrowserTest):
    def setUp(self):
        super().setUp()
        self.environment |= {
            "JDK_JAVA_OPTIONS": "-XX:+UseSerialGC -XX:TieredStopAtLevel=1",
            "WAITING_JOB": str(WAITING_JOB),
        }
        self.addCleanup(self.pacer, "cleanup")

    def test_a_run_is_planned_started_watched_and_cancelled(self):
        self.pacer("import", FIXTURES / "spark/words", "--job", "slow", "--type", "local")
        self.pacer("jobs", "slow", "--register", "--", "spark-submit", WAITING_JOB, 200, 1, 0)
        self.play("realRun")
        self.assertEqual(self.processes(), [])

    def test_a_held_cluster_shows_its_service_time(self):
        self.play("heldSpark")
        self.assertEqual(self.processes(), [])
