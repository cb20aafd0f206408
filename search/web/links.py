"""The page's links. Each is the present search with one thing changed, so all state is in the URL."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Any
from urllib.parse import quote_plus

from swkeys.search.request import MOST_FACET_VALUES, MOST_TOPICS, FindRequest, SearchRequest
from swkeys.search.results import Hit

_DEFAULTS = SearchRequest().model_dump()
_FINDING = frozenset(FindRequest.model_fields)


@lru_cache(maxsize=20_000)
def _encoded(text: str) -> str:
    return quote_plus(text)


def _query_string(pairs: Iterable[tuple[str, str]]) -> str:
    """As `urlencode`, in a fraction of its time: a page has over a hundred links, much alike."""
    return "&".join([f"{name}={_encoded(value)}" for name, value in pairs])


class Links:
    """Addresses are relative, so the page also works under a reverse proxy's path."""

    def __init__(self, request: SearchRequest) -> None:
        self._request = request
        self._state = {name: value for name, value in request if value != _DEFAULTS[name] and name != "page"}
        self._unchanged = self.to(within="")

    def parameters(self, **changes: Any) -> list[tuple[str, str]]:
        """Without defaults, and back on the first page unless `page` is among the changes."""
        return [
            (name, str(item).lower() if isinstance(item, bool) else str(item))
            for name, value in (self._state | changes).items()
            if value != _DEFAULTS[name]
            for item in (value if isinstance(value, tuple) else (value,))
        ]

    def to(self, **changes: Any) -> str:
        return "./?" + _query_string(self.parameters(**changes))

    def here(self, **changes: Any) -> str:
        """For a change that leaves the hits as they are, and so stays on their page."""
        return self.to(page=self._request.page, **changes)

    def topics(self) -> str:
        return "topics?" + _query_string(pair for pair in self.parameters() if pair[0] in _FINDING)

    def topic(self, topic: str) -> str:
        return self.to(topic=_toggled(self._request.topic, topic)[-MOST_TOPICS:], within="")

    def within_topic(self, topic: str) -> str:
        return self.to(within="") if topic in self._request.topic else self.topic(topic)

    def narrowed_to(self, tag: str) -> str:
        """Those of the results that have the keyword. Under "match any", choosing it would add others."""
        if self._request.match == "any" and self._request.keyword:
            return self.within_topic(tag)
        return self.keyword(tag)

    def keyword(self, tag: str) -> str:
        chosen, excluded = self._request.keyword, self._request.exclude
        if tag not in chosen and tag not in excluded:
            return f"{self._unchanged}&keyword={_encoded(tag)}"
        return self.to(keyword=_toggled(chosen, tag), exclude=_without(excluded, tag), within="")

    def exclude(self, tag: str) -> str:
        chosen, excluded = self._request.keyword, self._request.exclude
        if tag not in chosen and tag not in excluded and not self._request.within:
            return f"{self._unchanged}&exclude={_encoded(tag)}"
        return self.to(keyword=_without(chosen, tag), exclude=_toggled(excluded, tag))

    def broader(self, label: str) -> str:
        return self.to(broader=_toggled(self._request.broader, label))

    def filter(self, chosen: str) -> str:
        return self.to(filter=_toggled(self._request.filter, chosen))

    def period(self, field: str, period: str) -> str:
        """A month takes the place of its year, and gives it back. A year takes the place of its months."""
        chosen, year = f"{field}:{period}", f"{field}:{period[:4]}"
        kept = tuple(
            other
            for other in self._request.filter
            if other == chosen or not (other == year or other.startswith(f"{chosen}-"))
        )
        kept = _toggled(kept, chosen)
        if chosen != year and not any(other.startswith(year) for other in kept):
            kept += (year,)
        return self.to(filter=kept)

    def unfiltered(self) -> str:
        return self.to(keyword=(), exclude=(), topic=(), broader=(), filter=(), match="all", within="")

    def more_values(self) -> str | None:
        shown = self._request.values
        return self.here(values=min(3 * shown, MOST_FACET_VALUES)) if shown < MOST_FACET_VALUES else None

    def document(self, hit: Hit) -> str:
        source = {} if hit.index == self._request.index else {"source": hit.index}
        routing = {"routing": hit.routing} if hit.routing else {}
        return "document?" + _query_string(
            ({"index": self._request.index, "id": hit.id} | source | routing).items()
        )

    def pages(self, total: int) -> list[int]:
        """The page numbers to offer: the first, and those around this one."""
        request = self._request
        last = min(-(-total // max(request.size, 1)), request.last_page)
        first = max(1, min(request.page - 2, last - 4))
        return sorted({1, *range(first, min(first + 4, last) + 1)})


def _without(values: tuple[str, ...], value: str) -> tuple[str, ...]:
    return tuple(other for other in values if other != value)


def _toggled(values: tuple[str, ...], value: str) -> tuple[str, ...]:
    return _without(values, value) if value in values else (*values, value)
