"""Which documents a request finds: its words, and its filters."""

import re
from collections.abc import Callable, Sequence
from typing import Any

from swkeys.search.errors import InvalidRequest
from swkeys.search.indices import SearchIndex
from swkeys.search.request import SearchRequest
from swkeys.search.text.words import SPACED_WORD, japanese_phrases, spaced_part, telling_part

Json = dict[str, Any]
_PERIOD = re.compile(r"[0-9]{4}(-(0[1-9]|1[0-2]))?")


def any_of(queries: Sequence[Json]) -> Json:
    return queries[0] if len(queries) == 1 else {"bool": {"should": list(queries)}}


def in_text(index: SearchIndex, text: str, kind: str = "most_fields", **settings: Any) -> Json:
    """`text` in any text field. `multi_match` has no syntax, so a user's text stays text."""

    def within(path: str, fields: Sequence[str]) -> Json:
        query = {"multi_match": {"query": text, "fields": fields, "type": kind, "lenient": True, **settings}}
        if path:
            return {"nested": {"path": path, "query": query, "score_mode": "max", "ignore_unmapped": True}}
        return query

    return any_of([within(path, list(fields)) for path, fields in index.text_fields.items()])


def matching_query(index: SearchIndex, request: SearchRequest) -> Json:
    """The words, and the filters that every facet has to respect."""
    terms = index.setup.terms_field
    clauses: dict[str, list[Json]] = {"must": [], "filter": [], "must_not": []}
    if request.q.strip():
        clauses["must"].append(_words(index, request, spaced_part))
        if telling_part(request.q) != spaced_part(request.q):
            # Without this, "of" alone would find every document of an index that keeps stop words.
            clauses["filter"].append(_words(index, request, telling_part))
    if request.match == "all":
        clauses["filter"] += [{"term": {terms: tag}} for tag in request.keyword]
    if request.exclude:
        clauses["must_not"].append({"terms": {terms: list(request.exclude)}})
    used = {kind: queries for kind, queries in clauses.items() if queries}
    return {"bool": used} if used else {"match_all": {}}


def alternatives(index: SearchIndex, request: SearchRequest) -> dict[str, Json]:
    """The filters of facets whose values are ORed, by facet. A facet is counted without its own."""
    filters: dict[str, Json] = {}
    if request.match == "any" and request.keyword:
        filters[index.setup.terms_field] = {"terms": {index.setup.terms_field: list(request.keyword)}}
    for name, values in chosen_values(index, request).items():
        path, is_date = index.facet_fields[name]
        filters[name] = any_of([_period(path, v) for v in values]) if is_date else {"terms": {path: values}}
    return filters


def chosen_values(index: SearchIndex, request: SearchRequest) -> dict[str, list[str]]:
    chosen: dict[str, list[str]] = {}
    for given in request.filter:
        name = max((name for name in index.facet_fields if given.startswith(f"{name}:")), key=len, default="")
        if not name:
            offered = ", ".join(index.facet_fields) or "none; add one with swkeys setup --facet FIELD"
            raise InvalidRequest(
                f"The filter {given[:100]} must be FIELD:VALUE for a facet field. The fields are: {offered}."
            )
        chosen.setdefault(name, []).append(given[len(name) + 1 :])
    return chosen


def _words(index: SearchIndex, request: SearchRequest, part: Callable[[str], str]) -> Json:
    queries = [in_text(index, phrase, "phrase") for phrase in japanese_phrases(request.q)]
    if (words := part(request.q)) or not queries:
        queries.append(in_text(index, words))
    last = SPACED_WORD.findall(request.q)[-1:]
    if request.partial and last and len(last[0]) > 1 and words.endswith(last[0]):
        queries.append(in_text(index, last[0], "bool_prefix"))
    return any_of(queries)


def _period(path: str, period: str) -> Json:
    if not _PERIOD.fullmatch(period):
        raise InvalidRequest(f"{period[:100]} is no year or month. Filter {path} as in 2024 or 2024-05.")
    first, length = (f"{period}-01", "1M") if "-" in period else (f"{period}-01-01", "1y")
    return {"range": {path: {"gte": first, "lt": f"{first}||+{length}", "format": "strict_date"}}}
