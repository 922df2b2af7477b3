"""A real PostgreSQL, on loopback or in a test cluster's own network."""

import os
import secrets
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

PASSWORD = "pa55-w0rd/@"
ESCAPED_PASSWORD = "pa55-w0rd%2F%40"


class Postgres:
    def __init__(self, is_durable: bool = False, host: str = "127.0.0.1") -> None:
        self.host = host
        self.folder = Path(tempfile.mkdtemp(prefix="pacer-postgres-"))
        # It refuses to run as root.
        self.user = "postgres" if os.geteuid() == 0 else None
        if self.user:
            shutil.chown(self.folder, self.user)
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self.options = f"-p {self.port} -h {host} -k {self.folder}" + ("" if is_durable else " -F")
        self.is_up = False
        (self.folder / "password").write_text(PASSWORD)
        login = (
            "-U",
            "pacer",
            "--pwfile",
            "password",
            "--auth-host",
            "scram-sha-256",
            "--auth-local",
            "trust",
        )
        self.run("initdb", "-D", "data", "--no-sync", "--encoding", "UTF8", "--locale", "C", *login)
        with (self.folder / "data/pg_hba.conf").open("a") as rules:
            print("host all all samenet scram-sha-256", file=rules)
        self.start()

    def run(self, program: str, *words: str) -> str:
        path = max(Path("/usr/lib/postgresql").glob(f"*/bin/{program}"))
        environment = {"PGHOST": str(self.folder), "PGPORT": str(self.port), "PGUSER": "pacer"}
        return subprocess.check_output(
            [path, *words], cwd=self.folder, user=self.user, env=environment, text=True
        )

    def start(self) -> None:
        if not self.is_up:
            self.run("pg_ctl", "-D", "data", "--wait", "--log", "log", "-o", self.options, "start")
        self.is_up = True

    def stop(self, mode: str = "immediate") -> None:
        if self.is_up:
            self.run("pg_ctl", "-D", "data", "--wait", "--mode", mode, "stop")
        self.is_up = False

    def close(self) -> None:
        self.stop()
        shutil.rmtree(self.folder)

    def new_database(self) -> str:
        """Its URL."""
        name = f"test_{secrets.token_hex(4)}"
        self.run("createdb", name)
        return f"postgresql://pacer:{ESCAPED_PASSWORD}@{self.host}:{self.port}/{name}"

    def sql(self, url: str, statement: str) -> str:
        database = url.rpartition("/")[2]
        return self.run(
            "psql", "--no-psqlrc", "--no-align", "--tuples-only", "-d", database, "-c", statement
        ).strip()
