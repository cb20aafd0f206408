"""Looks for parents that have lost chunks, which the change feed does not show."""

import time
from collections.abc import Collection

from swkeys.cluster.parents import Chunks, Parent, ParentRound, Value, sortable
from swkeys.cluster.reading.indices import describe
from swkeys.ingest.extraction.process import borrowed_extraction
from swkeys.ingest.following.followed import Followed
from swkeys.ingest.parents.sharing import MOST_CHUNKS, inherit, parent_key
from swkeys.ingest.tagging.batch import BatchTagger
from swkeys.ingest.tagging.matching import tag_matching

_PARENTS_AT_ONCE, _WRITTEN_AT_ONCE = 1000, 5000
_SECONDS_A_STEP = 3


def write_behind(
    tagger: BatchTagger, followed: Followed, ids: Collection[str], *, refresh: bool = False
) -> None:
    """Gives these chunks the tags that their parents have now.

    That needs no refresh: a version that searches don't see yet will come through the change feed.
    """
    ordered = sorted(ids)
    for start in range(0, len(ordered), _WRITTEN_AT_ONCE):
        some = {"ids": {"values": ordered[start : start + _WRITTEN_AT_ONCE]}}
        tag_matching(tagger, followed, some, force=False, refresh=refresh)


def check_parents(tagger: BatchTagger, followed: Followed, *, whole: bool = False) -> None:
    """Goes on with the round through an index's parents for a few seconds, or makes a `whole` one.

    Each parent's chunks are counted, and only a parent whose count has changed is read.
    """
    state, identity = tagger.state, followed.identity
    index, schema = describe(state.cluster, followed.name, identity)
    if not (chunks := Chunks.in_index(state.cluster, tagger.setup, index, schema)):
        return
    last = (not whole and state.get(ParentRound, identity)) or ParentRound(identity=identity)
    if last.after is None:
        if (summary := f"{_summary(chunks)} {len(followed.sweeps)} {index.write_block}") == last.state:
            return
        last = ParentRound(identity=identity, state=summary)
    deadline = time.monotonic() + _SECONDS_A_STEP
    while True:
        sizes, after = _changed_parents(tagger, followed, chunks, last.after)
        if sizes:
            with borrowed_extraction() as extraction:
                behind = inherit(state, tagger.documents, chunks, sizes, extraction).behind
            write_behind(tagger, followed, () if index.write_block else behind, refresh=whole)
        last.after = after
        if after is None or (not whole and time.monotonic() > deadline):
            state.put({identity: last}, refresh=False)
            return


def _summary(chunks: Chunks) -> str:
    """Returns numbers that any change alters once searches see it. Until then the cluster caches them."""
    stats = chunks.aggregate(None, {"changes": {"stats": {"field": "_seq_no"}}})["changes"]
    return f"{stats['count']} {stats['sum']}"


def _changed_parents(
    tagger: BatchTagger, followed: Followed, chunks: Chunks, after: Value | None
) -> tuple[dict[Value, int], Value | None]:
    """Returns those of the next parents that need reading, and the last one checked if more follow.

    It deletes the records of parents that have no chunk left.
    """
    state, identity = tagger.state, followed.identity
    listing = {"size": _PARENTS_AT_ONCE, "sources": [{"of": {"terms": {"field": chunks.field}}}]}
    listing |= {} if after is None else {"after": {"of": after}}
    tagged = {"tagged": {"filter": tagger.setup.is_tagged}}
    buckets = chunks.aggregate(None, {"all": {"composite": listing, "aggs": tagged}})["all"]["buckets"]
    last = buckets[-1]["key"]["of"] if len(buckets) == _PARENTS_AT_ONCE else None
    found = {bucket["key"]["of"]: bucket for bucket in buckets if bucket["doc_count"] <= MOST_CHUNKS}
    span = {side: sortable(end) for side, end in (("gt", after), ("lte", last)) if end is not None}
    gone = {"bool": {"must_not": {"terms": {"document": [*map(sortable, found)]}}}}
    within = [{"range": {"document": span}}] if span else []
    state.delete_found(Parent, {"term": {"identity": identity}}, gone, *within)
    records, changed = state.get_many(Parent, [parent_key(identity, value) for value in found]), {}
    for (value, bucket), record in zip(found.items(), records, strict=True):
        size = bucket["doc_count"]
        is_unsettled = record.is_behind if record else size > 1 and bucket["tagged"]["doc_count"] > 0
        # A sweep will come to the unsettled ones, at the pace that the owner chose.
        if (record and record.chunks != size) or (is_unsettled and not followed.sweeps):
            changed[value] = size
    return changed, last
