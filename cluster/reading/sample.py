"""A random sample of a setup's documents, of bounded size."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

import msgspec

from swkeys.cluster.connection import Cluster, ReplyTooLarge, path_of
from swkeys.cluster.reading.feed import MAX_SOURCE_BYTES
from swkeys.cluster.reading.indices import resolve
from swkeys.cluster.reading.queries import all_of, count_by_index
from swkeys.cluster.setups import Setup
from swkeys.cluster.tags import document_of
from swkeys.cluster.writing.source import decoded
from swkeys.keywords.core.types import Document
from swkeys.keywords.terms.profile.sample import MOST_CHARACTERS, MOST_DOCUMENTS
from swkeys.keywords.text.fields import with_texts_changed

_MOST_BYTES_READ, _PAGE_BYTES, _FIRST_PAGE = 64_000_000, 4_000_000, 32
_LONGEST_TEXT = 100_000


def sample_documents(
    cluster: Cluster, setup: Setup, most: int = MOST_DOCUMENTS, characters: int = MOST_CHARACTERS
) -> list[Document]:
    """Returns up to `most` documents, drawn evenly from all that the setup covers. A very long text is cut
    short.

    They are sorted, so that the same documents always make the same sample.
    """
    sample, size = [], 0
    for source in sample_sources(cluster, setup, setup.fields, most):
        sample.append(with_texts_changed(document_of(source, setup), lambda text: text[:_LONGEST_TEXT]))
        if (size := size + len(sample[-1].text) + len(sample[-1].title)) >= characters:
            break
    return sorted(sample)


def sample_sources(
    cluster: Cluster,
    setup: Setup,
    paths: Sequence[str],
    most: int,
    query: Mapping[str, Any] | None = None,
    most_bytes: int = _MOST_BYTES_READ,
) -> Iterator[dict[str, Any]]:
    """Yields these parts of some random sources. Shards that are away are passed over."""
    return (hit["_source"] for hit in sample_hits(cluster, setup, paths, most, query, most_bytes))


def sample_hits(
    cluster: Cluster,
    setup: Setup,
    paths: Sequence[str],
    most: int,
    query: Mapping[str, Any] | None = None,
    most_bytes: int = _MOST_BYTES_READ,
    seed: int = 1,
) -> Iterator[dict[str, Any]]:
    """Yields the search hits that hold the sources of `sample_sources`."""
    if not (indices := resolve(cluster, setup.name).values()):
        return
    params: dict[str, Any] = {"ignore_unavailable": True}
    for index in indices:
        params |= index.search_parameters()
    window = min(index.result_window for index in indices)
    shuffled = {
        "query": all_of(query),
        "random_score": {"seed": seed, "field": "_seq_no"},
        "boost_mode": "replace",
    }
    body: dict[str, Any] = {"query": {"function_score": shuffled}, "track_total_hits": False}
    # Scores can tie, and one of two that do would be lost between pages.
    body["sort"] = ["_score", {"_seq_no": {"unmapped_type": "long"}}]  # as in a new index of Elasticsearch
    seen, size, read = set[object](), _FIRST_PAGE, 0

    def page(size: int, source: object) -> bytes:
        asked = msgspec.json.encode(body | {"size": size, "_source": source})
        path = path_of(setup.name, "_search")
        return cluster.send("POST", path, asked, params=params, limit=MAX_SOURCE_BYTES)

    while len(seen) < most and read < most_bytes:
        size = max(1, min(size, window, most - len(seen)))
        try:
            reply = page(size, paths)
        except ReplyTooLarge:
            if size > 1:
                size //= 4
                continue
            reply, read = page(1, False), read + _PAGE_BYTES  # to step over it
        hits = decoded(reply)["hits"]["hits"]
        for hit in hits:
            # One that is written meanwhile gets another score, and can come twice.
            if (place := (hit["_index"], hit["_id"], hit.get("_routing"))) not in seen and "_source" in hit:
                seen.add(place)
                yield hit
        if len(hits) < size:
            return
        body["search_after"] = [hits[-1]["sort"][0], int(hits[-1]["sort"][1])]
        size, read = min(16 * size, _PAGE_BYTES * size // len(reply)), read + len(reply)


def latest_hits(
    cluster: Cluster, name: str, paths: Sequence[str], most: int, query: Mapping[str, Any] | None = None
) -> list[dict[str, Any]]:
    """Returns the documents that were written last, from every shard of the newest index that has any."""
    filled = count_by_index(cluster, name, query, len(indices := resolve(cluster, name)))
    candidates = [index for index in indices.values() if index.name in filled]
    if not (index := max(candidates, key=lambda each: int(each.setting("creation_date", "0")), default=None)):
        return []
    body: dict[str, Any] = {"query": all_of(query, {"term": {"_index": index.name}}), "_source": paths}
    body |= {"size": min(-(-most // index.shards), index.result_window)}
    body |= {"sort": [{"_seq_no": {"order": "desc", "unmapped_type": "long"}}], "track_total_hits": False}
    hits = []
    for shard in range(index.shards):
        params = index.search_parameters(shard) | {"ignore_unavailable": True}
        with suppress(ReplyTooLarge):
            reply = cluster.send(
                "POST", path_of(name, "_search"), body, params=params, limit=MAX_SOURCE_BYTES
            )
            hits += decoded(reply)["hits"]["hits"]
    return hits
