"""The profile, a backfill, a change of settings and the page, on a corpus whose vocabulary keeps growing."""

import time
from pathlib import Path

from msgspec.structs import replace

from benchmarks.growing import with_new_words
from benchmarks.ingest_backfill import timed_backfill
from benchmarks.ingest_rig import Rig, made_up
from benchmarks.search_page import time_pages
from swkeys.cluster.reading.queries import search
from swkeys.cluster.setups import load_setup
from swkeys.ingest.backfill import Backfill
from swkeys.ingest.profiles import with_profile
from swkeys.ingest.setup import set_up


def memory(rig: Rig, data: Path) -> None:
    """A backfill alone, to see whether the worker's memory follows the number of distinct words."""
    with (
        rig.index("memory", with_new_words(made_up(data, rig.documents, 1000))) as name,
        rig.worker() as worker,
    ):
        timed_backfill(rig, worker, name, f"{rig.documents:,} abstracts", rig.documents, glance=1)


def at_size(rig: Rig, data: Path, documents: int) -> None:
    texts = with_new_words(made_up(data, documents, 1000))
    with rig.index("scale", texts) as name, rig.worker() as worker:
        started = time.monotonic()
        with_profile(rig.cluster, replace(load_setup(rig.cluster, name), profile=None))
        print(f"{documents:,} documents: a profile takes {time.monotonic() - started:.1f} s")
        timed_backfill(rig, worker, name, "  backfill", documents, glance=5)
        distinct = {"size": 0, "aggs": {"tags": {"cardinality": {"field": "swkeys.terms"}}}}
        print(
            f"  about {search(rig.cluster, name, distinct)['aggregations']['tags']['value']:,} distinct tags"
        )

        started = time.monotonic()
        foreseen = set_up(rig.cluster, name, {"blocked": ("algorithm",)}).rewrites
        print(f"  setup --block takes {time.monotonic() - started:.1f} s, and foresees {foreseen:,} rewrites")
        started = time.monotonic()
        report = Backfill(rig.cluster, name).run()
        rate = report.read / (time.monotonic() - started)
        print(f"  at full speed that checks {rate:,.0f} documents/s, and rewrites {report.tagged:,}")
        worker.stop()
        time_pages(rig.cluster, data, name)
