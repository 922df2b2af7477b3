#!/usr/bin/env python3
"""Steers TPC-H's 22 queries, as one job on CPU-capped local workers, and scores the forecasts.

The job is learned from one run. Each scene starts from that run alone, and its answers must equal those
of plain Spark. What FOLDER already holds is not made again: the data, plain answers and the learned run.
"""

import argparse
import json
import os
import shutil
import sqlite3
import subprocess
import time
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tables import PACER

ROOT = Path(__file__).resolve().parent.parent
SPARK = ROOT / "build/tools/spark"
JOB = ROOT / "bench/tpch_job.py"
DUCKDB = "duckdb==1.2.2"  # Its wheel has the generator built in, so nothing is fetched later.
NODE_CPU, LEARNED_NODES, MAX_NODES = 0.4, 2, 4
SLACK = 1.2  # The deadline, over the learned run's time.
SLOW_FROM = 1 / 3  # Of the learned run's time.
MARKS = (0.25, 0.5, 0.75)


@dataclass(frozen=True)
class Scene:
    input: float = 1  # Over the learned run's, as is the next.
    cpu: float = 1


SCENES = {"calm": Scene(), "input": Scene(input=1.5), "slowdown": Scene(cpu=0.6)}


def data_at(folder: Path, scale: float) -> Path:
    data = folder / f"data-{scale:g}"
    if not (data / "queries.json").exists():
        venv = subprocess.check_output([ROOT / "scripts/venv.sh", "tpch", DUCKDB], text=True).strip()
        subprocess.run([f"{venv}/bin/python", ROOT / "bench/tpch_data.py", str(scale), data], check=True)
    return data


def check_answers(answers: Path, data: Path) -> None:
    plain = data / "plain.json"
    if not plain.exists():
        words = [SPARK / "bin/spark-submit", "--master=local[*]", JOB, data, plain]
        with (data / "plain.log").open("w") as log:
            subprocess.run(list(map(str, words)), stdout=log, stderr=log, check=True)
    found = json.loads(answers.read_text())
    if wrong := [query for query, rows in json.loads(plain.read_text()).items() if found[query] != rows]:
        raise SystemExit(f"{answers} and {plain} differ in the queries {', '.join(wrong)}")


def lower_caps(home: Path, cores: float) -> int:
    """Rewrites the quotas of the cgroups that pacer made for its workers, and counts them."""
    quota_us = round(cores * 100_000)
    lowered = 0
    for note in home.glob("machines/*/cgroup"):
        with suppress(OSError):  # The worker has just gone.
            group = Path(note.read_text())
            for file in (group / "cpu.max", group / "cpu.cfs_quota_us"):
                if file.exists():
                    file.write_text(str(quota_us))
                    lowered += 1
    return lowered


def run(home: Path, data: Path, *options: object, cpu: float = 1, slow_from_s: float = 0) -> Any:
    answers = home / "answers.json"
    words = [PACER, "run", "--json", "--best-effort", "--on", "local", "--job", "tpch", *options]
    words += ["--node-cpu", NODE_CPU, "--max-nodes", MAX_NODES, "--input-path", data / "tables"]
    words += ["--", "spark-submit", "--conf", f"spark.eventLog.dir={home / 'events'}", JOB, data, answers]
    (home / "events").mkdir()
    environment = os.environ | {"PACER_HOME": str(home)}
    slow_from, lowered = time.monotonic() + slow_from_s, 0
    with (
        (home / "run.json").open("w") as out,
        (home / "run.log").open("w") as log,
        subprocess.Popen(list(map(str, words)), stdout=out, stderr=log, env=environment) as pacer,
    ):
        # Again and again, since workers that join later are as slow.
        while pacer.poll() is None:
            if cpu < 1 and time.monotonic() > slow_from:
                lowered += lower_caps(home, cpu * NODE_CPU)
            time.sleep(0.25)
    if pacer.returncode != 0:
        raise SystemExit(f"the run failed; see {home / 'run.log'}")
    if cpu < 1 and not lowered:
        raise SystemExit("no worker was slowed: that takes the right to make cgroups, as root has")
    check_answers(answers, data)
    return json.loads((home / "run.json").read_text())


def learned_in(folder: Path, data: Path) -> Path:
    learned, scratch = folder / f"learned-{data.name}", folder / "learning"
    if not learned.exists():
        shutil.rmtree(scratch, ignore_errors=True)
        scratch.mkdir()
        run(scratch, data, "--deadline", "30m", "--policy", "fixed", "--nodes", LEARNED_NODES)
        scratch.rename(learned)
    return learned


def forecasts_of(home: Path, run_id: str) -> list[tuple[float, float, float]]:
    """When each was shown, its finish and its bound, from the run's start."""
    with closing(sqlite3.connect(home / "pacer.db")) as store:
        rows = store.execute("SELECT at_s, numbers FROM samples WHERE run = ? ORDER BY at_s", [run_id])
        samples = [(at_s, json.loads(numbers)) for at_s, numbers in rows]
    return [(at_s, seen["finish_s"], seen["upper_s"]) for at_s, seen in samples if "finish_s" in seen]


def forecast_cells(forecasts: list[tuple[float, float, float]], took_s: float) -> list[str]:
    if not forecasts:
        return [""] * (len(MARKS) + 1)
    cells = []
    for mark in MARKS:
        finishes_s = [finish_s for at_s, finish_s, _ in forecasts if at_s <= mark * took_s]
        cells.append(f"{finishes_s[-1] / took_s - 1:+.1%}" if finishes_s else "none")
    held = [upper_s >= took_s for at_s, _, upper_s in forecasts if at_s < took_s]
    return [*cells, f"{sum(held)} of {len(held)}"]


def print_row(name: str, deadline: str, report: Any, forecasts: list[tuple[float, float, float]]) -> None:
    took_s = report["elapsed_s"]
    verdict = "" if not deadline else ", on time" if report["met_deadline"] else ", late"
    sizes = " > ".join(str(decision["nodes"]) for decision in report["decisions"])
    cells = [name, deadline, f"{took_s:.0f} s{verdict}", *forecast_cells(forecasts, took_s), sizes]
    print(f"| {' | '.join(cells)} | {3600 * report['cost']:.0f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folder", type=Path, default=ROOT / "build/tpch")
    parser.add_argument("--scale", type=float, default=0.05, help="TPC-H's scale factor in the learned run")
    parser.add_argument("--scenes", nargs="*", choices=SCENES, default=["input", "slowdown"])
    parser.add_argument("--policy", default="forecast", help="how the scenes are steered")
    arguments = parser.parse_args()
    folder = arguments.folder.resolve()

    subprocess.run([ROOT / "scripts/spark.sh"], check=True)
    os.environ.update(SPARK_HOME=str(SPARK), JDK_JAVA_OPTIONS="-XX:+UseSerialGC -XX:TieredStopAtLevel=1")
    learned = learned_in(folder, data_at(folder, arguments.scale))
    first = json.loads((learned / "run.json").read_text())
    deadline_s = round(SLACK * first["elapsed_s"])

    print("| scene | deadline | took | error at 1/4 | at 1/2 | at 3/4 | bounds that held | nodes | cost |")
    print("|---" * 9 + "|")
    print_row("learned", "", first, [])
    for name in arguments.scenes:
        scene, home = SCENES[name], folder / f"{name}-{arguments.policy}"
        data = data_at(folder, scene.input * arguments.scale)
        shutil.rmtree(home, ignore_errors=True)
        shutil.copytree(learned, home, ignore=shutil.ignore_patterns("events", "answers.json"))
        options = ["--deadline", deadline_s, "--policy", arguments.policy]
        report = run(home, data, *options, cpu=scene.cpu, slow_from_s=SLOW_FROM * first["elapsed_s"])
        print_row(name, f"{deadline_s} s", report, forecasts_of(home, report["run_id"]))


if __name__ == "__main__":
    main()
