"""duck_buckets.py DATABASE [SUMMARIES]: loads the counts of lag's buckets or, without a file, prints their percentiles by model.

This is the quickest form that we found for DuckDB: no histogram is left to decode, and models are numbers.
"""

import base64
import itertools
import json
import re
import sys
import zlib

import duckdb
import numpy

SESSION, MODEL = re.compile(rb'"session":"([^"]+)"'), re.compile(rb'"model":"([^"]+)"')
LAG = re.compile(rb'"lag":\{[^}]*?"hdr":"([^"]+)"')
HEADER_BYTES = 40
LINES_AT_ONCE = 20_000

REPORT = """
WITH sums AS (SELECT model, bucket, sum(count) AS count FROM counts GROUP BY ALL),
running AS (
  SELECT model, sum(count) OVER (PARTITION BY model ORDER BY bucket) AS reached, sum(count) OVER (PARTITION BY model) AS total,
    greatest(bucket // 128 - 1, 0) AS shift, (((bucket - 128 * shift + 1) << shift) - 1) / 1000 AS ms
  FROM sums)
SELECT name, sessions, total, p50, p90, p99
FROM (SELECT model, name, count(DISTINCT session) AS sessions FROM slices GROUP BY ALL)
JOIN (
  SELECT model, total, min(ms) FILTER (100 * reached >= 50 * total) AS p50,
    min(ms) FILTER (100 * reached >= 90 * total) AS p90, min(ms) FILTER (100 * reached >= 99 * total) AS p99
  FROM running GROUP BY model, total) USING (model)
"""


def decode(payloads: list[bytes]) -> tuple[numpy.ndarray, numpy.ndarray, numpy.ndarray]:
    """The histogram, bucket and count of each count in HdrHistogram's encoding: zigzag LEB128, negative for a run of zeros."""
    data = numpy.frombuffer(b"".join(payloads), numpy.uint8)
    ends = numpy.flatnonzero(data < 128)
    numbers, lengths = data[ends].astype(numpy.int32), numpy.diff(ends, prepend=-1)
    for back in range(1, lengths.max()):
        longer = numpy.flatnonzero(lengths > back)
        numbers[longer] = numbers[longer] << 7 | data[ends[longer] - back] & 127
    is_run = numbers & 1 == 1
    next_buckets = numpy.cumsum(numpy.where(is_run, numbers // 2 + 1, 1))
    lasts = numpy.searchsorted(ends, numpy.cumsum(list(map(len, payloads))) - 1)
    owners = numpy.repeat(numpy.arange(len(payloads)), numpy.diff(lasts, prepend=-1))
    buckets = next_buckets - 1 - numpy.append(0, next_buckets[lasts])[owners]
    kept = ~is_run & (numbers > 0)
    return owners[kept], buckets[kept], numbers[kept] // 2


def load(database: duckdb.DuckDBPyConnection, path: str) -> None:
    database.execute("CREATE TABLE slices (session TEXT, model USMALLINT, name TEXT)")
    database.execute("CREATE TABLE counts (model USMALLINT, bucket INTEGER, count INTEGER)")
    numbers: dict[str, int] = {}
    with open(path, "rb") as file:
        while lines := list(itertools.islice(file, LINES_AT_ONCE)):
            found = [(SESSION.search(line)[1], MODEL.search(line)[1], hdr) for line in lines for hdr in LAG.findall(line)]
            sessions, names = ([row[at].decode() for row in found] for at in (0, 1))
            models = numpy.array([numbers.setdefault(name, len(numbers)) for name in names])
            owners, buckets, counts = decode([zlib.decompress(base64.b64decode(row[2])[8:])[HEADER_BYTES:] for row in found])
            database.register("new_slices", {"session": numpy.array(sessions), "model": models, "name": numpy.array(names)})
            database.register("new_counts", {"model": models[owners], "bucket": buckets, "count": counts})
            database.execute("INSERT INTO slices FROM new_slices; INSERT INTO counts FROM new_counts")


with duckdb.connect(sys.argv[1]) as connection:
    connection.execute("SET enable_progress_bar = false")
    if len(sys.argv) > 2:
        load(connection, sys.argv[2])
    else:
        print(json.dumps({name: figures for name, *figures in connection.sql(REPORT).fetchall()}))
