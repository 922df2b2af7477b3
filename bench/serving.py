#!/usr/bin/env python3
"""Has 50 clients list and plan through the API, with 1,000 and with 10,000 runs stored."""

import json
import os
import random
import subprocess
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

from tables import PACER, pacer, write

CLIENTS, ROUNDS, PLANNED_JOBS = 50, 4, 10


def fill(folder: Path, jobs: int, runs: int) -> None:
    dice = random.Random(1)
    sizes = [(job, dice.choice([2, 4, 6, 8, 12, 16])) for job in range(jobs) for _ in range(runs // jobs)]
    rows = [
        {
            "job": f"job-{job}",
            "instance_type": "m5.xlarge",
            "nodes": str(nodes),
            "input_mb": "1000",
            "runtime_s": str((60 + 4000 / nodes) * dice.uniform(0.95, 1.05)),
        }
        for job, nodes in sizes
    ]
    assert pacer("import", write(folder / "runs.csv", rows))["imported"] == runs


def client(port: int, tokens: list[str], number: int) -> None:
    connection = HTTPConnection("127.0.0.1", port, timeout=600)
    for turn in range(ROUNDS):
        plan = f"/jobs/job-{(number + turn) % PLANNED_JOBS}/plan?deadline={900 + 7 * number + turn}"
        for path in ("/jobs", "/runs", plan):
            connection.request(
                "GET", f"/api/v1{path}", headers={"Authorization": f"Bearer {tokens[number % len(tokens)]}"}
            )
            reply = connection.getresponse()
            assert (reply.status, bool(reply.read())) == (200, True), path


@contextmanager
def served() -> Iterator[str]:
    """The address of a `pacer serve`, which ends with the block."""
    with subprocess.Popen(
        [PACER, "serve", "--port", "0", "--json"], stdout=subprocess.PIPE, text=True
    ) as server:
        assert server.stdout
        try:
            yield json.loads("".join(server.stdout.readline() for _ in range(4)))["url"]
        finally:
            server.terminate()


def seconds_with(jobs: int, runs: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(PACER_HOME=folder, PACER_TOKEN="bench")
        fill(Path(folder), jobs, runs)
        # The server lets only 32 plans of one caller wait.
        tokens = [
            subprocess.check_output(
                [PACER, "tokens", name, "--role", "view"], text=True, stderr=subprocess.DEVNULL
            ).strip()
            for name in ("one", "two")
        ]
        with served() as url:
            port = urlsplit(url).port
            assert port
            start = time.monotonic()
            with ThreadPoolExecutor(CLIENTS) as pool:
                list(pool.map(client, [port] * CLIENTS, [tokens] * CLIENTS, range(CLIENTS)))
            return time.monotonic() - start


def main() -> None:
    few_s = seconds_with(10, 1000)
    print(f"serving {3 * CLIENTS * ROUNDS} requests with 1,000 runs of 10 jobs: {few_s:.1f} s, all answered")
    for jobs in (100, 10):
        print(f"with 10,000 runs of {jobs} jobs: {seconds_with(jobs, 10_000) / few_s:.2f} times as long")


if __name__ == "__main__":
    main()
