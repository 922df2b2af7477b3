#!/usr/bin/env python3
"""Sets real Spark jobs up badly, applies the advice of `savings` as printed, and runs them again.

Usage: advice.py FOLDER [SCENE...]. Runs that FOLDER already holds are not made again.
"""

import hashlib
import json
import os
import shlex
import subprocess
import sys
from contextlib import closing
from pathlib import Path
from typing import Any

from tables import PACER

ROOT = Path(__file__).resolve().parent.parent
os.environ.setdefault("SPARK_HOME", str(ROOT / "build/tools/spark"))
sys.path.insert(0, str(ROOT / "tests"))
from support.standalone import SPARK, Standalone  # noqa: E402

USUAL = {
    "spark.cores.max": "2",
    "spark.executor.cores": "2",
    "spark.executor.memory": "1g",
    "spark.executor.metrics.pollingInterval": "1s",
    "spark.ui.enabled": "false",
}
TWO_EXECUTORS = {"spark.executor.cores": "1"}
NOT_ADAPTIVE = {"spark.sql.adaptive.enabled": "false"}
SCENES = {
    "set up well": ("report", TWO_EXECUTORS),
    "too many executors": ("report_of_csv", TWO_EXECUTORS | {"spark.cores.max": "6"}),
    "too much memory": ("report", TWO_EXECUTORS | {"spark.executor.memory": "8g"}),
    "too little memory, cache": (
        "iterate",
        {"spark.executor.memory": "800m", "spark.sql.files.maxPartitionBytes": "8m"},
    ),
    "too little memory, sort": (
        "rank",
        {"spark.executor.memory": "512m", "spark.sql.shuffle.partitions": "2"},
    ),
    "too few partitions": ("enrich", {"spark.sql.shuffle.partitions": "1"}),
    "too many partitions": ("enrich", NOT_ADAPTIVE | {"spark.sql.shuffle.partitions": "4000"}),
    "skew": ("enrich_by_referrer", NOT_ADAPTIVE | {"spark.sql.shuffle.partitions": "16"}),
}


def log_of(kind: str, settings: dict[str, str], flags: list[str]) -> Path:
    """Runs the job with those settings in a properties file, and the flags after it."""
    run = folder / hashlib.sha256(repr((kind, settings, flags)).encode()).hexdigest()[:12]
    if not (run / "done").exists():
        (run / "events").mkdir(parents=True)
        logging = {"spark.eventLog.enabled": "true", "spark.eventLog.dir": (run / "events").as_uri()}
        (run / "job.conf").write_text("".join(f"{k} {v}\n" for k, v in (USUAL | settings | logging).items()))
        words = [SPARK / "bin/spark-submit", "--master", cluster.url, "--properties-file", run / "job.conf"]
        words += [*flags, ROOT / "bench/advice_job.py", kind, folder / "data", run / "output"]
        with (run / "said").open("w") as said:
            environment = os.environ | {"SPARK_LOCAL_IP": "127.0.0.1"}
            subprocess.run(list(map(str, words)), stdout=said, stderr=said, env=environment, check=True)
        (run / "done").touch()
    return run / "events"


def appraised(log: Path) -> Any:
    return json.loads(subprocess.check_output([PACER, "savings", "--json", "--from", log]))["jobs"][0]


def row_of(scene: str) -> list[str]:
    kind, settings = SCENES[scene]
    before = appraised(log_of(kind, settings, []))
    if not before["settings"]:
        return [scene, "none", "", "", ""]
    after = appraised(log_of(kind, settings, shlex.split(before["paste"]["text"])))
    cells = [scene, ", ".join(f"`{key}={value}`" for key, value in before["settings"].items())]
    cells.append(f"{before['time_now_s']:.0f} s, {before['time_s']:.0f} s, {after['time_now_s']:.0f} s")
    for unit in ("core_hours", "gib_hours"):
        claimed, measured = before[f"saving_{unit}"] / before[unit], 1 - after[unit] / before[unit]
        cells.append(f"{claimed:.0%}, {measured:.0%}")
    return cells


folder = Path(sys.argv[1]).resolve()
folder.mkdir(parents=True, exist_ok=True)
with closing(Standalone(folder, cores=8, environment={"JDK_JAVA_OPTIONS": ""})) as cluster:
    log_of("data", {}, [])
    scenes = sys.argv[2:] or list(SCENES)
    for name in scenes:
        log_of(*SCENES[name], [])
    print(
        "| set-up | advice | time: before, claimed, measured | core-hours saved: claimed, measured ", end=""
    )
    print("| GiB-hours saved: claimed, measured |\n" + "|---" * 5 + "|")
    for name in scenes:
        print("| " + " | ".join(row_of(name)) + " |", flush=True)
