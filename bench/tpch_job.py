"""TPC-H's 22 queries as one job, for tpch.py. Arguments: FOLDER (of tpch_data.py) ANSWERS.json"""

import json
import sys
from pathlib import Path

from pyspark.sql import SparkSession

# The data is small, so Spark's sizes shrink with it: scans have many tasks, shuffles are coalesced to
# various counts, and joins lie on both sides of the broadcast threshold.
SETTINGS = {
    "spark.sql.adaptive.enabled": "true",
    "spark.sql.adaptive.advisoryPartitionSizeInBytes": "512k",
    "spark.sql.adaptive.coalescePartitions.parallelismFirst": "false",
    "spark.sql.autoBroadcastJoinThreshold": "512k",
    "spark.sql.files.maxPartitionBytes": "4m",
    "spark.sql.shuffle.partitions": "16",
}

folder, answers_file = Path(sys.argv[1]), Path(sys.argv[2])
spark = SparkSession.builder.appName("tpch").config(map=SETTINGS).getOrCreate()
for table in sorted((folder / "tables").iterdir()):
    spark.read.parquet(str(table)).createOrReplaceTempView(table.name)
answers = {}
for number, query in json.loads((folder / "queries.json").read_text()).items():
    # Sorted, since rows that tie in a query's order may come either way round.
    answers[number] = sorted([str(value) for value in row] for row in spark.sql(query).collect())
spark.stop()
answers_file.write_text(json.dumps(answers))
