"""Tells whether an index's newest documents are unlike those that its model was taught on."""

import math
from dataclasses import dataclass

import msgspec

from swkeys.cluster.reading.sample import latest_hits
from swkeys.cluster.setups import Setup
from swkeys.cluster.state import State
from swkeys.cluster.tags import read_tags, texts_at
from swkeys.cluster.teaching import hash_of, installed_lesson
from swkeys.ingest.tagging.fingerprint import Fingerprint

_NEWEST, _FEWEST, _STANDARD_ERRORS, _LEAST_RISE = 100, 20, 3, 0.15


@dataclass
class Drift:
    setup: str
    documents: int
    """The newest that the taught model has tagged."""
    unsure_share: float
    unsure_share_when_taught: float
    has_drifted: bool


def drift_of(state: State, setup: Setup, is_retagging: bool) -> Drift | None:
    """Returns None if the setup's model was not taught, or has tagged too few documents to tell.

    It goes by the weights that are stored with the tags, so it needs neither the model nor any text.
    """
    if not (lesson := installed_lesson(state, setup)):
        return None
    # Once a retagging is over, an older fingerprint only means that the tags had no need to change.
    start = Fingerprint.of_inputs(setup.inputs()).options if is_retagging else ""
    renames = {**setup.options.synonyms, **setup.options.renamed}
    renamed = {
        hash_of(new) for old, new in renames.items() if {hash_of(old), hash_of(old.lower())} & lesson.tags
    }
    lesson = msgspec.structs.replace(lesson, tags=lesson.tags | renamed)
    fingerprint = f"{setup.target}.fingerprint"
    hits = latest_hits(state.cluster, setup.name, [*setup.tag_fields, fingerprint], _NEWEST, setup.is_tagged)
    unsure = [
        lesson.is_unsure(read_tags(source, setup))
        for source in (hit.get("_source", {}) for hit in hits)
        if any(stored.startswith(start) for stored in texts_at(source, fingerprint))
    ]
    if len(unsure) < _FEWEST:
        return None
    share, usual = sum(unsure) / len(unsure), lesson.unsure_share
    chance = _STANDARD_ERRORS * math.sqrt(usual * (1 - usual) / len(unsure))
    return Drift(setup.name, len(unsure), share, usual, share - usual > max(chance, _LEAST_RISE))
