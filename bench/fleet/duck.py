"""duck.py DATABASE [PARQUET]: loads raw samples or, without a file, prints their percentiles by model."""

import json
import sys

import duckdb

with duckdb.connect(sys.argv[1]) as database:
    database.execute("SET enable_progress_bar = false")
    if len(sys.argv) > 2:
        database.execute("CREATE TABLE samples AS FROM read_parquet(?)", [sys.argv[2]])
    else:
        rows = database.sql(
            "SELECT model, count(DISTINCT session), count(*), quantile_disc(ms, [0.5, 0.9, 0.99]) FROM samples GROUP BY model"
        ).fetchall()
        print(json.dumps({model: [sessions, count, *percentiles] for model, sessions, count, percentiles in rows}))
