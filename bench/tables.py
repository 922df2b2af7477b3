"""What the scripts that score pacer on real runs share."""

import csv
import json
import os
import subprocess
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

Row = dict[str, str]
PACER = os.environ.get("PACER", Path(__file__).resolve().parent.parent / "build/pacer")


def pacer(command: str, *words: object) -> Any:
    """The command's JSON, or None if it exits with an error."""
    done = subprocess.run([PACER, command, "--json", *map(str, words)], capture_output=True, check=False)
    return json.loads(done.stdout) if done.returncode == 0 else None


def read(path: Path) -> list[Row]:
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def write(path: Path, rows: Sequence[Row]) -> Path:
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return path


def logs_by_job(data: Path) -> dict[str, dict[int, list[tuple[Path, float]]]]:
    """Each job's logs and their times, by the number of executors."""
    jobs: dict[str, dict[int, list[tuple[Path, float]]]] = defaultdict(lambda: defaultdict(list))
    for row in read(data / "logs/scaling.csv"):
        log = (data / "logs" / row["path"], float(row["duration_s"]))
        jobs[row["group"]][int(row["executors"])].append(log)
    return jobs
