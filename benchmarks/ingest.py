"""Ingest on a real OpenSearch and Redis: `python -m benchmarks.ingest DATA_FOLDER [PART...]`."""

import sys
from collections.abc import Sequence
from pathlib import Path

from benchmarks import ingest_backfill, ingest_conflicts, ingest_footprint, ingest_live, ingest_scale
from benchmarks.ingest_rig import warm_rig

PARTS = {
    "backfill": ingest_backfill.abstracts_beside_peers,
    "papers": ingest_backfill.papers_beside_peers,
    "real": ingest_live.real_texts,
    "live-50": lambda rig, data: ingest_live.delay(rig, data, 50, seconds=30),
    "live-500": lambda rig, data: ingest_live.delay(rig, data, 500),
    "live-beside": lambda rig, data: ingest_live.delay(rig, data, 50, seconds=15, backfilled=70_000),
    "growth": ingest_backfill.growth,
    "others": ingest_backfill.other_ways,
    "100k": lambda rig, data: ingest_scale.at_size(rig, data, 100_000),
    "million": lambda rig, data: ingest_scale.at_size(rig, data, 1_000_000),
    "conflicts": ingest_conflicts.conflicts,
    "disk": ingest_footprint.disk,
    "rewrites": ingest_footprint.rewrites,
    "latency": ingest_footprint.latency,
    "daily": ingest_footprint.daily_indices,
    "idle": lambda rig, data: ingest_live.idle(rig),
}


def main(data: Path, parts: Sequence[str] = ()) -> None:
    with warm_rig(data) as rig:
        for part in parts or PARTS:
            PARTS[part](rig, data)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
