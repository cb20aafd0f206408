"""The aggregations behind the facets, and the reading of their replies."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal
from unicodedata import normalize

from swkeys.cluster.reading.queries import all_of
from swkeys.search.indices import SearchIndex
from swkeys.search.matching import Json, alternatives, chosen_values, matching_query
from swkeys.search.request import SearchRequest
from swkeys.search.results import Facet, FacetValue
from swkeys.search.text.words import UNSPACED

# Judging a keyword costs a look-up in every segment, so only this many of the commonest are judged.
_CANDIDATES = 300
_BEFORE_A_WORD = "(.*[ /.\\-\u3041-\u9fff])?"


def beginning_with(fragment: str) -> str:
    """A Lucene pattern for values with a word that begins so, in any case. Japanese matches anywhere."""

    def either_case(character: str) -> str:
        forms = sorted({form for form in (character, character.lower(), character.upper()) if len(form) == 1})
        return f"[{''.join(forms)}]" if character.isalnum() else f"\\{character}"

    fragment = " ".join(normalize("NFKC", fragment).split())
    before = ".*" if UNSPACED.match(fragment) else _BEFORE_A_WORD
    return f"{before}{''.join(map(either_case, fragment))}.*"


@dataclass(frozen=True)
class _Plan:
    name: str
    path: str
    kind: Literal["tags", "keyword", "date"]
    chosen: Sequence[str]
    others: list[Json]
    """The filters of the other facets."""


class Facets:
    """The facets of one request."""

    def __init__(self, index: SearchIndex, request: SearchRequest) -> None:
        self._index, self._request = index, request
        self._candidates: list[str] = []
        filters, chosen = alternatives(index, request), chosen_values(index, request)

        def plan(name: str, path: str, kind: Any, values: Sequence[str]) -> _Plan:
            return _Plan(name, path, kind, values, [query for of, query in filters.items() if of != name])

        terms = index.setup.terms_field
        self._plans = [plan(terms, terms, "tags", request.keyword)] + [
            plan(name, path, "date" if is_date else "keyword", chosen.get(name, ()))
            for name, (path, is_date) in index.facet_fields.items()
        ]

    def shortlist(self, search: Callable[[Json], Any]) -> None:
        """Optional: makes distinctive keywords many times quicker, by asking for the commonest first."""
        if self._is_distinctive(tags := self._plans[0]):
            query = all_of(matching_query(self._index, self._request), *tags.others)
            commonest = {"terms": self._terms(tags, _CANDIDATES) | {"shard_size": 2 * _CANDIDATES}}
            reply = search({"size": 0, "query": query, "aggs": {"values": commonest}})
            self._candidates = list(_counts(_buckets(reply.get("aggregations", {}))))

    def aggregations(self) -> Json:
        named = {}
        for position, plan in enumerate(self._plans):
            named[_name(position)] = _filtered(plan, self._listing(plan))
            if plan.chosen and plan.kind != "date":
                named[f"{_name(position)}_chosen"] = _filtered(plan, _counting(plan.path, plan.chosen))
        return named

    def read(self, replies: Mapping[str, Any], search: Callable[[Json], Any]) -> list[Facet]:
        """`search` is asked again for any count that some shard may have left out."""
        facets = []
        for position, plan in enumerate(self._plans):
            listed = _buckets(replies.get(_name(position), {}))
            if plan.kind == "date":
                facets.append(self._periods(plan, listed))
                continue
            listed = [bucket for bucket in listed if _value(bucket) not in plan.chosen]
            shown = listed[: self._request.values]
            counts = _counts(shown)
            # The distinctive ones never state their error.
            if doubtful := [_value(b) for b in shown if b.get("doc_count_error_upper_bound", 1)]:
                counts |= self._recount(plan, doubtful, search)
            if not self._is_distinctive(plan):
                counts = dict(sorted(counts.items(), key=lambda item: -item[1]))
            of_chosen = _counts(_buckets(replies.get(f"{_name(position)}_chosen", {})))
            values = [FacetValue(value, of_chosen.get(value, 0), True) for value in plan.chosen]
            values += [FacetValue(value, count) for value, count in counts.items()]
            facets.append(Facet(plan.name, plan.kind, values, len(listed) > len(shown)))
        return facets

    def _is_distinctive(self, plan: _Plan) -> bool:
        """Nothing sets the whole index apart from itself."""
        request = self._request
        by_keyword = request.keyword and request.match == "all"
        narrowed = request.q.strip() or request.filter or request.exclude or by_keyword
        return plan.kind == "tags" and request.order == "distinctive" and bool(narrowed)

    def _listing(self, plan: _Plan) -> Json:
        if plan.kind == "date":
            months = {"aggs": {"months": _histogram(plan.path, "month", "uuuu-MM")}} if plan.chosen else {}
            return _histogram(plan.path, "year", "uuuu") | months
        # One more than is shown tells whether there are more.
        terms = self._terms(plan, self._request.values + len(plan.chosen) + 1)
        if not self._is_distinctive(plan):
            return {"terms": terms | {"show_term_doc_count_error": True}}
        if self._candidates:
            terms |= {"include": self._candidates, "shard_size": _CANDIDATES}
        return {"significant_terms": terms | {"min_doc_count": 1}}

    def _terms(self, plan: _Plan, size: int) -> Json:
        terms: Json = {"field": plan.path, "size": size, "shard_size": 25 + 4 * size}
        if plan.kind == "tags" and self._request.within.strip():
            terms["include"] = beginning_with(self._request.within)
        return terms

    def _recount(self, plan: _Plan, values: list[str], search: Callable[[Json], Any]) -> dict[str, int]:
        query = all_of(
            {"terms": {plan.path: values}}, matching_query(self._index, self._request), *plan.others
        )
        reply = search({"size": 0, "query": query, "aggs": {"values": _counting(plan.path, values)}})
        return _counts(_buckets(reply["aggregations"]))

    def _periods(self, plan: _Plan, buckets: list[Json]) -> Facet:
        def listed(counts: dict[str, int], chosen: set[str]) -> list[tuple[str, int]]:
            return sorted((dict.fromkeys(chosen, 0) | counts).items(), reverse=True)

        chosen_years = {period[:4] for period in plan.chosen}
        months = {_value(year): _counts(year["months"]["buckets"]) for year in buckets if "months" in year}
        years = listed(_counts(buckets), chosen_years)
        values = []
        for rank, (year, count) in enumerate(years):
            if year in chosen_years:
                chosen = {period for period in plan.chosen if period.startswith(f"{year}-")}
                children = [FacetValue(m, n, m in chosen) for m, n in listed(months.get(year, {}), chosen)]
                values.append(FacetValue(year, count, year in plan.chosen, children))
            elif rank < self._request.values:
                values.append(FacetValue(year, count))
        return Facet(plan.name, plan.kind, values, len(values) < len(years))


def _name(position: int) -> str:
    """Not the field's own name, which may hold characters that an aggregation's name may not."""
    return f"facet_{position}" if position else "keywords"


def _filtered(plan: _Plan, aggregation: Json) -> Json:
    return {"filter": all_of(*plan.others), "aggs": {"values": aggregation}} if plan.others else aggregation


def _counting(path: str, values: Sequence[str]) -> Json:
    """Exact, as every shard reports every one of the values."""
    return {"terms": {"field": path, "include": list(values), "size": len(values)}}


def _histogram(path: str, interval: str, form: str) -> Json:
    settings = {"field": path, "calendar_interval": interval, "format": form, "min_doc_count": 1}
    return {"date_histogram": settings}


def _buckets(reply: Mapping[str, Any]) -> list[Json]:
    return _buckets(reply["values"]) if "values" in reply else list(reply.get("buckets", ()))


def _value(bucket: Json) -> str:
    return str(bucket.get("key_as_string", bucket["key"]))


def _counts(buckets: list[Json]) -> dict[str, int]:
    return {_value(bucket): bucket["doc_count"] for bucket in buckets}
