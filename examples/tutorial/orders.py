"""A nightly job of uneven shape: a wide stage that asks a slow service, then a narrow one that reports.

The service is imitated by waiting, so that six executors fit on any laptop.
"""

import time
from collections.abc import Iterable, Iterator

from pyspark.sql import SparkSession

Order = tuple[str, int]


def priced(numbers: Iterable[int]) -> Iterator[Order]:
    time.sleep(1)
    for number in numbers:
        yield f"shop {number % 7}", number % 100


def send(totals: Iterable[Order]) -> None:
    time.sleep(30)
    list(totals)


with SparkSession.builder.appName("orders").getOrCreate() as spark:
    orders = spark.sparkContext.parallelize(range(60_000), 96).mapPartitions(priced)
    totals = orders.reduceByKey(lambda one, other: one + other, 1).collect()
    spark.sparkContext.parallelize(totals, 1).foreachPartition(send)
    print(f"{len(totals)} shops reported")
