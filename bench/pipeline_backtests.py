#!/usr/bin/env python3
"""Backtests chains and diamonds of the jobs in a store.

Usage: PACER_HOME=... pipeline_backtests.py [BACKTEST OPTION...]
Each job leads one chain of three and one diamond of four, with the jobs that follow it by name.
"""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from statistics import mean
from typing import Any

PACER = os.environ.get("PACER", str(Path(__file__).resolve().parent.parent / "build/pacer"))
Graph = dict[str, list[str]]


def pacer(command: str, *words: str) -> Any:
    done = subprocess.run([PACER, command, "--json", *words], check=True, stdout=subprocess.PIPE)
    return json.loads(done.stdout)


def pipelines(jobs: list[str]) -> Iterator[tuple[str, Graph]]:
    for first in range(len(jobs)):
        a, b, c, d = (jobs[(first + later) % len(jobs)] for later in range(4))
        yield "chain", {a: [], b: [a], c: [b]}
        yield "diamond", {a: [], b: [a], c: [a], d: [b, c]}


def scores_of(graph: Graph, options: list[str]) -> dict[str, tuple[float, float]]:
    """The share on time, and the cost over that of dividing once."""
    with tempfile.NamedTemporaryFile("w", suffix=".toml") as file:
        for job, after in graph.items():
            print(f"[[jobs]]\nname = {json.dumps(job)}\nafter = {json.dumps(after)}", file=file, flush=True)
        rows = {
            row["policy"]: row for row in pacer("backtest", "--workload", file.name, *options)["policies"]
        }
    once = rows["proportional"]["mean_cost"]
    return {policy: (row["met_share"], row["mean_cost"] / once) for policy, row in rows.items()}


def main() -> None:
    jobs = sorted(job["name"] for job in pacer("jobs")["jobs"])
    if len(jobs) < 4:
        sys.exit("the store needs four jobs or more")
    results = []
    for shape, graph in pipelines(jobs):
        scores = scores_of(graph, sys.argv[1:])
        results.append(scores)
        cells = (f"{policy} {met:.1%} {cost:.2f}" for policy, (met, cost) in scores.items())
        print(f"{shape:8}{next(iter(graph)):20}", ", ".join(cells), flush=True)
    for policy in results[0]:
        met, cost = (mean(scores[policy][column] for scores in results) for column in (0, 1))
        print(f"{policy:14}{met:6.1%} on time at {cost:.3f} of the cost of dividing once")


if __name__ == "__main__":
    main()
