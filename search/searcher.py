"""Runs searches. The page, the API and the command all come through here."""

import json
from collections.abc import Sequence
from typing import Any

import msgspec

from swkeys.cluster.connection import Cluster, ClusterError, NotFound, Unavailable, path_of
from swkeys.cluster.queries import WHOLE
from swkeys.search.boosting import DEFAULT_BOOSTING, Boosting
from swkeys.search.catalog import Catalog, Recent, SearchIndex
from swkeys.search.errors import InvalidRequest
from swkeys.search.facets import Facets
from swkeys.search.highlight import Highlighter
from swkeys.search.hits import shown_hit
from swkeys.search.matching import Json
from swkeys.search.query import search_body, top_hits_body
from swkeys.search.request import SearchRequest, SuggestRequest
from swkeys.search.results import Coverage, FacetValue, Results


class Searcher:
    """Searches every index that is set up, or only `indices`. Keep one; threads may share it."""

    def __init__(
        self, cluster: Cluster, indices: Sequence[str] = (), boosting: Boosting = DEFAULT_BOOSTING
    ) -> None:
        self.cluster, self.catalog, self._boosting = cluster, Catalog(cluster, indices), boosting
        self._coverage = Recent(2)

    def search(self, request: SearchRequest) -> Results:
        index = self.catalog.get(request.index)
        reply = self.ask(index, self.query_body(request))
        highlighter = Highlighter.of(request, index.setup.options.language)
        return Results(
            total=reply["hits"]["total"]["value"],
            hits=[shown_hit(hit, index.setup, highlighter) for hit in reply["hits"]["hits"]],
            facets=Facets(index, request).read(reply.get("aggregations", {}), lambda b: self.ask(index, b)),
        )

    def query_body(self, request: SearchRequest) -> Json:
        """What `search` sends. To expand a boosted query, this first asks the cluster for its top hits."""
        index = self.catalog.get(request.index)
        first = top_hits_body(index, request, self._boosting)
        top_hits = self.ask(index, first)["hits"]["hits"] if first else []
        return search_body(index, request, top_hits, self._boosting)

    def suggest(self, request: SuggestRequest) -> list[FacetValue]:
        index = self.catalog.get(request.index)
        keywords_only = SearchIndex(index.setup, index.text_fields)
        facets = Facets(keywords_only, SearchRequest(within=request.q, values=request.size))
        reply = self.ask(index, {"size": 0, "aggs": facets.aggregations()})
        return facets.read(reply.get("aggregations", {}), lambda body: self.ask(index, body))[0].values

    def coverage(self, name: str = "") -> Coverage:
        def count() -> Coverage:
            try:
                index = self.catalog.get(name)
                tagged = {"tagged": {"filter": index.setup.is_tagged}}
                reply = self.ask(index, {"size": 0, "track_total_hits": True, "aggs": tagged})
            except NotFound:
                return Coverage(name, 0, 0)
            documents = reply["hits"]["total"]["value"]
            return Coverage(
                index.setup.name, documents, documents and reply["aggregations"]["tagged"]["doc_count"]
            )

        return self._coverage.get(name, count)

    def ask(self, index: SearchIndex, body: Json) -> Any:
        """One search, answered by every shard or not at all."""
        path = path_of(index.setup.name, "_search")
        # The same copies of the shards answer each time, so ties fall the same way on every page.
        params = WHOLE | {"preference": "swkeys"}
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
