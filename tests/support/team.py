"""Tests in which several computers share a store."""

import json
import signal
import unittest
from contextlib import contextmanager
from functools import cache

from support.postgres import Postgres


@cache
def shared_postgres():
    postgres = Postgres()
    unittest.addModuleCleanup(shared_postgres.cache_clear)
    unittest.addModuleCleanup(postgres.close)
    return postgres


class SharedStore:
    """To be mixed into a PacerTest. A computer is a home folder of its own."""

    def share_a_store(self):
        self.postgres = shared_postgres()
        self.addCleanup(self.postgres.start)
        self.store = self.environment["PACER_STORE"] = self.postgres.new_database()

    def sql(self, statement):
        return self.postgres.sql(self.store, statement)

    @contextmanager
    def on_computer(self, name):
        self.environment["PACER_HOME"] = str(self.folder / name)
        try:
            yield
        finally:
            self.environment["PACER_HOME"] = str(self.home)

    def start_server(self, computer, *flags):
        """Its process, with its `port`."""
        with self.on_computer(computer):
            server = self.start("serve", "--json", "--port", 0, *flags)
        self.addCleanup(server.send_signal, signal.SIGCONT)
        server.port = json.loads("".join(server.stdout.readline() for _ in range(4)))["port"]
        return server

    def states(self):
        with self.on_computer("onlooker"):
            return [run["state"] for run in self.json("runs")["runs"]]
