"""Tokens, roles, a sign-in proxy, ceilings, and the record of who did what."""

from support.steering import SteeringTest

REPORTS = {"/api/v1/drivers/{driver}", "/api/v1/steps"}


class People(SteeringTest):
    def token(self, name, role, *ceiling):
        return self.json("tokens", name, "--role", role, *ceiling)["token"]

    def status(self, token, method, path, body=None, **headers):
        return self.ask(method, path, body, Authorization=f"Bearer {token}", **headers)[0]

    def test_every_route_with_every_role_and_with_a_revoked_token(self):
        tokens = {role: self.token(role, role) for role in ("report", "view", "operate")}
        tokens["revoked"] = self.token("revoked", "operate")
        self.assertEqual(self.status(tokens["revoked"], "GET", "/api/v1/me"), 200)
        self.pacer("tokens", "revoked", "--revoke")
        paths = self.api("/openapi.json")["paths"]
        routes = {(method.upper(), path) for path, methods in paths.items() for method in methods}
        for method, path in sorted(routes | {("GET", "/"), ("GET", "/metrics"), ("GET", "/healthz")}):
            refusals = {
                "report": None if path in REPORTS else 403,
                "view": None if method == "GET" else 403,
                "operate": None,
                "revoked": 401,
            }
            for role, token in tokens.items():
                with self.subTest(method=method, path=path, role=role):
                    status = self.status(token, method, path.format(name="none", driver="0" * 32))
                    self.assertEqual(
                        status if status in (401, 403) else None,
                        None if path == "/healthz" else refusals[role],
                    )

    def test_a_token_is_shown_once_and_never_stored(self):
        token = self.token("airflow", "report", "--max-nodes", 4)
        self.assertIn("already", self.refusal("tokens", "airflow", "--role", "view"))
        self.assertRegex(self.pacer("tokens"), "airflow +report +4 nodes")
        self.assertNotIn(token, self.out + self.pacer("tokens", "--json") + self.pacer("actions"))
        self.assertNotIn(token.encode(), b"".join(file.read_bytes() for file in self.home.glob("pacer.db*")))
        self.assertIn("--role", self.refusal("tokens", "new"))
        self.assertIn("no token of that name", self.refusal("tokens", "new", "--revoke"))

    def test_a_ceiling_holds_a_driver_and_a_started_run(self):
        driver = self.driver("hungry", 4000, 20, own_executors=1)
        driver.token = self.token("intern", "operate", "--max-nodes", 3)
        self.launch(driver)
        self.wait_for(lambda: len(driver.answers) > 8, 60)
        self.assertEqual(
            max(answer.get(key, 0) for answer in driver.answers for key in ("executors", "safe_executors")), 3
        )
        self.assertEqual(self.page(driver)["started_by"], "token intern")

        rows = "".join(f"a,m5.large,{nodes},1000,{60 + 24000 / nodes}\n" for nodes in (2, 4, 8, 16))
        self.pacer("import", self.write("runs.csv", "job,instance_type,nodes,input_mb,runtime_s\n" + rows))
        self.pacer("jobs", "a", "--register", "--", "spark-submit", self.write("job.py", ""))
        frugal = self.token("frugal", "operate", "--max-cost", 0.001)
        for token, body, status in (
            (driver.token, '{"deadline": "9h", "max_nodes": 4}', 403),
            (driver.token, '{"deadline": "1h"}', 400),
            (frugal, '{"deadline": "9h", "budget": 5}', 403),
            (frugal, '{"deadline": "9h", "best_effort": true}', 403),
        ):
            self.assertEqual(self.status(token, "POST", "/api/v1/jobs/a/runs", body), status, body)
        self.assertEqual(len(self.api("/runs")["runs"]), 1)

    def test_a_trusted_proxy_names_who_cancels(self):
        ada, bob = {"X-Forwarded-User": "Ada"}, {"X-Forwarded-User": "bob"}
        self.assertEqual(self.status("", "GET", "/api/v1/runs", **ada), 401)
        self.stop_serving()
        self.serve(
            "--trusted-proxy", "127.0.0.1", "--operators", "ada", "--dashboard-url", "https://pacer.example"
        )
        driver = self.driver("job", 4000, "1h")
        self.launch(driver)
        cancel = f"/api/v1/runs/{driver.run_id}/cancel"
        proxied = {"Host": "pacer.example", "Origin": "https://pacer.example"}
        self.assertEqual(self.status("", "GET", "/", **bob, **proxied), 200)
        self.assertEqual(self.status("", "POST", cancel, **bob, **proxied), 403)
        self.assertEqual(self.status("", "POST", cancel, **ada, Host="rebound.example"), 403)
        self.assertEqual(self.status("", "POST", cancel, **ada, **proxied), 202)
        deeds = [
            (deed["who"], deed["what"]) for deed in self.api(f"/actions?subject={driver.run_id}")["actions"]
        ]
        self.assertEqual(deeds, [("Ada", "cancelled"), ("$PACER_PLUGIN_TOKEN", "started")])
