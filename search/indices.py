"""The indices that may be searched, and how their fields are mapped."""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

import msgspec

from swkeys.cluster.connection import Cluster, path_of
from swkeys.cluster.setups import Setup, list_setups, load_setup
from swkeys.keywords.options import Options
from swkeys.search.errors import Missing

if TYPE_CHECKING:
    from swkeys.keywords.extractor import Extractor

T = TypeVar("T")
_TEXT_TYPES = {"text", "match_only_text", "search_as_you_type"}
_SECONDS_REMEMBERED = 5
_DATE_TYPES = {"date", "date_nanos"}


class FacetField(NamedTuple):
    path: str
    is_date: bool = False


@dataclass(frozen=True)
class SearchIndex:
    """All that a query needs to know about an index."""

    setup: Setup
    text_fields: Mapping[str, Sequence[str]]
    """The fields to match, under the path of the nested object that holds them, or else under ""."""
    facet_fields: Mapping[str, FacetField] = field(default_factory=dict)

    @cached_property
    def options(self) -> Options:
        """Read once: a block list can have thousands of entries."""
        return self.setup.options

    @cached_property
    def extractor(self) -> "Extractor":
        return _extractor(self.options)

    @property
    def shown_fields(self) -> list[str]:
        """No other part of a document is ever fetched."""
        setup = self.setup
        return [*setup.fields, *setup.display, *setup.tag_fields]


@lru_cache(maxsize=64)
def _extractor(options: Options) -> "Extractor":
    # Loading it takes half a second, which a search without boosting need not wait for.
    from swkeys.keywords.extractor import Extractor

    return Extractor(options)


class Recent:
    """Remembers each answer for some seconds."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._answers: dict[object, tuple[float, Any]] = {}

    def get(self, key: object, ask: Callable[[], T]) -> T:
        answer: T
        expiry, answer = self._answers.get(key, (0.0, None))
        if time.monotonic() >= expiry:
            answer = ask()
            self._answers[key] = time.monotonic() + self._seconds, answer
        return answer


class ServedIndices:
    """Every index that is set up, or only `names`. A name may be an alias of an index that is set up."""

    def __init__(self, cluster: Cluster, names: Sequence[str] = ()) -> None:
        self._cluster, self._names = cluster, names
        self._recent = Recent(_SECONDS_REMEMBERED)

    def names(self) -> list[str]:
        return list(self._setups())

    def get(self, name: str = "") -> SearchIndex:
        setups = self._setups()
        if not setups or (name and name not in setups):
            self._recent = Recent(_SECONDS_REMEMBERED)  # It may have been set up a moment ago.
            setups = self._setups()
        if not setups:
            raise Missing("No index is set up yet. Run: swkeys setup INDEX --field title --field text")
        if (setup := setups.get(name or next(iter(setups)))) is None:
            raise Missing(f"{name[:100]} is not set up for search. Choose one of: {', '.join(setups)}.")
        return self._recent.get(("index", setup.name), lambda: self._describe(setup))

    def _setups(self) -> dict[str, Setup]:
        return self._recent.get("setups", self._load)

    def _load(self) -> dict[str, Setup]:
        if not self._names:
            return {setup.name: setup for setup in list_setups(self._cluster)}
        return {
            name: msgspec.structs.replace(load_setup(self._cluster, name), name=name) for name in self._names
        }

    def _describe(self, setup: Setup) -> SearchIndex:
        paths = [form for path in (*setup.fields, *setup.facets) for form in (path, f"{path}.*")]
        reply = self._cluster.request("GET", path_of(setup.name, "_field_caps"), params={"fields": paths})
        mapped: dict[str, dict[str, Any]] = reply["fields"]

        def forms(path: str) -> list[str]:
            """The field, then its multi-fields."""
            if mapped.get(path, {}).keys() & {"object", "nested"}:
                return []
            return sorted(name for name in mapped if name == path or name.startswith(f"{path}."))

        text_fields: dict[str, list[str]] = {}
        for path in setup.fields:
            parents = [name for name in mapped if path.startswith(f"{name}.") and "nested" in mapped[name]]
            analysed = next((name for name in forms(path) if mapped[name].keys() & _TEXT_TYPES), path)
            text_fields.setdefault(max(parents, key=len, default=""), []).append(analysed)
        facet_fields = {}
        for path in setup.facets:
            for name in forms(path):
                if all(kind["aggregatable"] for kind in mapped[name].values()):
                    facet_fields[path] = FacetField(name, mapped[name].keys() <= _DATE_TYPES)
                    break
        return SearchIndex(setup, text_fields, facet_fields)
