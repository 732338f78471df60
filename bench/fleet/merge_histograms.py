"""merge_histograms.py SUMMARIES: sessions, samples and percentiles of lag by model, with PyPI's hdrhistogram."""

import json
import sys
from collections import defaultdict

from hdrh.histogram import HdrHistogram

histograms: dict[str, HdrHistogram] = defaultdict(lambda: HdrHistogram(1, 60_000_000, 2))
sessions: dict[str, set[str]] = defaultdict(set)
with open(sys.argv[1], encoding="utf-8") as lines:
    for summary in map(json.loads, lines):
        model = summary["device"]["model"]
        sessions[model].add(summary["session"])
        for part in summary["slices"]:
            if lag := part["signals"].get("lag"):
                histograms[model].decode_and_add(lag["hdr"])


def figures(model: str) -> list[float]:
    percentiles = [histograms[model].get_value_at_percentile(percent) / 1000 for percent in (50, 90, 99)]
    return [len(sessions[model]), histograms[model].get_total_count(), *percentiles]


print(json.dumps({model: figures(model) for model in histograms}))
