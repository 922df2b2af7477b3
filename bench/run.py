#!/usr/bin/env python3
"""Runs the benchmarks. Each figure is set against a baseline that is measured in the same run."""

import heapq
import os
import random
import re
import subprocess
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SPARK = ROOT / "build/tools/spark"


def call(*words: object, **environment: str) -> str:
    done = subprocess.run(
        list(map(str, words)), env=os.environ | environment, capture_output=True, text=True, check=False
    )
    if done.returncode != 0:
        raise SystemExit(done.stderr)
    return done.stdout.strip()


def bench(*words: object) -> None:
    print(call(ROOT / "build/pacer_bench", *words), flush=True)


def record_log(scratch: Path) -> list[str]:
    events = scratch / "events"
    events.mkdir()
    settings = ["enabled=true", f"dir={events.as_uri()}", "compress=false", "rolling.enabled=false"]
    options = [word for setting in settings for word in ("--conf", f"spark.eventLog.{setting}")]
    job = [ROOT / "examples/hash_words.py", 2]
    call(
        SPARK / "bin/spark-submit",
        "--master",
        "local[2]",
        *options,
        *job,
        SPARK_HOME=str(SPARK),
        SPARK_LOCAL_IP="127.0.0.1",
    )
    return next(events.glob("local-*")).read_text().splitlines(keepends=True)


def grown(lines: list[str], megabytes: int, path: Path) -> Path:
    """The log with its first task's real start and end events repeated under new ids."""
    start, end = (
        next(line for line in lines if f'"SparkListenerTask{kind}"' in line) for kind in ("Start", "End")
    )
    pair = re.sub(r'("Task ID"|"Index"|"Partition ID"):\d+', r"\1:@@", start + end)
    at = lines.index(end)
    with path.open("w") as file:
        file.writelines(lines[:at])
        file.writelines(pair.replace("@@", str(100 + task)) for task in range(megabytes * 10**6 // len(pair)))
        file.writelines(lines[at:])
    return path


def import_times(lines: list[str], count: int, scratch: Path) -> tuple[float, float]:
    """The seconds that it takes to import that many small logs, and then to list the jobs."""
    folder = scratch / f"{count} logs"
    folder.mkdir()
    text = "".join(line for line in lines if "EnvironmentUpdate" not in line)
    for number in range(count):
        (folder / f"app-{number}").write_text(text.replace('"App ID":"', f'"App ID":"{number}-'))
    times = [time.monotonic()]
    for words in (["import", folder], ["jobs"]):
        call(ROOT / "build/pacer", *words, PACER_HOME=str(scratch / f"{count} store"))
        times.append(time.monotonic())
    return times[1] - times[0], times[2] - times[1]


def heapq_tasks_per_second() -> float:
    tasks = [random.uniform(1, 10) for _ in range(1_000_000)]
    free_at = [0.0] * 256
    start = time.process_time()
    for task in tasks:
        heapq.heapreplace(free_at, free_at[0] + task)
    return len(tasks) / (time.process_time() - start)


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        lines = record_log(scratch)
        log = grown(lines, 200, scratch / "large")
        reader = [
            "java",
            "-Xmx2g",
            "-XX:+UseSerialGC",
            "-cp",
            SPARK / "jars/*",
            ROOT / "bench/SparkReader.java",
        ]
        bench("reading", log, call(*reader, log).split()[-1])
        (few_s, _), (many_s, jobs_s) = (import_times(lines, count, scratch) for count in (1000, 10_000))
        print(f"importing 10,000 logs: {many_s:.1f} s, {many_s / few_s:.1f} times 1,000; jobs {jobs_s:.2f} s")
        home = str(scratch / "trained")
        call(ROOT / "build/pacer", "import", scratch / "events", "--job", "words", PACER_HOME=home)
        call(ROOT / "build/pacer", "train", "--job", "words", PACER_HOME=home)
        bench("network", home, "words")
    bench("simulating", max(heapq_tasks_per_second() for _ in range(3)))
    for benchmark in ("fitting", "planning", "big_jobs", "ranking", "pipelines", "steering", "fluid"):
        bench(benchmark)
    print(call(ROOT / "bench/serving.py"))
    print(call(ROOT / "bench/plugin_cost.py"))
    print(call(ROOT / "bench/many_drivers.py"))
    print(call(ROOT / "bench/listing.py"))
    print(call(ROOT / "bench/failover.py"))


if __name__ == "__main__":
    main()
