"""raw_samples.py SUMMARIES PARQUET: a row for each lag sample, as if devices had sent them one by one."""

import json
import sys

import duckdb
import numpy
from hdrh.histogram import HdrHistogram

layout = HdrHistogram(1, 60_000_000, 2)
tops_ms = numpy.array(
    [layout.get_highest_equivalent_value(layout.get_value_from_index(index)) / 1000 for index in range(layout.counts_len)]
)
sessions: list[str] = []
models: list[str] = []
values: list[numpy.ndarray] = []
with open(sys.argv[1], encoding="utf-8") as lines:
    for summary in map(json.loads, lines):
        for part in summary["slices"]:
            if lag := part["signals"].get("lag"):
                counts = numpy.frombuffer(HdrHistogram.decode(lag["hdr"]).counts, numpy.int64)
                sessions.append(summary["session"])
                models.append(summary["device"]["model"])
                values.append(numpy.repeat(tops_ms, counts))

numbers = numpy.arange(len(values))
slices = {"slice": numbers, "session": numpy.array(sessions), "model": numpy.array(models)}
samples = {"slice": numpy.repeat(numbers, list(map(len, values))), "ms": numpy.concatenate(values)}
joined = "SELECT session::TEXT AS session, model::TEXT AS model, ms FROM samples JOIN slices USING (slice)"
duckdb.sql(joined).write_parquet(sys.argv[2])
