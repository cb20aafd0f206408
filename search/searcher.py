"""Runs searches. The page, the API and the command all come through here."""

import json
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from typing import Any
from zlib import crc32

import msgspec

from swkeys.cluster.connection import Cluster, ClusterError, Unavailable, path_of
from swkeys.cluster.reading.queries import WHOLE
from swkeys.search.boosting import DEFAULT_BOOSTING, Boosting
from swkeys.search.errors import InvalidRequest
from swkeys.search.facets import Facets
from swkeys.search.hits import shown_hit
from swkeys.search.indices import Recent, SearchIndex, ServedIndices
from swkeys.search.matching import Json
from swkeys.search.query import counts_body, hits_body, top_hits_body, whole_body
from swkeys.search.request import SearchRequest, SuggestRequest
from swkeys.search.results import Coverage, Facet, FacetValue, Results
from swkeys.search.text.highlight import Highlighter

_MOST_AT_ONCE = 20


class Searcher:
    """Searches every index that is set up, or only `indices`. Keep one; threads may share it."""

    def __init__(
        self, cluster: Cluster, indices: Sequence[str] = (), boosting: Boosting = DEFAULT_BOOSTING
    ) -> None:
        self.cluster, self.indices, self._boosting = cluster, ServedIndices(cluster, indices), boosting
        self._coverage = Recent(2)
        self._counters = ThreadPoolExecutor(_MOST_AT_ONCE)

    def search(self, request: SearchRequest) -> Results:
        """Sends `query_body` in two halves, side by side.

        Counting needs no scores, and the cluster caches it for the next page. Ranking needs no counts,
        so it can skip most matches.
        """
        index = self.indices.get(request.index)
        counting = self._counters.submit(self._count, index, request)
        found = self.ask(index, self._hits_body(index, request))["hits"]["hits"] if request.size else []
        highlighter = Highlighter.of(request, index.options.language)
        hits = [shown_hit(hit, index.setup, highlighter) for hit in found]
        total, facets = counting.result()
        return Results(total, hits, facets)

    def query_body(self, request: SearchRequest) -> Json:
        """The whole search as one body. To expand the query, this first asks the cluster for its top hits."""
        index = self.indices.get(request.index)
        return whole_body(counts_body(index, request), self._hits_body(index, request))

    def suggest(self, request: SuggestRequest) -> list[FacetValue]:
        keywords_only = replace(self.indices.get(request.index), facet_fields={})
        _, [keywords] = self._count(keywords_only, SearchRequest(within=request.q, values=request.size))
        return keywords.values

    def coverage(self, name: str = "") -> Coverage:
        def count() -> Coverage:
            try:
                index = self.indices.get(name)
                tagged = {"tagged": {"filter": index.setup.is_tagged}}
                reply = self.ask(index, {"size": 0, "track_total_hits": True, "aggs": tagged})
            except ClusterError as error:  # One deleted or closed index must not hide the others.
                if error.kind not in ("index_not_found_exception", "index_closed_exception"):
                    raise
                return Coverage(name, 0, 0)
            documents = reply["hits"]["total"]["value"]
            return Coverage(
                index.setup.name, documents, documents and reply["aggregations"]["tagged"]["doc_count"]
            )

        return self._coverage.get(name, count)

    def ask(self, index: SearchIndex, body: Json) -> Any:
        """One search, answered by every shard or not at all."""
        path = path_of(index.setup.name, "_search")
        # The same copies of the shards answer a query each time, so ties fall the same way on every page.
        params = WHOLE | {"preference": crc32(msgspec.json.encode(body.get("query")))}
        try:
            reply = self.cluster.send("POST", path, msgspec.json.encode(body), params=params)
        except ClusterError as error:
            if "maxClauseCount" in error.reason or "too many clauses" in error.reason:
                raise InvalidRequest(
                    "The search has more words than the cluster takes. Shorten it."
                ) from None
            if error.status == 400 and "failed to create query" in error.reason:
                raise InvalidRequest(
                    f"A filter does not fit its field ({error.reason}). Remove it."
                ) from None
            raise
        # Not msgspec: one stored document that is not valid Unicode would fail the whole page.
        answer = json.loads(reply.decode(errors="replace"))
        if answer["timed_out"] or answer["_shards"]["failed"]:
            raise Unavailable(
                f"Some shards of {index.setup.name} did not answer. Check the cluster's health."
            )
        return answer

    def _hits_body(self, index: SearchIndex, request: SearchRequest) -> Json:
        first = top_hits_body(index, request, self._boosting)
        top_hits = self.ask(index, first)["hits"]["hits"] if first else []
        return hits_body(index, request, top_hits, self._boosting)

    def _count(self, index: SearchIndex, request: SearchRequest) -> tuple[int, list[Facet]]:
        facets, ask = Facets(index, request), partial(self.ask, index)
        facets.shortlist(ask)
        reply = ask(counts_body(index, request, facets))
        return reply["hits"]["total"]["value"], facets.read(reply.get("aggregations", {}), ask)
