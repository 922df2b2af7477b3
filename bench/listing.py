#!/usr/bin/env python3
"""Times the lists of jobs and runs in PostgreSQL, with 10,000 and with 100,000 runs stored."""

import os
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path
from statistics import median

from many_drivers import TOKEN, get
from serving import fill, served
from tables import pacer

sys.path.append(str(Path(__file__).resolve().parent.parent / "tests"))
from support.postgres import Postgres  # noqa: E402

JOBS, REPEATS = 200, 21
OWN_RUNS = """
    INSERT INTO pacer.runs (id, job, target, policy, instance_type, started_at, deadline_s, state,
                            elapsed_s, cost, service_time_s, mission, ui)
    SELECT lpad(to_hex(n), 12, '0'), 'job-' || mod(n, {jobs}), 'attached', 'forecast', '',
           extract(epoch FROM now()) - 432 * n, 900, 'succeeded', 800, 1, 0, '', ''
    FROM generate_series(1, {runs}) AS n;
    ANALYZE"""


def seconds_of(action: Callable[[], object]) -> float:
    times = []
    for _ in range(REPEATS):
        start = time.monotonic()
        action()
        times.append(time.monotonic() - start)
    return median(times)


def times_with(runs: int, postgres: Postgres) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder:
        store = postgres.new_database()
        os.environ.update(PACER_HOME=folder, PACER_STORE=store, PACER_TOKEN=TOKEN)
        fill(Path(folder), JOBS, runs)
        postgres.sql(store, OWN_RUNS.format(jobs=JOBS, runs=runs))
        times = {f"pacer {command}": seconds_of(partial(pacer, command)) for command in ("jobs", "runs")}
        with served() as url:
            paths = ("/api/v1/jobs", "/api/v1/runs", "/api/v1/holds", "/metrics")
            return times | {path: seconds_of(partial(get, url, path)) for path in paths}


def main() -> None:
    with closing(Postgres()) as postgres:
        few, many = times_with(10_000, postgres), times_with(100_000, postgres)
    for name, seconds in many.items():
        print(f"{name} with 100,000 runs: {1000 * seconds:.1f} ms, {seconds / few[name]:.2f} times 10,000")


if __name__ == "__main__":
    main()
