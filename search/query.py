"""The query body. Nothing here talks to a cluster."""

from collections.abc import Sequence
from typing import Any

from swkeys.cluster.reading.queries import all_of
from swkeys.cluster.setups import DEFAULT_TARGET, Setup
from swkeys.keywords.options import Options
from swkeys.search.boosting import DEFAULT_BOOSTING, Boosting, boost_clauses, tag_clause
from swkeys.search.errors import InvalidRequest
from swkeys.search.facets import Facets
from swkeys.search.indices import SearchIndex
from swkeys.search.matching import Json, alternatives, matching_query
from swkeys.search.request import SearchRequest


def query_body(
    q: str,
    fields: Sequence[str],
    *,
    top_hits: Sequence[Json] = (),
    target: str = DEFAULT_TARGET,
    options: Options | None = None,
    **request: Any,
) -> Json:
    """The body of a boosted, faceted search for `q` in `fields`, to send with your own client.

    `top_hits` are the raw hits of the same search with `boost=False`; their keywords expand the query,
    which is where most of the gain is. `target` and `options` are those given to `swkeys setup`.
    `request` takes any field of `SearchRequest`, such as `keyword=["solar panel"]` or `page=2`.
    """
    if isinstance(fields, str) or not fields:
        raise InvalidRequest("fields must be a list of the text fields, such as ['title', 'text'].")
    if unknown := request.keys() - SearchRequest.model_fields.keys():
        raise InvalidRequest(
            f"Unknown {sorted(unknown)}. Choose from: {', '.join(SearchRequest.model_fields)}."
        )
    setup = Setup(name="", fields=tuple(fields), target=target, extraction=(options or Options()).to_dict())
    index, asked = SearchIndex(setup, {"": fields}), SearchRequest(q=q, **request)
    body = whole_body(counts_body(index, asked), hits_body(index, asked, top_hits, DEFAULT_BOOSTING))
    del body["_source"]  # What to fetch is the caller's choice.
    return body


def whole_body(counts: Json, hits: Json) -> Json:
    return counts | hits | {"track_total_hits": True}


def counts_body(index: SearchIndex, request: SearchRequest, facets: Facets | None = None) -> Json:
    """The total and the facets."""
    aggregations = (facets or Facets(index, request)).aggregations()
    return _matching(index, request) | {"size": 0, "track_total_hits": True, "aggs": aggregations}


def hits_body(
    index: SearchIndex, request: SearchRequest, top_hits: Sequence[Json], boosting: Boosting
) -> Json:
    body = _matching(index, request) | {
        "from": (request.page - 1) * request.size,
        "size": request.size,
        "track_total_hits": False,
        "_source": index.shown_fields,
    }
    if _boosts_words(request):
        # A rescore, as scoring every match with dozens more clauses takes several times as long.
        if clauses := boost_clauses(index, request.q, top_hits[: boosting.hits], boosting):
            rescoring = {"rescore_query": {"bool": {"should": clauses}}}
            body["rescore"] = {"window_size": boosting.window, "query": rescoring}
    elif request.boost and request.keyword and not request.q.strip():
        by_weight = [tag_clause(index, tag, 1) for tag in request.keyword]
        body["query"] = {"bool": {"filter": body["query"], "should": by_weight}}
    return body


def top_hits_body(index: SearchIndex, request: SearchRequest, boosting: Boosting) -> Json | None:
    """The quick search whose hits expand the real one, if that is to be expanded."""
    if not (_boosts_words(request) and boosting.top_words):
        return None
    return _matching(index, request) | {
        "size": boosting.hits,
        "track_total_hits": False,
        "_source": index.setup.tag_fields,
    }


def _matching(index: SearchIndex, request: SearchRequest) -> Json:
    body = {"query": matching_query(index, request)}
    if filters := alternatives(index, request):
        body["post_filter"] = all_of(*filters.values())
    return body


def _boosts_words(request: SearchRequest) -> bool:
    return bool(request.boost and request.size and request.q.strip())
