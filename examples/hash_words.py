"""Hashes words with a slow hash and counts them by first digit: CPU work, then a shuffle.

Usage: spark-submit hash_words.py PARTS [SERIAL]

With SERIAL, one task first derives a salt and one last seals the counts, each with the work of that many
parts. The job is then narrow, wide and narrow again, as many nightly jobs are.
"""

import hashlib
import sys
from collections.abc import Iterator
from operator import add

from pyspark import SparkContext

WORDS_PER_PART = 100
ROUNDS = 8_000

parts = int(sys.argv[1])
serial = int(sys.argv[2]) if len(sys.argv) > 2 else 0


def stretched(secret: bytes) -> bytes:
    return hashlib.pbkdf2_hmac("sha256", secret, b"", serial * WORDS_PER_PART * ROUNDS)


def hashed(part: int, salt: bytes) -> Iterator[tuple[str, int]]:
    for word in range(WORDS_PER_PART):
        digest = hashlib.pbkdf2_hmac("sha256", b"%d" % word, b"%s%d" % (salt, part), ROUNDS)
        yield digest.hex()[0], 1


with SparkContext(appName="hash words") as context:
    context.setLogLevel("ERROR")
    [salt] = context.parallelize([b"salt"], 1).map(stretched).collect() if serial else [b""]
    words = context.parallelize(range(parts), parts).flatMap(lambda part: hashed(part, salt))
    counts = words.reduceByKey(add, 6).collect()
    print(f"{sum(count for _, count in counts)} words in {len(counts)} buckets")
    if serial:
        [seal] = context.parallelize([repr(sorted(counts)).encode()], 1).map(stretched).collect()
        print(f"sealed as {seal.hex()[:16]}")
