"""The Spark SQL jobs of advice.py. Arguments: KIND DATA OUTPUT"""

import sys

from pyspark import StorageLevel
from pyspark.sql import Column, SparkSession
from pyspark.sql import functions as f

ORDERS, CUSTOMERS = 4_000_000, 200_000

kind, data, output = sys.argv[1:]
spark = SparkSession.builder.appName(kind).getOrCreate()


def scored(text: Column, rounds: int) -> Column:
    """Stands for a job's own logic, which costs the same for every row."""
    for _ in range(rounds):
        text = f.sha2(text, 256)
    return text


def make_data() -> None:
    orders = spark.range(0, ORDERS, 1, 16).select(
        "id",
        (f.col("id") % CUSTOMERS).alias("customer"),
        f.when(f.col("id") % 10 < 9, 0).otherwise(f.col("id") % CUSTOMERS).alias("referrer"),
        f.md5(f.col("id").cast("string")).alias("note"),
    )
    orders.write.parquet(f"{data}/orders")
    orders.coalesce(2).write.csv(f"{data}/export", header=True, compression="gzip")
    customers = spark.range(0, CUSTOMERS, 1, 2).select("id", f.md5(f.col("id").cast("string")).alias("name"))
    customers.write.parquet(f"{data}/customers")


def report(from_csv: bool) -> None:
    orders = (
        spark.read.csv(f"{data}/export", header=True) if from_csv else spark.read.parquet(f"{data}/orders")
    )
    groups = orders.groupBy(f.substring(scored(f.col("note"), 12), 1, 3).alias("bucket"))
    groups.agg(f.count("*").alias("orders")).write.parquet(output)


def enrich(key: str) -> None:
    orders, customers = spark.read.parquet(f"{data}/orders"), spark.read.parquet(f"{data}/customers")
    joined = orders.join(customers.hint("merge"), orders[key] == customers["id"])
    joined.select(f.substring(scored(f.concat("note", "name"), 32), 1, 4).alias("tag")).write.parquet(output)


def iterate() -> None:
    features = spark.read.parquet(f"{data}/orders").select(scored(f.col("note"), 4).alias("feature"))
    features = features.withColumn("mirror", f.reverse("feature")).persist(StorageLevel.MEMORY_ONLY)
    counts = [(features.where(f.col("feature").startswith(digit)).count(),) for digit in "0123456789"]
    spark.range(len(counts)).write.parquet(output)


def rank() -> None:
    orders = spark.read.parquet(f"{data}/orders").withColumn(
        "copy", f.explode(f.sequence(f.lit(1), f.lit(3)))
    )
    wide = orders.select(f.concat(f.md5(f.concat("note", "copy")), f.repeat("note", 4)).alias("line"))
    wide.orderBy("line").select(f.length("line").alias("length")).write.parquet(output)


JOBS = {
    "data": make_data,
    "report": lambda: report(from_csv=False),
    "report_of_csv": lambda: report(from_csv=True),
    "enrich": lambda: enrich("customer"),
    "enrich_by_referrer": lambda: enrich("referrer"),
    "iterate": iterate,
    "rank": rank,
}
JOBS[kind]()
spark.stop()
