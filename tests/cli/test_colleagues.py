"""Runs on rented machines, as seen from other computers that share their store."""

import json
import os
import signal
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path

from support.cloud import CloudTest
from support.team import SharedStore

# The stand-in's job ends once it has had that many cores.
ENDLESS = 1000


class Colleagues(SharedStore, CloudTest):
    def setUp(self):
        super().setUp()
        self.share_a_store()
        self.target("ec2")
        self.write("job.py", "")

    def await_the_job(self):
        self.wait_for(lambda: len(self.aws.alive()) == 3, 60)
        self.wait_for(
            lambda: self.sql("SELECT count(*) FROM pacer.samples WHERE numbers LIKE '%busy%'") != "0", 60
        )

    def start_run(self):
        sizes = ("--type", "m5.large", "--policy", "fixed", "--nodes", 2)
        run = self.start(
            "run", "--on", "cloud", "--deadline", "5m", *sizes, "--", "spark-submit", "job.py", "x", ENDLESS
        )
        self.addCleanup(run.send_signal, signal.SIGCONT)
        self.await_the_job()
        run.id = self.sql("SELECT id FROM pacer.runs")
        return run

    def test_a_live_run_shows_is_spared_and_can_be_cancelled(self):
        run = self.start_run()
        self.assertEqual(self.states(), ["running"])
        with self.on_computer("colleague"):
            self.assertEqual(self.json("cleanup", "--on", "cloud")["released"], 0)
            self.assertIn("still steering", self.refusal("cleanup", "--on", "cloud", "--run", run.id))
            self.assertIn("still steering", self.refusal("resume", run.id))
            self.pacer("cancel", run.id)
        self.finish(run, status=130)
        self.assertEqual((self.aws.alive(), self.states()), ([], ["interrupted"]))
        self.assertEqual(
            [deed["what"] for deed in self.json("actions", run.id)["actions"]], ["cancelled", "started"]
        )

    def test_a_pacer_that_was_out_of_touch_leaves_the_machines_to_the_one_that_took_over(self):
        run = self.start_run()
        run.send_signal(signal.SIGSTOP)
        self.wait_for(lambda: self.states() == ["crashed"], 60)
        with self.on_computer("colleague"):
            self.assertEqual(self.json("cleanup", "--on", "cloud")["released"], 0)
            self.assertIn("may only have lost the database", self.err)
            heir = self.start("resume", run.id)
        self.wait_for(lambda: self.states() == ["running"], 60)
        machines = self.aws.alive()
        run.terminate()
        run.send_signal(signal.SIGCONT)
        self.finish(run, status=1)
        self.assertIn("another pacer took it over", self.err)
        self.assertEqual((self.aws.alive(), self.states()), (machines, ["running"]))
        heir.terminate()
        self.finish(heir, status=130)
        self.assertEqual(self.aws.alive(), [])

    def test_a_colleague_who_cannot_log_in_does_not_take_the_run_over(self):
        run = self.start_run()
        run.send_signal(signal.SIGSTOP)
        self.wait_for(lambda: self.states() == ["crashed"], 60)
        (self.sshd.folder / "user.pub").write_text("")
        with self.on_computer("colleague"):
            self.assertIn("the job is left alone", self.refusal("resume", run.id, status=1))
        run.terminate()
        run.send_signal(signal.SIGCONT)
        self.finish(run, status=130)
        self.assertEqual((self.aws.alive(), self.states()), ([], ["interrupted"]))

    def test_a_pipelines_command_that_may_run_elsewhere_is_not_started_again(self):
        command = json.dumps(["sh", "-c", "echo >>starts; until test -e go; do sleep 0.1; done"])
        file = self.write("nightly.toml", f'[[jobs]]\nname = "copy"\nafter = []\ncommand = {command}\n')
        self.addCleanup(self.write, "go", "")
        run = self.start("run", "--workload", file, "--deadline", "1h")
        self.wait_for((self.folder / "starts").exists, 60)
        run.kill()
        self.wait_for(lambda: self.states() == ["crashed"] * 2, 60)
        pipeline = self.sql("SELECT run FROM pacer.pipelines")
        with self.on_computer("colleague"):
            self.assertIn("may still run on the computer", self.refusal("resume", pipeline, status=1))
        self.write("go", "")
        run.communicate()
        self.pacer("resume", pipeline)
        self.assertEqual((self.folder / "starts").read_text(), "\n")

    def test_a_death_on_this_computer_shows_at_once(self):
        run = self.start_run()
        run.kill()
        run.communicate()
        self.assertEqual(self.json("cleanup", "--on", "cloud")["released"], 3)
        self.assertEqual((self.aws.alive(), self.states()), ([], ["cleaned up"]))

    def test_with_the_database_away_machines_are_released_and_the_record_catches_up(self):
        run = self.start_run()
        self.postgres.stop()
        with self.on_computer("colleague"):
            self.assertEqual(self.json("cleanup", "--on", "cloud")["released"], 0)
        run.terminate()
        self.wait_for(lambda: not self.aws.alive(), 60)
        self.postgres.start()
        self.finish(run, status=130)
        self.assertEqual(self.states(), ["interrupted"])

    def pacers_of(self, run_id):
        found = []
        for process in Path("/proc").glob("[0-9]*"):
            try:
                words = (process / "cmdline").read_bytes().split(b"\0")
            except OSError:
                continue
            if os.path.basename(words[0]) == b"pacer" and any(
                word.endswith(run_id.encode()) for word in words
            ):
                found.append(int(process.name))
        return found

    def test_another_server_resumes_what_a_dead_one_started(self):
        self.write(
            "pacer.toml",
            '[run]\ntype = "m5.large"\npolicy = "fixed"\nnodes = 2\n'
            + (self.folder / "pacer.toml").read_text(),
        )
        self.pacer(
            "jobs", "nightly", "--register", "--on", "cloud", "--", "spark-submit", "job.py", "x", ENDLESS
        )
        token = self.json("tokens", "ada", "--role", "operate")["token"]
        first, _ = self.start_server("first"), self.start_server("second")
        with closing(HTTPConnection("127.0.0.1", first.port)) as connection:
            connection.request(
                "POST",
                "/api/v1/jobs/nightly/runs",
                '{"deadline": "5m"}',
                {"Authorization": f"Bearer {token}"},
            )
            run_id = json.loads(connection.getresponse().read())["run_id"]
        self.await_the_job()
        machines = self.aws.alive()
        first.kill()
        first.communicate()
        (its_pacer,) = self.pacers_of(run_id)
        os.kill(its_pacer, signal.SIGKILL)

        self.wait_for(
            lambda: self.pacers_of(run_id) not in ([], [its_pacer]) and self.states() == ["running"], 60
        )
        self.assertEqual(self.aws.alive(), machines)
        self.assertEqual(self.json("runs")["runs"][0]["started_by"], "token ada")
        self.pacer("cancel", run_id)
        self.wait_for(lambda: not self.pacers_of(run_id), 60)
        self.assertEqual((self.aws.alive(), self.states()), ([], ["interrupted"]))
