"""Tries the listed documents again, in this process."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from swkeys.cluster import feed
from swkeys.cluster.checkpoints import visible_checkpoints
from swkeys.cluster.connection import Cluster
from swkeys.cluster.indices import describe, resolve
from swkeys.cluster.patience import patiently
from swkeys.cluster.setups import list_setups, load_setup
from swkeys.cluster.state import State
from swkeys.ingest.extraction import borrowed_extraction
from swkeys.ingest.failures import Failure, still_true
from swkeys.ingest.followed import Followed
from swkeys.ingest.tagging import Tagger, Tally
from swkeys.ingest.work import checked_way


def retry(cluster: Cluster, name: str | None, documents: Sequence[str] = ()) -> Tally:
    """Of one setup or all, and of the given ids or all."""
    state, total = State(cluster), Tally()
    chosen = [{"terms": {"document": list(documents)}}] if documents else []
    for setup in [load_setup(cluster, name)] if name else list_setups(cluster):
        tagger = Tagger(state, setup)
        for index in resolve(cluster, name or setup.name).values():
            followed = state.get(Followed, index.identity)
            if not followed or followed.refusal:
                continue
            for failures in state.pages(Failure, {"term": {"identity": index.identity}}, *chosen):
                standing = still_true(state, index.name, failures)
                state.delete(Failure, {f.key for f in failures} - {f.key for f in standing})
                total.add(tag_matching(tagger, followed, {"ids": {"values": [f.document for f in standing]}}))
    return total


def tag_matching(tagger: Tagger, followed: Followed, query: dict[str, Any]) -> Tally:
    """For a few documents, whatever tags they have."""
    cluster, total = tagger.state.cluster, Tally()
    index, schema = describe(cluster, followed.name, followed.identity)
    for shard, end in enumerate(visible_checkpoints(cluster, index)):
        for hits in feed.read_all(cluster, index, shard, (-1, end), query):
            way = checked_way(tagger.state, tagger.setup, followed, index, schema, hits)
            with borrowed_extraction() as extraction:
                total.add(patiently(partial(tagger.tag, index, way, shard, hits, extraction, force=True)))
    if total.tagged:
        visible_checkpoints(cluster, index)
    return total
