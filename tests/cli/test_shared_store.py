"""The store in a real PostgreSQL: what it keeps, moving to it, and what can be wrong with it."""

import os
import subprocess
from pathlib import Path

from support.postgres import ESCAPED_PASSWORD
from support.release import RELEASES, ReleaseTest
from support.servers import free_port
from support.team import SharedStore


class SharedStoreTest(SharedStore, ReleaseTest):
    def setUp(self):
        super().setUp()
        self.share_a_store()

    def test_it_keeps_the_contract_of_every_store(self):
        tests = [Path(os.environ["PACER"]).with_name("unit_tests"), "--gtest_filter=Postgres/*"]
        done = subprocess.run(
            tests, env=os.environ | {"TEST_POSTGRES": self.store}, capture_output=True, text=True
        )
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        self.assertRegex(done.stdout, r"PASSED +\] [1-9]\d+ tests")

    def test_a_released_store_moves_whole_and_only_once(self):
        self.put_back_store(RELEASES[0])
        own = ("--store", "sqlite")
        questions = [("jobs",), ("runs",), ("jobs", "--export"), ("savings",)]
        questions += [("jobs", job["name"]) for job in self.json("jobs", *own)["jobs"]]
        expected = [self.json(*question, *own) for question in questions]

        self.assertGreater(self.json("migrate")["history"], 0)
        self.assertEqual(
            [self.json("migrate", "--to", self.store)[key] for key in ("history", "runs")], [0, 0]
        )
        with self.on_computer("colleague"):
            self.assertEqual([self.json(*question) for question in questions], expected)
        self.assertFalse((self.folder / "colleague/pacer.db").exists())

    def test_what_is_wrong_is_named_with_its_remedy_and_never_with_the_password(self):
        server, database = self.store.rsplit("/", 1)
        for url, status, cause in (
            (self.store.replace("postgresql", "mysql"), 2, "not a URL of PostgreSQL"),
            (self.store.replace("%40", "@"), 2, "%40"),
            (self.store + "?colour=red", 2, "unknown parameter"),
            (self.store.replace(ESCAPED_PASSWORD, "pa55-wrong"), 1, "password"),
            (f"{server}/missing", 1, "createdb"),
            (f"{server.rsplit(':', 1)[0]}:{free_port()}/{database}", 1, "refused"),
        ):
            for words in (("jobs", "--store", url), ("migrate", "--to", url)):
                with self.subTest(words=words):
                    self.assertRegex(self.refusal(*words, status=status), f"(?s){cause}")
                    self.assertNotIn("pa55", self.out + self.err)
        self.assertNotIn("pa55", self.refusal("runs", self.store))
        self.assertEqual(self.sql("SELECT count(*) FROM pg_tables WHERE schemaname = 'pacer'"), "0")
        self.assertIn(database, self.pacer("doctor", "--json"))
        self.assertNotIn("pa55", self.out + self.err)

    def test_a_newer_schema_is_left_as_it_is(self):
        self.pacer("jobs")
        self.sql("INSERT INTO pacer.format VALUES (99)")
        table = self.write("runs.csv", "job,nodes,runtime_s\na,2,60\n")
        self.assertRegex(self.refusal("import", table, status=1), "(?s)a newer pacer.*upgrade pacer")
        self.assertEqual(self.sql("SELECT count(*) FROM pacer.history"), "0")

    def test_a_backup_restores_it(self):
        self.pacer("import", self.write("runs.csv", "job,nodes,runtime_s\na,2,60\n"))
        before = self.json("jobs")
        self.postgres.run("pg_dump", "--schema=pacer", "--format=custom", "--file=dump", self.store)
        self.environment["PACER_STORE"] = restored = self.postgres.new_database()
        self.postgres.run("pg_restore", "--no-owner", f"--dbname={restored}", "dump")
        self.assertEqual(self.json("jobs"), before)
        self.assertEqual(
            self.json("import", self.write("more.csv", "job,nodes,runtime_s\na,4,40\n"))["imported"], 1
        )
