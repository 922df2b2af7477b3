#!/usr/bin/env python3
"""Has two servers steer many simulated drivers, and kills them and their PostgreSQL at seeded moments."""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from tables import PACER, pacer

sys.path.append(str(Path(__file__).resolve().parent.parent / "tests"))
from support.balanced import BalancedDriver  # noqa: E402
from support.driver import Job, Json  # noqa: E402
from support.postgres import Postgres  # noqa: E402

TOKEN = "bench"
RAMP_S = 20
BETWEEN_FAULTS_S = (12, 20)
DATABASE_DOWN_S = (0, 4)
SETTLING_S = 60


@dataclass
class TimedDriver(BalancedDriver):
    longest_silence_s: float = 0

    def _take_in(self, answer: Json) -> None:
        self.longest_silence_s = max(self.longest_silence_s, time.monotonic() - self._answered_at)
        super()._take_in(answer)


class Servers:
    """Each start is on a new computer, so that no lock file tells of a death."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.by_port: dict[int, subprocess.Popen[str]] = {}

    def ports(self) -> list[int]:
        return list(self.by_port)

    def start_one(self) -> None:
        home = tempfile.mkdtemp(dir=self.folder)
        with (self.folder / "log").open("a") as log:
            server = subprocess.Popen(
                [PACER, "serve", "--port", "0", "--json"],
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
                env=os.environ | {"PACER_HOME": home},
            )
        assert server.stdout
        self.by_port[json.loads("".join(server.stdout.readline() for _ in range(4)))["port"]] = server

    def kill(self, port: int) -> None:
        self.by_port[port].kill()
        self.by_port.pop(port).communicate()

    def close(self) -> None:
        for port in self.ports():
            self.kill(port)


def job_of(name: str) -> tuple[Job, float]:
    """With a deadline that four executors meet with a quarter to spare."""
    dice = random.Random(name)
    tasks = dice.uniform(150, 450)
    stages = [[dice.lognormvariate(1, 0.2) for _ in range(round(share * tasks))] for share in (0.8, 0.2)]
    return Job(stages, name, cores=4, arrival_s=3), 25 + 1.25 * sum(map(sum, stages)) / 16


class Trial:
    def __init__(self, postgres: Postgres, servers: Servers) -> None:
        self.postgres, self.servers = postgres, servers
        self.drivers: list[TimedDriver] = []
        self.goes_on = True

    def keep_one_running(self, lane: int) -> None:
        time.sleep(random.Random(lane).uniform(0, RAMP_S))
        turn = 0
        while self.goes_on:
            turn += 1
            job, deadline_s = job_of(f"job-{lane}-{turn}")
            settings = {"deadline": str(round(deadline_s)), "max_executors": 12}
            driver = TimedDriver(job, "http://balancer", TOKEN, settings, ports=self.servers.ports)
            self.drivers.append(driver)
            driver.run()

    def do_harm(self, faults: int, dice: random.Random) -> Counter[str]:
        done: Counter[str] = Counter()
        time.sleep(RAMP_S)
        for _ in range(faults):
            time.sleep(dice.uniform(*BETWEEN_FAULTS_S))
            victim = dice.randrange(3)
            done["database" if victim == 2 else "server"] += 1
            if victim == 2:
                self.postgres.stop()
                time.sleep(dice.uniform(*DATABASE_DOWN_S))
                self.postgres.start()
            else:
                self.servers.kill(self.servers.ports()[victim])
                self.servers.start_one()
        return done


def settled_runs(limit: int) -> list[Json]:
    until = time.monotonic() + SETTLING_S
    while True:
        runs: list[Json] = pacer("runs", "--limit", limit)["runs"]
        if time.monotonic() > until or not any(run["state"] in ("running", "crashed") for run in runs):
            return runs
        time.sleep(2)


def judge(drivers: list[TimedDriver]) -> bool:
    steered = [driver for driver in drivers if driver.run_id]
    runs = {run["run_id"]: run for run in settled_runs(2 * len(drivers))}
    learned = {job["name"]: job["learned_from"] for job in pacer("jobs")["jobs"]}
    records = Counter(run["job"] for run in runs.values())
    faults = {
        "harmed": [
            each
            for each in drivers
            if not each.application or each.application.tasks_done != sum(map(len, each.job.stages))
        ],
        "let go": [each for each in steered if "no more reports" in " ".join(each.warnings())],
        "lost": [
            each
            for each in steered
            if runs.get(str(each.run_id), {}).get("state") != "succeeded" or not learned.get(each.job.name)
        ],
        "doubled": [
            each for each in steered if max(records[each.job.name], learned.get(each.job.name, 0)) > 1
        ],
        "steered by two": [each for each in steered if any(a > b for a, b in pairwise(each.terms()))],
    }
    on_time = sum(runs.get(str(each.run_id), {}).get("met_deadline") is True for each in steered)
    silence_s = max(each.longest_silence_s for each in steered)
    takeovers = sum(len(set(each.terms())) - 1 for each in steered)
    print(
        f"  {len(drivers)} jobs; {len(drivers) - len(steered)} ran unsteered, since their first call failed"
    )
    print(f"  {takeovers} takeovers; no driver was unanswered for over {silence_s:.1f} s")
    print(f"  {on_time} of {len(steered)} met their deadline")
    print("  " + ", ".join(f"{len(found)} {name}" for name, found in faults.items()))
    for name, found in faults.items():
        for each in found[:5]:
            print(f"  {name}: run {each.run_id}: {each.warnings()}")
    return not any(faults.values())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--drivers", type=int, default=200, help="at any time")
    parser.add_argument("--faults", type=int, default=20)
    parser.add_argument("--seed", type=int, default=1)
    given = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as folder,
        closing(Postgres(is_durable=True)) as postgres,
        closing(Servers(Path(folder))) as servers,
    ):
        os.environ.update(PACER_HOME=folder, PACER_STORE=postgres.new_database(), PACER_TOKEN=TOKEN)
        servers.start_one()
        servers.start_one()
        trial = Trial(postgres, servers)
        with ThreadPoolExecutor(given.drivers) as threads:
            lanes = threads.map(trial.keep_one_running, range(given.drivers))
            try:
                done = trial.do_harm(given.faults, random.Random(given.seed))
            finally:
                trial.goes_on = False
            list(lanes)
        print(f"{given.drivers} drivers at once, with these killed: {dict(done)}")
        if not judge(trial.drivers):
            sys.exit((Path(folder) / "log").read_text()[-3000:])


if __name__ == "__main__":
    main()
