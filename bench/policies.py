#!/usr/bin/env python3
"""Prints the backtest over the jobs of DATA/logs/scaling.csv."""

import argparse
from collections import defaultdict
from pathlib import Path
from statistics import mean
from typing import Any

from tables import logs_by_job, pacer

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("data", type=Path)
parser.add_argument(
    "step", type=int, nargs="?", default=0, help="the history is this many sizes above the middle"
)
parser.add_argument("--weather", default="standard")
parser.add_argument("--seed", default="1")
arguments = parser.parse_args()

scores: dict[str, list[Any]] = defaultdict(list)
for sizes in logs_by_job(arguments.data).values():
    logs = sizes[sorted(sizes)[len(sizes) // 2 + arguments.step]]
    sources = (word for log, _ in logs for word in ("--from", log))
    policies = pacer("backtest", *sources, "--weather", arguments.weather, "--seed", arguments.seed)[
        "policies"
    ]
    for policy in policies:
        scores[policy["policy"]].append(policy | {"cost": policy["mean_cost"] / policies[-1]["mean_cost"]})

print("| policy | deadlines met | on the worst job | cost / hindsight | resizes | bound held |")
print("|---" * 6 + "|")
for name, jobs in scores.items():
    met = [job["met_share"] for job in jobs]
    cost, resizes = (mean(job[field] for job in jobs) for field in ("cost", "mean_resizes"))
    held = [job["bound_held_share"] for job in jobs]
    bound = "" if None in held else f"{mean(held):.1%}"
    print(f"| `{name}` | {mean(met):.1%} | {min(met):.1%} | {cost:.2f} | {resizes:.1f} | {bound} |")
