"""Tags chosen documents in this process, with the checks that a worker makes before it writes."""

from collections.abc import Callable
from functools import partial
from typing import Any

from swkeys.cluster.connection.retries import with_retries
from swkeys.cluster.reading import feed
from swkeys.cluster.reading.checkpoints import refresh_up_to, visible_checkpoints, whole_position
from swkeys.cluster.reading.indices import Index, Schema, describe
from swkeys.cluster.reading.queries import all_of
from swkeys.cluster.setups import Setup
from swkeys.cluster.state import State
from swkeys.cluster.writing.safety import (
    Refusal,
    WriteMode,
    require_whole_source,
    require_write_back,
    versioning_of,
    write_mode_for,
)
from swkeys.ingest.extraction.process import borrowed_extraction
from swkeys.ingest.following.followed import Followed, amend
from swkeys.ingest.tagging.batch import BatchTagger, Tally


def checked_write_mode(
    state: State, setup: Setup, followed: Followed, index: Index, schema: Schema, hits: list[feed.Revision]
) -> WriteMode:
    """Returns how to write this batch. It is judged each time, since the owner may change the index."""
    require_write_back(setup)
    require_whole_source(index, schema)
    versioning = versioning_of(setup.versioning, hits, seen_external=followed.external_versions)
    if versioning != setup.versioning and not followed.external_versions:
        amend(state, [followed.identity], lambda latest: setattr(latest, "external_versions", True))
    return write_mode_for(index, schema, versioning)


def covered_by(state: State, setup: Setup, index: Index, schema: Schema) -> dict[str, Any] | None:
    """Returns a query for the documents of an index that are this setup's to tag, or None for all of them.

    A document that two tenants' aliases show belongs to the first by name, or each would undo the other's
    tags for ever.
    """
    if not setup.is_tenant:
        return schema.filter_of(setup.name)
    if setup.name not in schema.aliases:
        return {"match_none": {}}
    ahead = [index.for_tenant(alias).identity for alias in ("", *schema.aliases) if alias < setup.name]
    others = [f.setup for f in state.find(Followed, {"terms": {"identity": ahead}}) if not f.refusal]
    if whole := [name for name in others if not schema.filter_of(name)]:
        raise Refusal(
            f"All of {index.name} is tagged as {whole[0]}, which leaves nothing for {setup.name}. "
            "Remove one of the two setups."
        )
    return all_of(schema.filter_of(setup.name), {"bool": {"must_not": [*map(schema.filter_of, others)]}})


def tag_matching(
    tagger: BatchTagger,
    followed: Followed,
    query: dict[str, Any],
    *,
    force: bool = True,
    refresh: bool = True,
    goes_on: Callable[[], bool] = lambda: True,
) -> Tally:
    """Tags the documents that match a query. With `force`, even those whose tags are current.

    Without `refresh`, it takes the documents as searches see them now, and leaves its own writes unseen.
    """
    cluster, total = tagger.state.cluster, Tally()
    index, schema = describe(cluster, followed.name, followed.identity)
    query = all_of(query, covered_by(tagger.state, tagger.setup, index, schema))
    position = whole_position(cluster, index)
    if refresh:
        refresh_up_to(cluster, index, position)
    for shard, end in sorted(position.checkpoints.items()):
        for hits in feed.read_all(cluster, index, shard, (-1, end), query):
            if not goes_on():
                return total
            mode = checked_write_mode(tagger.state, tagger.setup, followed, index, schema, hits)
            with borrowed_extraction() as extraction:
                total.add(
                    with_retries(
                        partial(tagger.tag, index, schema, mode, shard, hits, extraction, force=force)
                    )
                )
    if total.tagged and refresh:
        visible_checkpoints(cluster, index)
    return total
