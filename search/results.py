"""What a search gives back. These are also the JSON of the API and of `swkeys search`."""

from dataclasses import dataclass, field
from typing import Literal

from swkeys.keywords.types import Explanation


@dataclass(frozen=True)
class Tag:
    """A stored keyword. Its weight is from 0 to 1, and comparable between documents."""

    text: str
    weight: float


@dataclass(frozen=True)
class Fragment:
    """A piece of plain text, never markup. `match` says whether to highlight it."""

    text: str
    match: bool = False


@dataclass(frozen=True)
class Hit:
    """One document. `index` is the concrete index that holds it; `fields` are those set for display."""

    id: str
    index: str
    score: float
    title: str
    keywords: list[Tag]
    snippet: list[Fragment]
    fields: dict[str, list[str]]


@dataclass(frozen=True)
class FacetValue:
    """`count` is exact. A chosen year has its months as `children`."""

    value: str
    count: int
    selected: bool = False
    children: list["FacetValue"] = field(default_factory=list)


@dataclass(frozen=True)
class Facet:
    """`more` says that there are further values. The facet of kind `tags` comes first."""

    field: str
    kind: Literal["tags", "keyword", "date"]
    values: list[FacetValue]
    more: bool


@dataclass(frozen=True)
class Results:
    """One page of hits, with facets over all `total` of them."""

    total: int
    hits: list[Hit]
    facets: list[Facet]


@dataclass(frozen=True)
class Coverage:
    """How far tagging has come in an index."""

    index: str
    documents: int
    tagged: int

    @property
    def is_behind(self) -> bool:
        """A live index always has a few documents waiting, which is not worth a notice."""
        return self.tagged < 0.99 * self.documents


@dataclass(frozen=True)
class DocumentView:
    """One document, and why it has its keywords. If there is no `explanation`, `note` says why."""

    document: Hit
    text: str
    explanation: Explanation | None
    note: str
    related: list[Hit]
