"""`run`, `resume` and `cleanup` on stand-ins for EC2 and for Spark, over a real sshd."""

import base64
import getpass
import json
import os
import random
import subprocess
import threading
import time
from pathlib import Path

from support.aws import Moto
from support.cloud import CloudTest
from support.program import FIXTURES
from support.servers import serve

KILLS = int(os.environ.get("KILL_POINTS", 10))


class Runs(CloudTest):
    def setUp(self):
        super().setUp()
        self.target("ec2")
        self.write("job.py", "")

    def words(self, cores, *options, argument="x"):
        sizes = () if "--policy" in options else ("--policy", "fixed", "--nodes", 2)
        types = () if "--types" in options else ("--type", "m5.large")
        return (
            "run",
            "--json",
            "--on",
            "cloud",
            "--deadline",
            "5m",
            *types,
            *sizes,
            *options,
            "--",
            "spark-submit",
            "job.py",
            argument,
            cores,
        )

    def assert_all_gone(self):
        self.assertEqual((self.aws.alive(), self.processes(), list(self.work.glob("*"))), ([], [], []))

    def test_sigkill_at_seeded_points_leaves_no_machine_and_doubles_none(self):
        resumed = 0
        for seed in range(KILLS):
            with self.subTest(seed=seed):
                dice = random.Random(seed)
                point = dice.choice(
                    [
                        ("RunInstances", 1),
                        ("RunInstances", 2),
                        ("RunInstances", 3),
                        ("TerminateInstances", 1),
                        None,
                        None,
                    ]
                )
                after = dice.random() < 0.6
                self.aws.calls.clear()
                self.aws.lag_s = dice.choice([0, 0.3])
                before = len(self.aws.machines)
                process = self.start(
                    *self.words(
                        6, "--policy", "backlog", "--nodes", 1, "--max-nodes", 3, "--run", f"{seed:012x}"
                    )
                )
                self.aws.on_call = (
                    lambda action, done, at=(point, after), own=process: (
                        (action, self.aws.calls[action]),
                        done,
                    )
                    == at
                    and own.kill()
                )
                timer = threading.Timer(dice.uniform(0.2, 4) if point is None else 120, process.kill)
                timer.start()
                process.communicate()
                timer.cancel()
                self.aws.on_call = lambda *_: None
                crashed = [run for run in self.json("runs")["runs"] if run["state"] == "crashed"]
                if crashed and seed % 2:
                    resuming = self.start("resume", crashed[0]["run_id"])
                    _, said = resuming.communicate(timeout=120)
                    self.assertTrue(resuming.returncode == 0 or "when pacer stopped" in said, said)
                    resumed += resuming.returncode == 0
                else:
                    self.pacer("cleanup", "--on", "cloud")
                self.assertEqual((self.aws.alive(), self.processes()), ([], []))
                self.assertLessEqual(len(self.aws.machines) - before, 4)
        self.assertGreater(resumed, 0)

    def test_a_shortage_goes_on_with_the_next_type_and_arguments_stay_text(self):
        self.aws.capacity["m5.large"] = 2
        text = "$(touch hacked) 'a' \"b\" `c`; \\ \n*"
        report = json.loads(
            self.pacer(
                *self.words(
                    6, "--policy", "fixed", "--nodes", 3, "--types", "m5.large,m5.xlarge", argument=text
                )
            )
        )
        self.assertIn(f"done with {text}", self.err)
        self.assertIn("We do not have sufficient m5.large capacity", self.err)
        self.assertEqual([decision["nodes"] for decision in report["decisions"]], [3, 2])
        self.assertEqual(
            [machine["market"] for machine in self.aws.machines.values()], ["m5.large"] * 2 + ["m5.xlarge"]
        )
        self.assert_all_gone()
        self.assertEqual(list(self.home.glob("ssh/*")), [])

    def test_spot_workers_are_replaced_on_demand_once_an_interruption_cannot_be_borne(self):
        process = self.start(*self.words(99, "--spot"))
        self.wait_for(lambda: self.journal.workers_joined() == 2)
        self.aws.terminate(self.aws.alive(market="m5.large spot")[:1])
        self.wait_for(lambda: len(self.aws.machines) == 4)
        self.pacer("cancel", self.json("runs")["runs"][0]["run_id"])
        self.finish(process, status=130)
        self.assertEqual(
            [machine["market"] for machine in self.aws.machines.values()],
            ["m5.large", "m5.large spot", "m5.large spot", "m5.large"],
        )
        self.assertEqual(self.aws.alive(), [])

    def test_leases_are_renewed_and_a_changed_host_key_is_refused_while_the_job_is_left_alone(self):
        self.target("ec2", lease="6s")
        process = self.start(*self.words(99))
        self.wait_for(
            lambda: len(list(self.work.glob("*/lease"))) == 3
            and self.journal.job_began()
            and self.journal.workers_joined() == 2
        )
        lease = next(self.work.glob("*/lease"))
        first = int(lease.read_text())
        self.wait_for(lambda: int(lease.read_text()) > first and self.aws.calls["CreateTags"] > 1)
        process.kill()
        process.communicate()
        self.sshd.stop()
        self.sshd.start()
        self.write("pacer.toml", (self.folder / "pacer.toml").read_text() + "join_timeout = 1\n")
        resuming = self.start("resume", self.json("runs")["runs"][0]["run_id"])
        self.assertIn(
            "Host key verification failed", next(line for line in resuming.stderr if "cannot be seen" in line)
        )
        resuming.kill()
        resuming.communicate()
        self.assertEqual(len(self.aws.alive()), 3)

    def test_another_stores_cleanup_leaves_a_live_run_whose_tags_cannot_be_moved(self):
        self.target("ec2", lease="4s")
        self.aws.denied = {"CreateTags"}
        process = self.start(*self.words(99))
        self.wait_for(lambda: self.journal.workers_joined() == 2)
        tags_expired = time.time() + 5
        self.wait_for(lambda: time.time() > tags_expired)
        self.environment["PACER_HOME"] = str(self.folder / "other")
        self.assertEqual(self.json("cleanup", "--on", "cloud")["released"], 0)
        self.assertIn("a pacer still renews", self.err)
        process.terminate()
        self.finish(process, status=130)

    def test_a_run_that_is_granted_no_worker_ends_and_leaves_nothing(self):
        self.target("ec2", join_timeout=3)
        self.aws.capacity["m5.large"] = 1
        self.assertRegex(self.refusal(*self.words(2), status=1), "no worker for 6.*m5.large capacity")
        self.assert_all_gone()

    def test_the_watchdog_powers_off_only_after_the_last_lease(self):
        self.pacer(*self.words(2))
        machine = next(iter(self.aws.machines.values()))
        self.assertEqual(machine["InstanceInitiatedShutdownBehavior"], "terminate")
        # Only the function is run, and `poweroff` is one of ours.
        functions = base64.b64decode(machine["UserData"]).decode().rsplit("\nif [", 1)[0]
        until = int(time.time()) + 2
        self.write("work/a/lease", f"{until}\n")
        self.write("work/b/lease", "nonsense\n")
        script = f'{functions}\npoweroff() {{ date +%s; }}\nsleep() {{ command sleep 0.1; }}\nwatch "$0" 1'
        self.assertGreaterEqual(
            int(subprocess.check_output(["sh", "-c", script, self.work], timeout=60)), until
        )

    def test_refusals_have_the_services_message_and_leave_nothing(self):
        self.target("ec2", image="ami-00000000000000000")
        self.assertRegex(self.refusal(*self.words(2), status=1), "InvalidAMIID(.|\n)*image")
        self.target("ec2")
        self.aws.denied = {"RunInstances"}
        self.assertRegex(
            self.refusal(*self.words(2), status=1), "not authorized(.|\n)*allow ec2:RunInstances"
        )
        self.aws.denied = set()
        self.target("ec2", join_timeout=1)
        self.sshd.stop()
        self.assertIn("Connection refused", self.refusal(*self.words(2), status=1))
        self.assert_all_gone()
        self.target("ec2", subnets="a")
        self.assertRegex(self.refusal(*self.words(2)), r"pacer.toml:\d+: subnets")

    def test_a_dry_run_buys_nothing_and_claims_no_cap_on_the_cost(self):
        self.pacer(*self.words(2, "--dry-run", "--max-nodes", 5, "--budget", 0.01))
        self.assertRegex(self.err, r"a master \(m5.large\) and 1 to 5 workers(.|\n)*would cost 0.048.*no cap")
        self.assertEqual(self.aws.calls, {})

    def test_the_webhook_hears_of_the_risk_and_the_end_and_its_address_is_never_shown(self):
        heard = []
        url = serve(
            self.addCleanup,
            lambda method, path, headers, body: heard.append(json.loads(body)) or (404, {}, ""),
        )
        process = self.start(
            *self.words(99, "--policy", "fixed", "--nodes", 1, "--webhook", f"{url}/hunter2")
        )
        self.wait_for(lambda: heard)
        process.terminate()
        self.finish(process, status=130)
        self.assertEqual(
            [(event["event"], event["state"]) for event in heard],
            [("at_risk", "running"), ("finished", "interrupted")],
        )
        self.assertIn("status 404", self.err)
        self.assertNotIn("hunter2", self.err)

    def test_an_order_that_is_throttled_for_ever_does_not_hold_up_the_release(self):
        process = self.start(*self.words(99, "--policy", "backlog", "--nodes", 1, "--max-nodes", 2))
        self.wait_for(lambda: len(self.aws.alive()) == 2)
        self.aws.throttled["RunInstances"] = 1000
        self.wait_for(lambda: self.aws.calls["RunInstances"] > 2)
        process.terminate()
        self.wait_for(lambda: self.aws.alive() == [], 30)
        self.aws.throttled.clear()
        self.finish(process, status=130)
        self.assertEqual(self.aws.alive(), [])

    def test_listings_that_are_empty_for_a_while_cost_no_worker(self):
        process = self.start(*self.words(99))
        self.wait_for(lambda: self.journal.workers_joined() == 2)
        for lag_s in (1e9, 0):
            self.aws.lag_s, before = lag_s, self.aws.calls["DescribeInstances"]
            self.wait_for(lambda enough=before + 5: self.aws.calls["DescribeInstances"] > enough)
        self.assertEqual((len(self.aws.alive()), len(self.aws.machines)), (3, 3))
        process.terminate()
        self.finish(process, status=130)

    def test_leases_are_renewed_during_a_long_upload(self):
        tar = self.write(
            "bin/tar", '#!/bin/sh\ntouch packing\nuntil [ -e go ]; do sleep 0.1; done\nexec /bin/tar "$@"\n'
        )
        tar.chmod(0o755)
        self.environment["PATH"] = f"{tar.parent}:{self.environment['PATH']}"
        self.target("ec2", lease="6s")
        process = self.start(*self.words(2))
        self.addCleanup(self.write, "go", "")
        self.wait_for((self.folder / "packing").exists)
        before = self.aws.calls["CreateTags"]
        self.wait_for(lambda: self.aws.calls["CreateTags"] > before + 1, 60)
        self.write("go", "")
        self.finish(process)

    def test_cleanup_waits_for_a_launch_command_that_outlives_its_pacer(self):
        launch = 'touch began; until [ -e go ]; do sleep 0.1; done; echo "a - $PACER_LABEL" >machines'
        self.write("machines", "")
        self.target(
            "exec", list="cat machines", launch=launch, release=": >machines; touch released", cores=1
        )
        process = self.start(*self.words(2))
        self.addCleanup(self.write, "go", "")
        self.wait_for((self.folder / "began").exists)
        process.kill()
        process.communicate()
        cleanup = self.start("cleanup", "--on", "cloud")
        with self.assertRaises(subprocess.TimeoutExpired):
            cleanup.wait(2)
        self.write("go", "")
        self.finish(cleanup)
        self.assertTrue((self.folder / "released").exists())

    def test_a_jump_host_keeps_its_own_user(self):
        del self.environment["TMPDIR"]  # It has a space, and OpenSSH passes -F to a jump unquoted.
        bastion = self.sshd.addresses[-1]
        own = self.sshd.config.read_text().replace(f"  User {getpass.getuser()}\n", "")
        known = self.write(
            "known_hosts", f"[{bastion}]:{self.sshd.port} " + (self.sshd.folder / "host.pub").read_text()
        )
        self.sshd.config.write_text(
            f'{own}Host {bastion}\n  UserKnownHostsFile "{known}"\nHost * !{bastion}\n  ProxyJump {bastion}\n'
        )
        self.target("ssh", hosts=self.sshd.addresses[:2], user="no-such-user")
        self.assertIn(
            f"no-such-user@{self.sshd.addresses[0]}: Permission denied",
            self.refusal(*self.words(2, "--policy", "fixed"), status=1),
        )

    def test_a_pool_runs_the_job(self):
        self.target("ssh", hosts=self.sshd.addresses[:3], cores=2)
        self.assertTrue(json.loads(self.pacer(*self.words(4)))["succeeded"])
        self.assert_all_gone()

    def test_signatures_s3_and_credentials_from_the_cli(self):
        moto = Moto(self.addCleanup, self.folder)
        log = next(file for file in sorted(FIXTURES.glob("spark/*")) if file.is_file())
        moto.send("s3", "PUT", "/logs")
        for key in ("nightly/a%2Bb%3Dc", "nightly-old/other"):
            moto.send("s3", "PUT", f"/logs/{key}", log.read_bytes())
        moto.query("iam", "CreateUser", {"UserName": "pacer"})
        policy = json.loads((Path(__file__).parents[2] / "examples/iam-policy.json").read_text())
        statements = [
            {"Effect": "Allow", "Action": statement["Action"], "Resource": "*"}
            for statement in policy["Statement"]
        ]
        document = json.dumps({"Version": policy["Version"], "Statement": statements})
        moto.query(
            "iam", "PutUserPolicy", {"UserName": "pacer", "PolicyName": "pacer", "PolicyDocument": document}
        )
        key = moto.query("iam", "CreateAccessKey", {"UserName": "pacer"})
        moto.send("iam", "POST", "/moto-api/reset-auth", "0", {"Content-Type": "text/plain"})

        def sign_in(secret):
            lines = f"AWS_ACCESS_KEY_ID={key.findtext('.//{*}AccessKeyId')}\n"
            lines += f"AWS_SECRET_ACCESS_KEY={secret}\nAWS_CREDENTIAL_EXPIRATION=2020-01-01T00:00:00+00:00"
            self.write(
                "bin/aws", f"#!/bin/sh\necho \"$AWS_EC2_METADATA_DISABLED\" >>asked\necho '{lines}'\n"
            ).chmod(0o755)

        self.environment = {
            name: value for name, value in self.environment.items() if not name.startswith("AWS_")
        }
        self.environment |= {"AWS_ENDPOINT_URL": moto.url, "PATH": f"{self.folder}/bin:{os.environ['PATH']}"}
        sign_in(key.findtext(".//{*}SecretAccessKey"))
        self.assertEqual(
            [run["path"] for run in self.json("inspect", "s3://logs/nightly")["runs"]],
            ["s3://logs/nightly/a+b=c"],
        )
        self.assertEqual(self.json("cleanup", "--on", "cloud")["released"], 0)
        self.assertEqual((self.folder / "asked").read_text().split(), ["true"] * 3)
        sign_in("wrong")
        self.assertIn("AuthFailure", self.refusal("cleanup", "--on", "cloud", status=1))
        self.write("bin/aws", "#!/bin/sh\necho 'Unable to locate credentials' >&2; exit 253\n")
        self.assertRegex(
            self.refusal("cleanup", "--on", "cloud", status=1),
            "Unable to locate credentials(.|\n)*AWS_ACCESS_KEY_ID",
        )
