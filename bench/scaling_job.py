"""Jobs as people write them, for record_scaling.py. Usage: scaling_job.py data|sql|python|cache FOLDER"""

import hashlib
import os
import sys
from collections.abc import Iterable, Iterator

from pyspark import StorageLevel
from pyspark.sql import SparkSession, functions

SALES, CUSTOMERS, FILES = 4_000_000, 50_000, 24
CACHED_BLOCKS, BLOCK_MB, PASSES = 24, 12, 4


def write_data(spark: SparkSession, folder: str) -> None:
    columns = ["id", f"pmod(hash(id), {CUSTOMERS}) AS customer", "pmod(hash(id, 1), 1000) AS amount"]
    spark.range(0, SALES, 1, FILES).selectExpr(*columns).write.parquet(f"{folder}/sales")
    customers = spark.range(0, CUSTOMERS, 1, 1).selectExpr("id AS customer", "id % 50 AS region")
    customers.write.parquet(f"{folder}/customers")


def sql(spark: SparkSession, folder: str) -> None:
    """A scan, a join and two aggregations, under adaptive execution."""
    sales = spark.read.parquet(f"{folder}/sales")
    signed = sales.selectExpr("customer", "amount", "sha2(repeat(cast(id AS string), 20), 512) AS signature")
    spent = signed.groupBy("customer", functions.substring("signature", 1, 1).alias("bucket")).sum("amount")
    spent.join(spark.read.parquet(f"{folder}/customers"), "customer").groupBy("region").count().collect()


def stretched(text: str, rounds: int) -> bytes:
    return hashlib.pbkdf2_hmac("sha256", text.encode(), b"salt", rounds)


def python(spark: SparkSession, folder: str) -> None:
    """Most of its time is in a Python UDF."""
    token = functions.udf(lambda number: stretched(str(number), 600)[0], "int", useArrow=False)
    sample = spark.read.parquet(f"{folder}/sales").where("id % 40 = 0").repartition(FILES)
    sample.groupBy(token("id")).sum("amount").collect()


def cache(spark: SparkSession, _folder: str) -> None:
    """Passes over blocks that are dear to build, and that three executors of 512 MB can just hold."""

    def build(numbers: Iterable[int]) -> Iterator[bytes]:
        for number in numbers:
            stretched(str(number), 1_000_000)
            yield from (os.urandom(2**18) for _ in range(4 * BLOCK_MB))

    blocks = spark.sparkContext.parallelize(range(CACHED_BLOCKS), CACHED_BLOCKS).mapPartitions(build)
    blocks.persist(StorageLevel.MEMORY_ONLY)
    for _ in range(PASSES):
        blocks.map(len).sum()


if __name__ == "__main__":
    kind, place = sys.argv[1:]
    session = SparkSession.builder.appName(kind).getOrCreate()
    {"data": write_data, "sql": sql, "python": python, "cache": cache}[kind](session, place)
    session.stop()
