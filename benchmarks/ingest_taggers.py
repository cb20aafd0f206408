"""Backfills by each kind of tagger, and with a second tag field, in turn with the default's."""

import statistics
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.ingest_backfill import Timing, timed_backfill
from benchmarks.ingest_rig import Rig, made_up
from benchmarks.meaning import ENCODER
from benchmarks.teaching import answered, student_of
from swkeys import Vocabulary
from swkeys.encoders import fetch_encoder
from swkeys.ingest.inputs import with_inputs
from swkeys.ingest.setup import carry_out, of_target, plan, revised

_SHARE_FOR_ENCODER = 50  # it is about that many times slower


class Kind(NamedTuple):
    chosen: Mapping[str, Any] = {}
    inputs: Mapping[str, bytes] = {}
    target: str | None = None
    """The second field that gets these settings, if it is not the first."""


def _timed(rig: Rig, label: str, kind: Kind, texts: list[str]) -> Timing:
    with rig.index("kinds", texts) as name:
        change = of_target(kind.target, lambda old: with_inputs(revised(name, old, kind.chosen), kind.inputs))
        carry_out(rig.cluster, plan(rig.cluster, name, change, kind.inputs.values()))
        with rig.worker() as worker:
            return timed_backfill(rig, worker, name, label, len(texts), glance=2)


def _beside_default(rig: Rig, texts: list[str], kinds: Mapping[str, Kind]) -> None:
    """Every other round runs backwards, since the cluster's JVM goes on getting faster."""
    kinds = {"default": Kind(), **kinds}
    timings: dict[str, list[Timing]] = {label: [] for label in kinds}
    for number in range(rig.rounds):
        for label in reversed(kinds) if number % 2 else kinds:
            timings[label].append(_timed(rig, label, kinds[label], texts))
    medians = {
        label: Timing(*map(statistics.median, zip(*own, strict=True))) for label, own in timings.items()
    }
    default = medians["default"]
    for label, own in medians.items():
        print(
            f"  {label}: {own.rate:,.0f} documents/s and {own.worker_ms:.3f} ms; "
            f"{default.rate / own.rate:.2f} times the default's time, "
            f"{own.worker_ms / default.worker_ms:.2f} times its worker's CPU, "
            f"and {own.whole_ms / default.whole_ms:.2f} times the worker's and the cluster's together"
        )


def second_fields(rig: Rig, data: Path) -> None:
    categories = Vocabulary.read(data / "categories/newsgroups.csv").to_bytes()
    kinds = {
        "a second field of 20 categories": Kind(inputs={"vocabulary": categories}, target="more"),
        "a second field by small-world": Kind({"method": "small-world"}, target="more"),
    }
    _beside_default(rig, list(made_up(data, rig.documents, 1000)), kinds)


def taggers(rig: Rig, data: Path) -> None:
    vocabulary = Vocabulary.read(data / "vocabulary/yso-finna-en/yso-en.tsv")
    model = student_of(*answered(data, "blog-18f", data / "teacher"), "teacher").training.model
    kinds = {
        f"a vocabulary of {len(vocabulary.labels):,}": Kind(inputs={"vocabulary": vocabulary.to_bytes()}),
        "a taught model": Kind(inputs={"model": model.to_bytes()}),
    }
    _beside_default(rig, list(made_up(data, rig.documents, 1000)), kinds)


def encoder(rig: Rig, data: Path) -> None:
    texts = list(made_up(data, rig.documents // _SHARE_FOR_ENCODER, 1000))
    _timed(rig, f"{len(texts):,} abstracts with {ENCODER}", Kind({"encoder": fetch_encoder(ENCODER)}), texts)
