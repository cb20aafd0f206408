"""Ingest on a real OpenSearch and Redis: `python -m benchmarks.ingest DATA_FOLDER [PART...]`."""

import time
from collections.abc import Sequence
from pathlib import Path

import click

from benchmarks import (
    ingest_backfill,
    ingest_conflicts,
    ingest_footprint,
    ingest_live,
    ingest_scale,
    ingest_taggers,
    tag_first,
)
from benchmarks.ingest_rig import Rig, warm_rig

PARTS = {
    "backfill": ingest_backfill.abstracts_beside_peers,
    "ceiling": ingest_backfill.abstracts_beside_updates,
    "fields": ingest_taggers.second_fields,
    "taggers": ingest_taggers.taggers,
    "encoder": ingest_taggers.encoder,
    "pipe": tag_first.pipe,
    "memory": ingest_scale.memory,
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


def main(data: Path, parts: Sequence[str] = (), **sizes: int) -> None:
    with warm_rig(data, **sizes) as rig:
        for part in parts or PARTS:
            started = time.monotonic()
            PARTS[part](rig, data)
            print(f"({part} took {time.monotonic() - started:.0f} s)", flush=True)


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)))
@click.option(
    "--documents", default=Rig.documents, help="Abstracts, for the parts with no size of their own."
)
@click.option("--rounds", default=Rig.rounds, help="Turns of each comparison.")
def command(**given) -> None:
    main(**given)


if __name__ == "__main__":
    command()
