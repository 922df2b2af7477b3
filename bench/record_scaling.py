#!/usr/bin/env python3
"""Runs scaling_job.py's jobs on CPU-capped local workers at several sizes, in about ten minutes.

Usage: record_scaling.py FOLDER. It leaves logs/scaling.csv there, for `pacer_bench priors`.
"""

import os
import sys
import tempfile
from pathlib import Path

from tables import Row, pacer, write

ROOT = Path(__file__).resolve().parent.parent
SPARK = ROOT / "build/tools/spark"
JOB = ROOT / "bench/scaling_job.py"
NODE_CPU = 0.4
SIZES = {"sql": (1, 2, 4), "python": (1, 2, 4), "cache": (2, 3, 4)}


def run(kind: str, nodes: int, data: Path, events: Path, cpu: float = NODE_CPU) -> Row:
    events.mkdir(parents=True)
    words = ["--deadline", "30m", "--best-effort", "--policy", "fixed", "--nodes", nodes]
    words += ["--node-cpu", cpu, "--", "spark-submit", "--executor-memory", "512m"]
    if pacer("run", *words, "--conf", f"spark.eventLog.dir={events}", JOB, kind, data) is None:
        raise SystemExit(f"{kind} failed on {nodes} workers")
    [log] = pacer("inspect", events)["runs"]
    print(f"{kind} on {nodes}: {log['duration_s']:.0f} s", flush=True)
    return {"group": kind, "path": events.name, "executors": str(nodes), "duration_s": log["duration_s"]}


def main() -> None:
    logs = Path(sys.argv[1]).resolve() / "logs"
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        os.environ.update(PACER_HOME=name, SPARK_HOME=str(SPARK), JDK_JAVA_OPTIONS="-XX:+UseSerialGC")
        run("data", 1, scratch, scratch / "events", cpu=2)
        rows = [run(kind, n, scratch, logs / f"{kind}-{n}") for kind, sizes in SIZES.items() for n in sizes]
    write(logs / "scaling.csv", rows)


if __name__ == "__main__":
    main()
