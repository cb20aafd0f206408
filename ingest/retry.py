"""Tries the listed documents again, in this process."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from swkeys.cluster.connection import Cluster
from swkeys.cluster.connection.retries import with_retries
from swkeys.cluster.failures import Failure, still_true
from swkeys.cluster.reading import feed
from swkeys.cluster.reading.checkpoints import visible_checkpoints
from swkeys.cluster.reading.indices import describe, resolve
from swkeys.cluster.setups import list_setups, load_setup
from swkeys.cluster.state import State
from swkeys.ingest.claims.work import checked_write_mode
from swkeys.ingest.extraction.process import borrowed_extraction
from swkeys.ingest.following.followed import Followed
from swkeys.ingest.tagging.batch import BatchTagger, Tally


def retry(cluster: Cluster, name: str | None, documents: Sequence[str] = ()) -> Tally:
    """Of one setup or all, and of the given ids or all."""
    state, total = State(cluster), Tally()
    chosen = [{"terms": {"document": list(documents)}}] if documents else []
    for setup in [load_setup(cluster, name)] if name else list_setups(cluster):
        tagger = BatchTagger(state, setup)
        for index in resolve(cluster, name or setup.name).values():
            followed = state.get(Followed, index.identity)
            if not followed or followed.refusal:
                continue
            for failures in state.pages(Failure, {"term": {"identity": index.identity}}, *chosen):
                standing = still_true(state, index.name, failures)
                state.delete(Failure, {f.key for f in failures} - {f.key for f in standing})
                total.add(tag_matching(tagger, followed, {"ids": {"values": [f.document for f in standing]}}))
    return total


def tag_matching(tagger: BatchTagger, followed: Followed, query: dict[str, Any]) -> Tally:
    """For a few documents, whatever tags they have."""
    cluster, total = tagger.state.cluster, Tally()
    index, schema = describe(cluster, followed.name, followed.identity)
    for shard, end in enumerate(visible_checkpoints(cluster, index)):
        for hits in feed.read_all(cluster, index, shard, (-1, end), query):
            mode = checked_write_mode(tagger.state, tagger.setup, followed, index, schema, hits)
            with borrowed_extraction() as extraction:
                total.add(
                    with_retries(
                        partial(tagger.tag, index, schema, mode, shard, hits, extraction, force=True)
                    )
                )
    if total.tagged:
        visible_checkpoints(cluster, index)
    return total
