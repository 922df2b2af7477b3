"""One job, run several times in one JVM, each time with one thing wrong. Arguments: FOLDER TROUBLE..."""

import os
import signal
import sys
import time
from pathlib import Path

from pyspark import SparkConf, SparkContext, TaskContext

folder = Path(sys.argv[1])


def run(trouble):
    rows = folder / f"rows-{trouble}"
    rows.mkdir(exist_ok=True)
    for part in range(16 if trouble == "input" else 8):
        lines = [f"{part}-{row} {'.' * 1000}\n" for row in range(50)]
        (rows / f"part-{part}").write_text("".join(lines))

    def score(pair):
        time.sleep(0.025 if trouble == "slower_tasks" else 0.01)
        task = TaskContext.get()
        is_fatal = trouble == "lost_executors" and (task.partitionId(), task.attemptNumber()) == (5, 0)
        if is_fatal and not (folder / "killed").exists():
            (folder / "killed").touch()
            executor = Path(f"/proc/{os.getppid()}/stat").read_text().split()[3]
            os.kill(int(executor), signal.SIGKILL)
        return pair

    def key_of(line):
        return 0 if trouble == "skew" and line[3] != " " else int(line.split("-")[0]) % 8

    (folder / trouble).mkdir()
    conf = (
        SparkConf()
        .set("spark.eventLog.enabled", "true")
        .set("spark.eventLog.dir", (folder / trouble).as_uri())
    )
    with SparkContext(appName="scores", conf=conf.set("spark.shuffle.compress", "false")) as spark:
        pairs = spark.textFile(str(rows)).map(lambda line: (key_of(line), line))
        pairs.partitionBy(8, lambda key: key).map(score).count()
        if trouble == "driver":
            time.sleep(4)
        if trouble == "new_stage":
            spark.parallelize([4, 4], 2).foreach(time.sleep)


for name in sys.argv[2:]:
    run(name)
