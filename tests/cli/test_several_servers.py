"""Two servers on one real PostgreSQL, and simulated drivers that may reach either."""

import signal
from concurrent.futures import ThreadPoolExecutor

from support.balanced import BalancedDriver
from support.certificates import self_signed
from support.driver import Driver, Job
from support.program import PacerTest
from support.team import SharedStore

TOKEN = "a-test-token"


class SeveralServers(SharedStore, PacerTest):
    def setUp(self):
        super().setUp()
        self.share_a_store()
        self.environment["PACER_TOKEN"] = TOKEN
        self.first, self.second = self.start_server("first"), self.start_server("second")
        self.in_service = [self.first]
        self.threads = ThreadPoolExecutor()
        self.addCleanup(self.threads.shutdown)

    def launch(self, name, tasks, **settings):
        """At the servers that are in service now. Its tasks take 0.2 s on up to eight slots."""
        settings = {"deadline": str(tasks / 16), "max_executors": 4} | settings
        ports = lambda: [server.port for server in self.in_service]  # noqa: E731
        driver = BalancedDriver(Job([[0.2] * tasks], name), "http://balancer", TOKEN, settings, ports=ports)
        driver.running = self.threads.submit(driver.run)
        self.addCleanup(driver.vanish)
        self.wait_for(lambda: driver.first > 20 or driver.running.done(), 60)
        return driver

    def assert_seen_through(self, *drivers):
        for driver in drivers:
            driver.running.result()
            self.assertTrue(driver.has_reported_the_end)
            self.assertEqual(driver.terms(), sorted(driver.terms()), "two servers took turns")
            self.assertNotIn("no more reports", " ".join(driver.warnings()))
        self.wait_for(lambda: set(self.states()) == {"succeeded"}, 60)
        for driver in drivers:
            self.assertEqual(
                [run["learned_from"] for run in self.json("jobs", driver.job.name)["runs"]], [True]
            )
        self.wait_for(lambda: self.sql("SELECT count(*) FROM pacer.leases") == "0", 30)
        self.assertEqual(self.sql("SELECT count(*) FROM pacer.spools"), "0")

    def test_a_killed_servers_jobs_go_on_also_one_that_ends_before_it_is_taken_over(self):
        long, short = self.launch("long", 400), self.launch("short", 80)
        self.in_service = [self.second]
        self.first.kill()
        self.first.communicate()
        self.assert_seen_through(long, short)
        self.assertEqual([len(set(driver.terms())) for driver in (long, short)], [2, 1])
        self.assertNotIn("passed", " ".join(short.warnings()))

    def test_a_frozen_server_lets_go_when_it_wakes(self):
        driver = self.launch("job", 500)
        self.in_service = [self.second]
        self.first.send_signal(signal.SIGSTOP)
        self.wait_for(lambda: len(set(driver.terms())) == 2, 60)
        self.in_service = [self.first, self.second]
        self.first.send_signal(signal.SIGCONT)
        self.assert_seen_through(driver)
        self.assertEqual(len(set(driver.terms())), 2)

    def test_at_sigterm_a_server_hands_over_with_no_wait_for_its_leases(self):
        driver = self.launch("job", 160)
        self.in_service = [self.second]
        self.first.terminate()
        self.finish(self.first)
        self.assertEqual(
            self.sql(f"SELECT count(*) FROM pacer.leases WHERE url LIKE '%:{self.first.port}'"), "0"
        )
        self.assert_seen_through(driver)

    def test_jobs_are_steered_while_the_database_is_away_and_their_records_catch_up(self):
        going_on, ending = self.launch("going on", 400), self.launch("ending", 80)
        self.in_service = [self.second]
        answers = len(going_on.answers)
        self.wait_for(lambda: len(going_on.answers) > answers + 1, 60)
        self.in_service = [self.first, self.second]
        self.postgres.stop()
        ending.running.result()
        answers = len(going_on.answers)
        self.wait_for(lambda: len(going_on.answers) > answers + 6, 60)
        self.assertIn("executors", going_on.answers[-1])
        self.postgres.start()
        self.assert_seen_through(going_on, ending)
        self.assertIn("the database is away", " ".join(going_on.warnings()))
        self.assertEqual(len(set(going_on.terms())), 1)

    def test_a_pipelines_jobs_are_all_steered_by_one_server(self):
        place = {"pipeline": "nightly", "pipeline_run": "1", "graph": "a; b", "deadline": "1m"}
        one = self.launch("a", 40, job="a", **place)
        self.in_service = [self.second]
        other = self.launch("b", 40, job="b", **place)
        self.assertEqual(
            self.sql("SELECT DISTINCT url FROM pacer.leases"), f"http://127.0.0.1:{self.first.port}"
        )
        self.assert_seen_through(one, other)
        self.assertEqual(len(self.states()), 3)

    def test_over_tls_a_server_knows_another_by_its_key(self):
        certificates = [self_signed(self.folder, name) for name in ("one", "other")]
        urls = []
        for certificate, key in certificates:
            server = self.start_server(key.stem, "--tls-cert", certificate, "--tls-key", key)
            urls.append(f"https://localhost:{server.port}")
        here, there = (
            Driver(Job([[1]]), url, TOKEN, {"deadline": "1h"}, certificate)
            for url, (certificate, _) in zip(urls, certificates, strict=True)
        )
        self.addCleanup(here.hang_up)
        self.addCleanup(there.hang_up)
        here.greet()
        there.id = here.id
        right = self.sql("SELECT key_pin FROM pacer.leases")
        self.sql(f"UPDATE pacer.leases SET key_pin = 'sha256//{'A' * 43}='")
        self.assertEqual(there.post(there.report([]))[0], 503)
        self.sql(f"UPDATE pacer.leases SET key_pin = '{right}'")
        self.assertEqual(there.post(there.report([]))[1]["term"], here.answers[0]["term"])
