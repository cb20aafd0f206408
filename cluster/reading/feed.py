"""The change feed: the documents in a range of a shard's sequence numbers."""

import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

import msgspec
from cachetools import LRUCache, cached

from swkeys.cluster.connection import Cluster, NotFound, ReplyTooLarge, Unavailable, path_of
from swkeys.cluster.connection.retries import with_retries
from swkeys.cluster.reading.indices import Index
from swkeys.cluster.reading.queries import WHOLE, all_of, require_whole

MAX_SOURCE_BYTES = 32_000_000
_MOST_SHARDS_SHRUNK = 1024
_SPOT_CHECKS = 16
_HIDES_VECTORS, _MOST_INDICES = "index.mapping.exclude_source_vectors", 10_000
_PAGE_BYTES, _PAGE_DOCUMENTS = 3_000_000, 1000


class Revision(msgspec.Struct, gc=False, rename=lambda name: f"_{name}"):
    id: str
    seq_no: int
    primary_term: int
    version: int
    routing: str | None = None
    source: msgspec.Raw = msgspec.Raw()
    """The bytes as their writer sent them. Empty if there are more than `MAX_SOURCE_BYTES`."""


class Page(NamedTuple):
    hits: list[Revision]
    upto: int
    """The range is read up to here."""


class _Hits(msgspec.Struct):
    hits: list[Revision]


class _Found(msgspec.Struct):
    timed_out: bool
    hits: _Hits
    shards: dict[str, Any] = msgspec.field(name="_shards")


class _Latest(msgspec.Struct, gc=False):
    seq_no: int | None = msgspec.field(default=None, name="_seq_no")
    error: dict[str, Any] | None = None


def between(after: int, upto: int) -> dict[str, Any]:
    return {"range": {"_seq_no": {"gt": after, "lte": upto}}}


def read(
    cluster: Cluster,
    index: Index,
    shard: int,
    span: tuple[int, int],
    size: int,
    query: Mapping[str, Any] | None = None,
) -> Page:
    """Returns the first `size` documents last changed in (after, upto], or fewer if they are large."""
    after, upto = span
    size = min(size, index.result_window, _affordable(cluster, index, shard, span, size))
    hits, last = _fetch(cluster, index, shard, all_of(between(after, upto), query), size)
    if last is None:
        return Page(hits, upto)
    # Shrinking an index merges its shards, whose documents then share sequence numbers.
    wanted, held = all_of(between(last - 1, last), query), {hit.id for hit in hits}
    sharing = listing(cluster, index, shard, wanted, min(_MOST_SHARDS_SHRUNK, index.result_window))
    return Page(
        hits + [hit for hit in sharing if hit.id not in held and _add_source(cluster, index, hit)], last
    )


def _affordable(cluster: Cluster, index: Index, shard: int, span: tuple[int, int], size: int) -> int:
    # A node holds a whole reply in memory, so we look at a few documents before we ask for many.
    if min(size, span[1] - span[0]) <= 4 * _SPOT_CHECKS:
        return size
    spots = [span[1] - (span[1] - span[0]) * part // _SPOT_CHECKS for part in range(_SPOT_CHECKS)]
    hits, _ = _fetch(
        cluster, index, shard, {"terms": {"_seq_no": spots}}, min(_SPOT_CHECKS, index.result_window)
    )
    return 3 * _fitting(hits) if hits else size


def _fitting(hits: Sequence[Revision]) -> int:
    """Returns how many such documents make a page."""
    return max(1, _PAGE_BYTES * len(hits) // sum(len(hit.source) or MAX_SOURCE_BYTES for hit in hits))


def read_all(
    cluster: Cluster, index: Index, shard: int, span: tuple[int, int], query: Mapping[str, Any] | None = None
) -> Iterator[list[Revision]]:
    """Yields every page of a range, for a reader that works alone."""
    # One request finds all the matches of a query that has few.
    pacing = PageSize(spread=max(1, span[1] - span[0])) if query else PageSize()
    after, upto = span
    while after < upto:
        end = min(upto, after + pacing.width)
        page = with_retries(partial(read, cluster, index, shard, (after, end), pacing.limit, query))
        pacing = pacing.learned_from(page.hits, page.upto - after)
        after = page.upto
        if page.hits:
            yield page.hits


class PageSize(msgspec.Struct, frozen=True):
    """Learns how many documents make a good batch, and how many sequence numbers they spread over."""

    documents: int = 16
    spread: float = 1.0

    @property
    def width(self) -> int:
        return int(self.documents * self.spread)

    @property
    def limit(self) -> int:
        """Returns the most documents to ask for.

        It is more than expected, so that most pages are seen to hold all of their range.
        """
        return self.documents * 3 // 2 + 1

    def learned_from(self, hits: Sequence[Revision], width: int) -> "PageSize":
        spread = (
            min(width / max(len(hits), 0.1), self.spread * 16, 1e9) if width >= self.width else self.spread
        )
        if len(hits) >= self.limit:
            spread = width / len(hits)
        if not hits:
            return PageSize(self.documents, max(1.0, spread))
        documents = min(_fitting(hits), max(self.documents, len(hits) * 8), _PAGE_DOCUMENTS)
        return PageSize(documents, max(1.0, spread))


def _fetch(
    cluster: Cluster, index: Index, shard: int, query: Any, size: int
) -> tuple[list[Revision], int | None]:
    """Returns the hits and, if there may be more, the sequence number that they stop at."""
    try:
        hits = _search(cluster, index, shard, query, size, source=True)
        return hits, hits[-1].seq_no if len(hits) == size else None
    except (ReplyTooLarge, msgspec.DecodeError):
        # Some document is huge, or is not strict JSON. One at a time, it holds up no other.
        listed = listing(cluster, index, shard, query, size)
    hits, total = [], 0
    for hit in listed:
        if _add_source(cluster, index, hit):
            hits.append(hit)
        if (total := total + len(hit.source)) > MAX_SOURCE_BYTES // 4:
            return hits, hit.seq_no
    return hits, listed[-1].seq_no if len(listed) == size else None


def listing(cluster: Cluster, index: Index, shard: int, query: Any, size: int) -> list[Revision]:
    """Hits without their source."""
    return _search(cluster, index, shard, query, size, source=False)


def _search(
    cluster: Cluster, index: Index, shard: int, query: Any, size: int, *, source: bool
) -> list[Revision]:
    body = {
        "query": query,
        "size": size,
        "sort": ["_seq_no"],
        "seq_no_primary_term": True,
        "version": True,
        "track_total_hits": False,
        "_source": {"exclude_vectors": False} if source and hides_vectors(cluster, index) else source,
    }
    # No source filter and no `filter_path`: either would have the cluster rewrite the numbers.
    params = WHOLE | index.search_parameters(shard)
    path = path_of(index.name, "_search")
    reply = cluster.send("POST", path, msgspec.json.encode(body), params=params, limit=MAX_SOURCE_BYTES)
    found = msgspec.json.decode(reply, type=_Found)
    require_whole(index.name, found.shards | {"total": 1}, found.timed_out)
    return found.hits.hits


@cached(LRUCache(_MOST_INDICES), key=lambda cluster, index: index.identity, lock=threading.Lock())
def hides_vectors(cluster: Cluster, index: Index) -> bool:
    """Returns whether reads leave vectors out unless asked, as Elasticsearch's do from 9.2.

    Every source that is written back is read here, so none can lose them. The setting can't change.
    """
    reply = cluster.client.indices.get_settings(
        index=index.name, name=_HIDES_VECTORS, flat_settings=True, include_defaults=True
    )
    found = reply.get(index.name, {})
    return bool((found.get("defaults", {}) | found.get("settings", {})).get(_HIDES_VECTORS) == "true")


def source_of(cluster: Cluster, index: Index, hit: Revision, limit: int | None = None) -> bytes:
    """Returns the document's whole source as it is now."""
    params = {
        "routing": hit.routing,
        "_source_exclude_vectors": "false" if hides_vectors(cluster, index) else None,
    }
    return cluster.send("GET", path_of(index.name, "_source", hit.id), params=params, limit=limit)


def _add_source(cluster: Cluster, index: Index, hit: Revision) -> bool:
    """Reads the hit's source, and returns False if the document is gone. If it has changed, no write that is
    conditional on the hit will pass.
    """
    try:
        with suppress(ReplyTooLarge):
            hit.source = msgspec.Raw(source_of(cluster, index, hit, MAX_SOURCE_BYTES))
    except NotFound as error:
        if error.kind != "resource_not_found_exception":
            raise
        return False
    return True


def latest_seq_nos(
    cluster: Cluster, name: str, documents: Sequence[tuple[str, str | None]]
) -> list[int | None]:
    """Returns the latest sequence number of each (id, routing), refreshed or not, or None for one that is
    deleted.
    """
    if not documents:
        return []
    docs = [{"_id": id_, "routing": routing} if routing else {"_id": id_} for id_, routing in documents]
    params = {"_source": False, "filter_path": "docs._seq_no,docs.found,docs.error"}
    reply = cluster.send("POST", path_of(name, "_mget"), msgspec.json.encode({"docs": docs}), params=params)
    found = msgspec.json.decode(reply, type=dict[str, list[_Latest]])["docs"]
    for error in filter(None, (latest.error for latest in found)):
        if error["type"] == "index_not_found_exception":
            raise NotFound(f"The index {name} no longer exists.", 404, error["type"])
        raise Unavailable(f"Can't read from {name}: {error.get('reason')}. Check the cluster's health.")
    return [latest.seq_no for latest in found]
