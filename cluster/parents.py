"""Reads the chunks of a parent, and records what was made of them."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple, Self

import msgspec

from swkeys.cluster.connection import Cluster, ReplyTooLarge, path_of
from swkeys.cluster.reading.feed import MAX_SOURCE_BYTES
from swkeys.cluster.reading.indices import Index, Schema
from swkeys.cluster.reading.queries import WHOLE, all_of, require_whole, search
from swkeys.cluster.setups import Setup
from swkeys.cluster.state import Record, State
from swkeys.cluster.writing.source import decoded

Value = str | int
"""What the parent field holds, as it is indexed."""

PARENT_TYPES = ("keyword", "long", "integer", "short")
_PAGE, _ALIASES_AT_ONCE = 1000, 100


class SharedTags(msgspec.Struct):
    digest: str
    """Of the texts and settings that the tags were last checked against."""
    terms: list[str]


class Parent(Record, kw_only=True, tag="parent"):
    """The tags of the chunks that have one value in one index."""

    identity: str
    document: str
    """The value, as `sortable` gives it."""
    chunks: int
    shared: dict[str, SharedTags] = msgspec.field(default_factory=dict)
    """The tags, by the target and the chunks' tenant."""
    is_behind: bool = False
    """Whether some of its chunks had other tags when they were last read."""


class ParentRound(Record, kw_only=True, tag="parent-round"):
    """How far the search for deleted chunks has come in an index."""

    identity: str
    state: str = ""
    """A summary of the index when the round began."""
    after: Value | None = None


class Chunk(NamedTuple):
    id: str
    routing: str | None
    parents: list[Value]
    tenant: str
    """Its routing, and the filtered aliases that show it. Chunks share tags only if this is the same."""
    source: dict[str, Any]


def sortable(value: Value) -> str:
    """Returns a keyword that sorts as the value does."""
    return value if isinstance(value, str) else f"{value + 2**63:020d}"


def exact_form(schema: Schema, path: str) -> str | None:
    """Returns the field, or multi-field, that holds the whole values of `path`."""
    field = schema.fields(nested=False).get(path, {})
    forms = {path: field} | {f"{path}.{name}": form for name, form in field.get("fields", {}).items()}
    return next(
        (
            name
            for name, form in forms.items()
            if form.get("type") in PARENT_TYPES and form.get("doc_values", True) and form.get("index", True)
        ),
        None,
    )


class Chunks:
    """Searches one index for a setup's chunks. `field` is the exact form of its parent field."""

    def __init__(self, cluster: Cluster, setup: Setup, index: Index, schema: Schema, field: str) -> None:
        self._cluster, self.index, self.field = cluster, index, field
        every = [each for each in setup.of_every_target() if not each.nested]
        self._parts = [path for each in every for path in each.fields]
        self._parts += [f"{each.target}.{part}" for each in every for part in ("fingerprint", "parent_terms")]
        self._covered = schema.filter_of(setup.name)
        # An alias that filters by our tags would make the tags depend on themselves.
        self._aliases = [
            {"bool": {"filter": query, "_name": alias}}
            for alias in sorted(schema.aliases)
            if (query := schema.filter_of(alias))
            and not any(f'"{each.target}.' in json.dumps(query) for each in every)
        ]

    @classmethod
    def in_index(cls, cluster: Cluster, setup: Setup, index: Index, schema: Schema) -> Self | None:
        """Returns None if the setup has no parent field, or the index has not mapped it yet."""
        form = setup.parent_field and exact_form(schema, setup.parent_field)
        return cls(cluster, setup, index, schema, form) if form else None

    def aggregate(self, query: Mapping[str, Any] | None, aggregations: Mapping[str, Any]) -> Any:
        body = {"size": 0, "query": all_of(self._covered, query), "aggs": aggregations}
        return search(self._cluster, self.index.name, body, **self.index.search_parameters())["aggregations"]

    def sizes_of_parents(self, ids: Sequence[str]) -> dict[Value, int]:
        """Returns the parents of these chunks, each with the number of its chunks."""
        values = [*self._counts({"ids": {"values": ids}}, size=2 * len(ids))]
        return (
            self._counts({"terms": {self.field: values}}, size=len(values), include=values) if values else {}
        )

    def _counts(self, query: Mapping[str, Any], **settings: Any) -> dict[Value, int]:
        # By default each refresh would have the cluster number all of a shard's parents anew.
        terms = {"field": self.field, "execution_hint": "map", **settings}
        reply = self.aggregate(query, {"parents": {"terms": terms}})
        return {bucket["key"]: bucket["doc_count"] for bucket in reply["parents"]["buckets"]}

    def of(self, parents: Sequence[Value]) -> list[Chunk]:
        """Returns all chunks of these parents, in about the order in which they were written."""
        query = all_of(self._covered, {"terms": {self.field: parents}})
        shown_by: dict[tuple[str, str | None], set[str]] = defaultdict(set)
        for start in range(0, len(self._aliases), _ALIASES_AT_ONCE):
            named = {"bool": {"filter": query, "should": self._aliases[start : start + _ALIASES_AT_ONCE]}}
            for hit in self._hits(named, False):
                shown_by[hit["_id"], hit.get("_routing")].update(hit.get("matched_queries", ()))
        chunks = {}
        for hit in sorted(self._hits(query, self._parts), key=lambda hit: hit["sort"][0]):
            place = hit["_id"], hit.get("_routing")
            if place in shown_by or not self._aliases:  # one that has only just come gets its own turn
                tenant = json.dumps([place[1], *sorted(shown_by[place])])
                chunks[place] = Chunk(*place, hit["fields"][self.field], tenant, hit.get("_source", {}))
        return list(chunks.values())

    def _hits(self, query: Mapping[str, Any], source: list[str] | bool) -> Iterator[dict[str, Any]]:
        """Yields every match. One that is written meanwhile moves to the end, and may come twice."""
        body = {
            "query": query,
            "sort": ["_seq_no"],
            "docvalue_fields": [self.field],
            "track_total_hits": False,
        }
        size = min(_PAGE, self.index.result_window)
        for shard in range(self.index.shards):
            after, asked = -1, size
            while True:
                page = body | {"size": asked, "search_after": [after]}
                try:
                    hits = self._search(shard, page | {"_source": source})
                except (ReplyTooLarge, ValueError):  # some chunk is huge, or is not strict JSON
                    if asked > 1:
                        asked = max(1, asked // 8)
                        continue
                    hits = self._search(shard, page | {"_source": False})
                yield from hits
                if len(hits) < asked:
                    break
                after, asked = hits[-1]["sort"][0], min(size, 2 * asked)

    def _search(self, shard: int, body: Mapping[str, Any]) -> list[dict[str, Any]]:
        name, params = self.index.name, WHOLE | self.index.search_parameters(shard)
        reply = decoded(
            self._cluster.send("POST", path_of(name, "_search"), body, params=params, limit=MAX_SOURCE_BYTES)
        )
        require_whole(name, reply["_shards"] | {"total": 1}, reply["timed_out"])
        hits: list[dict[str, Any]] = reply["hits"]["hits"]
        return hits


def drop_parents(state: State, identity: str) -> None:
    for record_type in (Parent, ParentRound):
        state.delete_found(record_type, {"term": {"identity": identity}})
