"""Writes TPC-H's tables as Parquet and its queries as JSON, by DuckDB. Arguments: SCALE FOLDER"""

import json
import sys
from pathlib import Path

import duckdb

ROWS_PER_FILE = 25_000

scale, folder = float(sys.argv[1]), Path(sys.argv[2])
with duckdb.connect() as database:
    database.execute("SET enable_progress_bar = false")
    database.execute(f"CALL dbgen(sf = {scale})")
    for (name,) in database.sql("SHOW TABLES").fetchall():
        table, files = database.table(name), folder / "tables" / name
        files.mkdir(parents=True, exist_ok=True)
        for part, first in enumerate(range(0, len(table), ROWS_PER_FILE)):
            table.limit(ROWS_PER_FILE, first).write_parquet(str(files / f"{part:04}.parquet"))
    queries = dict(database.sql("SELECT query_nr, query FROM tpch_queries()").fetchall())
# Last, since it marks the folder as whole.
(folder / "queries.json").write_text(json.dumps(queries))
