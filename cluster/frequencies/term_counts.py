"""Counts the documents of one index that hold a word, as its own analysers see them."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate
from typing import Any

import msgspec

from swkeys.cluster.connection import Cluster, ClusterError, Unavailable, path_of
from swkeys.cluster.connection.errors import reasons_in
from swkeys.cluster.reading.indices import describe
from swkeys.cluster.reading.queries import search
from swkeys.cluster.writing.bulk import TOO_LARGE

_ROUTING_TRIES_PER_SHARD = 20
_LONGEST_VALUE = 7000


class _Token(msgspec.Struct, gc=False):
    start_offset: int
    end_offset: int


class _Term(msgspec.Struct, gc=False):
    doc_freq: int = 0
    tokens: tuple[_Token, ...] = ()


class _FieldStatistics(msgspec.Struct):
    doc_count: int = 0


class _Vector(msgspec.Struct):
    terms: dict[str, _Term]
    field_statistics: _FieldStatistics = msgspec.field(default_factory=_FieldStatistics)


class _ShardReply(msgspec.Struct):
    term_vectors: dict[str, _Vector] = {}
    error: dict[str, Any] | None = None


class _Reply(msgspec.Struct):
    docs: list[_ShardReply]


class TermCounts:
    """Reads some or all shards of an index. `choose` says how many, and counts their documents."""

    def __init__(self, cluster: Cluster, name: str, paths: Sequence[str]) -> None:
        self.cluster = cluster
        self.index, schema = describe(cluster, name)
        self.fields = {path: found for path in paths if (found := schema.analysed(path))}
        self.documents = 0
        self.shards: list[int] = []
        self._timestamp_field = schema.timestamp_field
        self._required: dict[str, str] = {}
        self._with_field: dict[str, int] = {}
        self._routing: dict[int, str] = {}
        self._routings_tried = 0

    def choose(self, shards: int) -> None:
        while len(self._routing) < shards and self._routings_tried < shards * _ROUTING_TRIES_PER_SHARD:
            routing = str(self._routings_tried)
            reply = self.cluster.client.search_shards(index=self.index.name, routing=routing)
            for copies in reply["shards"]:
                if copies:
                    self._routing.setdefault(copies[0]["shard"], routing)
            self._routings_tried += 1
        self.shards = list(self._routing)[:shards]
        names = list(self.fields.values())
        body: dict[str, Any] = {"size": 0, "track_total_hits": True}
        if names:
            body["aggs"] = {"each": {"filters": {"filters": [{"exists": {"field": name}} for name in names]}}}
            if self._timestamp_field:  # a data stream wants one even in a made-up document, in its own format
                body["aggs"]["latest"] = {"max": {"field": self._timestamp_field}}
        reply = search(self.cluster, self.index.name, body, **self.index.search_parameters(*self.shards))
        self.documents = reply["hits"]["total"]["value"]
        if latest := reply.get("aggregations", {}).get("latest", {}).get("value_as_string"):
            self._required = {str(self._timestamp_field): latest}
        buckets = reply.get("aggregations", {}).get("each", {}).get("buckets", [])
        self._with_field = {name: bucket["doc_count"] for name, bucket in zip(names, buckets, strict=False)}

    def of_words(self, words: Sequence[str]) -> list[float]:
        try:
            return self._ask_about(words)
        except ClusterError as error:
            if error.status != TOO_LARGE or len(words) == 1:
                raise
        return self.of_words(words[: len(words) // 2]) + self.of_words(words[len(words) // 2 :])

    def _ask_about(self, words: Sequence[str]) -> list[float]:
        """Asks each shard about one made-up document that holds all the words."""
        text = _short_values(words)
        probe = {
            "doc": dict.fromkeys(self.fields, text) | self._required,
            "fields": list(self._with_field),
            "term_statistics": True,
            "positions": False,
            "payloads": False,
        }
        # Offsets tell which tokens came of which word, and are the same on every shard.
        probes = [
            probe | {"routing": self._routing[shard], "offsets": shard == self.shards[0]}
            for shard in self.shards
        ]
        path = path_of(self.index.name, "_mtermvectors")
        sent = self.cluster.send("POST", path, msgspec.json.encode({"docs": probes}))
        replies = msgspec.json.decode(sent, type=_Reply).docs
        for error in filter(None, (reply.error for reply in replies)):
            raise Unavailable(f"Can't count words in {self.index.name}: {reasons_in(error)}.")
        ends = list(accumulate(_utf16_length(word) + 1 for word in words))
        by_field = [
            _word_counts([r.term_vectors[name] for r in replies if name in r.term_vectors], ends, documents)
            for name, documents in self._with_field.items()
        ]
        return list(map(max, *by_field)) if len(by_field) > 1 else by_field[0]


def _short_values(words: Sequence[str]) -> list[str]:
    # A keyword sub-field takes no value of over 32,766 bytes. Offsets run on through an array's values.
    text, values, start = "\n".join(words), [], 0
    while len(text) - start > _LONGEST_VALUE and (end := text.find("\n", start + _LONGEST_VALUE)) > 0:
        values.append(text[start:end])
        start = end + 1
    return [*values, text[start:]]


def _utf16_length(word: str) -> int:
    return len(word) if word.isascii() else len(word.encode("utf-16-le")) // 2


def _word_counts(vectors: Sequence[_Vector], ends: Sequence[int], documents: int) -> list[float]:
    # A word is as rare as its rarest token. One that the analyser drops is taken to be everywhere.
    counts = [float(documents)] * len(ends)
    if not vectors:
        return counts
    totals = {token: term.doc_freq for token, term in vectors[0].terms.items()}
    for vector in vectors[1:]:
        for token, term in vector.terms.items():
            totals[token] = totals.get(token, 0) + term.doc_freq
    # Shards still count deleted documents, and each of our writes leaves one.
    scale = min(1, documents / max(1, sum(vector.field_statistics.doc_count for vector in vectors)))
    for token, term in vectors[0].terms.items():
        for place in term.tokens:
            word = bisect_right(ends, place.start_offset)
            if place.end_offset < ends[word]:  # not a shingle that spans two words
                counts[word] = min(counts[word], totals[token] * scale)
    return counts
