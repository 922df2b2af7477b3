import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import quote

from support.dashboard import DashboardTest

NAME = '</script><b>"x"/\\y'


class Server(DashboardTest):
    def setUp(self):
        super().setUp()
        rows = "".join(f"a,m5.large,{nodes},1000,{60 + 2400 / nodes}\n" for nodes in (2, 4, 8, 16))
        self.pacer(
            "import",
            self.write("runs.csv", "job,instance_type,nodes,input_mb,runtime_s\n" + rows),
            "--job",
            NAME,
        )
        self.job = f"/jobs/{quote(NAME, safe='')}"
        self.serve()

    def test_the_api_answers_as_the_commands_do_and_as_its_file_says(self):
        self.assertEqual(
            self.api(f"{self.job}/plan?deadline=20m"), self.json("plan", "--job", NAME, "--deadline", "20m")
        )
        self.assertEqual(
            self.api(f"{self.job}/prediction?nodes=1-4"),
            self.json("predict", "--job", NAME, "--nodes", "1-4"),
        )
        self.assertIn(
            'pacer_job_runs{job_name="</script><b>\\"x\\"/\\\\y"} 4', self.ask("GET", "/metrics")[1]
        )
        self.pacer("jobs", NAME, "--rename", "b")
        self.assertEqual([job["name"] for job in self.api("/jobs")["jobs"]], ["b"])
        for path, methods in self.api("/openapi.json")["paths"].items():
            for method, route in methods.items():
                fields = [one["name"] for one in route.get("parameters", []) if "name" in one]
                fields += (
                    route.get("requestBody", {})
                    .get("content", {})
                    .get("application/json", {})
                    .get("schema", {})
                    .get("properties", [])
                )
                text = self.ask(
                    method.upper(),
                    path.format(name="b", driver="0" * 32) + "?" + "&".join(f"{field}=" for field in fields),
                )[1]
                self.assertNotRegex(text[:200], "no such (route|field)|takes only", path)

    def test_clients_at_once_get_the_answers_of_one_while_the_store_changes(self):
        paths = [self.job, f"{self.job}/prediction?nodes=1-4", f"{self.job}/plan?deadline=20m", "/runs"]
        alone = [self.api(path) for path in paths]
        with ThreadPoolExecutor(8) as clients:
            for nodes in (2, 3):
                # Each import makes the server's fits stale.
                table = self.write("other.csv", f"job,nodes,runtime_s\nother,{nodes},60\n")
                importing = self.start("import", table)
                self.assertEqual(list(clients.map(self.api, paths * 4)), alone * 4)
                self.finish(importing)
            self.assertEqual(list(clients.map(self.api, paths * 4)), alone * 4)

    def test_it_needs_its_token_its_host_and_its_origin(self):
        self.assertEqual(self.ask("GET", "/healthz", Authorization="")[0], 200)
        for path in ("/", "/metrics", "/api/v1/jobs", "/api/v1/openapi.json", "/nothing"):
            status, text = self.ask("GET", path, Authorization="Bearer a-test-toke")
            self.assertEqual((status, "m5.large" in text), (401, False))
        for header in (
            {"Host": "site.example"},
            {"Host": "localhost.site.example"},
            {"Origin": "http://site.example"},
            {"Origin": "http://127.0.0.1:1"},
        ):
            self.assertEqual(self.ask("GET", "/api/v1/jobs", **header)[0], 403, header)

    def test_only_a_registered_command_can_start_and_none_with_a_secret_is_stored(self):
        self.assertIn(
            "no command is registered", self.api(f"{self.job}/runs", {"deadline": "1h"}, 400)["error"]
        )
        for field in ("command", "from", "config", "on", "catalog", "input_path"):
            self.assertIn("no such field", self.api(f"{self.job}/runs", {field: "x"}, 400)["error"])
        for secret in (
            ("--conf", "fs.s3a.secret.key=hunter2", "a.py"),
            ("a.py", "--password", "hunter2"),
            ("a.py", "db://me:hunter2@host"),
        ):
            self.assertNotIn(
                "hunter2", self.refusal("jobs", "a", "--register", "--", "spark-submit", *secret)
            )
        self.assertIsNone(self.api("/jobs")["jobs"][0]["registered_on"])

    def test_tables_of_the_config_do_not_change_the_question(self):
        questions = ["/prediction?nodes=4&input=1GB", "/plan?deadline=1h&max_nodes=4", "/plan?budget=5"]
        plain = [self.api(self.job + question) for question in questions]
        self.stop_serving()
        self.write("pacer.toml", '[predict]\nexecutors = 3\ninput_path = "gone"\n')
        self.serve()
        self.assertEqual(self.api(self.job + questions[0]), plain[0])
        for table, index in (("nodes = 8", 1), ('deadline = "5h"\nworkload = "gone.toml"', 2)):
            self.write("pacer.toml", f"[plan]\n{table}\n")
            self.assertEqual(self.api(self.job + questions[index]), plain[index])

    def test_a_proposal_to_start_has_a_deadline_that_cannot_slip_a_day(self):
        self.pacer("jobs", "new", "--register", "--", "spark-submit", self.write("job.py", ""))
        self.assertEqual(self.api("/jobs/new/proposal?budget=5")["start"]["deadline"], "1h")
        start = self.api(f"/jobs/new/proposal?deadline={quote('tomorrow 15:00 Asia/Tokyo')}")["start"]
        self.assertRegex(start["deadline"], r"^\d{4}-\d\d-\d\dT06:00:00Z$")

    def test_bodies_and_slow_clients_are_limited(self):
        self.assertEqual(self.ask("POST", "/api/v1/hook", None, **{"Content-Length": "70000"})[0], 413)
        self.assertEqual(self.ask("POST", "/api/v1/hook", "[" * 60000)[0], 400)
        idle = [socket.create_connection(("127.0.0.1", self.port), timeout=60) for _ in range(2)]
        for client in idle:
            self.addCleanup(client.close)
        idle[0].sendall(b"GET / HT")
        self.assertEqual((idle[0].recv(100), idle[1].recv(100)), (b"", b""))
        self.assertEqual(self.ask("GET", "/healthz")[0], 200)


class Product(DashboardTest):
    def test_the_doctor_reads_every_target_of_the_example_and_names_what_is_broken(self):
        self.assertEqual(self.json("doctor")["findings"][-1]["status"], "ok")
        example = Path(__file__).resolve().parents[2] / "examples/pacer.toml"
        # With credentials, a dry run asks EMR for its types.
        self.environment |= dict.fromkeys(("AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE"), "/dev/null")
        for target in ("cloud", "rack", "emr", "other"):
            self.pacer(
                "run",
                "--config",
                example,
                "--on",
                target,
                "--type",
                "m5.large",
                "--deadline",
                "1h",
                "--dry-run",
                "--",
                "spark-submit",
                "a.py",
            )
        self.write(
            "pacer.toml",
            '[targets.odd]\nprovider = "exec"\nlist = "echo gone >&2; exit 1"\nlaunch = ":"\nrelease = ":"\n',
        )
        self.assertRegex(self.pacer("doctor", status=1), "broken +target odd .*gone")

    def test_completions_know_the_options(self):
        script = (
            self.pacer("manual", "bash")
            + 'COMP_WORDS=(pacer hold --serv); COMP_CWORD=2; _pacer; echo "${COMPREPLY[@]}"'
        )
        self.assertEqual(subprocess.check_output(["bash", "-c", script], text=True), "--service-time\n")
        self.assertIn("service\\-time", self.pacer("manual", "man"))
