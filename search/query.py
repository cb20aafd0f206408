"""The query body. Nothing here talks to a cluster."""

from collections.abc import Sequence
from typing import Any

from swkeys.cluster.queries import all_of
from swkeys.cluster.setups import DEFAULT_TARGET, Setup
from swkeys.keywords.options import Options
from swkeys.search.boosting import DEFAULT_BOOSTING, Boosting, boost_clauses, tag_clause
from swkeys.search.catalog import SearchIndex
from swkeys.search.errors import InvalidRequest
from swkeys.search.facets import Facets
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
    body = search_body(SearchIndex(setup, {"": fields}), SearchRequest(q=q, **request), top_hits)
    # What to fetch is the caller's choice.
    del body["_source"]
    return body


def search_body(
    index: SearchIndex,
    request: SearchRequest,
    top_hits: Sequence[Json] = (),
    boosting: Boosting = DEFAULT_BOOSTING,
) -> Json:
    body: Json = {
        "query": matching_query(index, request),
        "from": (request.page - 1) * request.size,
        "size": request.size,
        "track_total_hits": True,
        "_source": index.shown_fields,
        "aggs": Facets(index, request).aggregations(),
    }
    if filters := alternatives(index, request):
        body["post_filter"] = all_of(*filters.values())
    if _boosts_words(request):
        # A rescore, as scoring every match with some fifty more clauses takes several times as long.
        if clauses := boost_clauses(index, request.q, top_hits[: boosting.hits], boosting):
            rescoring = {"rescore_query": {"bool": {"should": clauses}}}
            body["rescore"] = {"window_size": boosting.window, "query": rescoring}
    elif request.boost and request.keyword and not request.q.strip():
        by_weight = [tag_clause(index, tag, 1) for tag in request.keyword]
        body["query"] = {"bool": {"filter": body["query"], "should": by_weight}}
    return body


def top_hits_body(index: SearchIndex, request: SearchRequest, boosting: Boosting) -> Json | None:
    """The quick search whose hits expand the real one, if that is to be expanded."""
    if not (_boosts_words(request) and boosting.expands):
        return None
    filters = list(alternatives(index, request).values())
    query = matching_query(index, request)
    return {
        "query": {"bool": {"must": query, "filter": filters}} if filters else query,
        "size": boosting.hits,
        "track_total_hits": False,
        "_source": [index.setup.terms_field, index.setup.weights_field],
    }


def _boosts_words(request: SearchRequest) -> bool:
    return bool(request.boost and request.size and request.q.strip())
