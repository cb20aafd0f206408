"""What a search asks for. The page's URL, the API, the command and Python all use these names."""

from collections.abc import Callable
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator, model_validator

from swkeys.search.errors import InvalidRequest

LONGEST_QUERY = 500
LONGEST_FRAGMENT = 100
DEEPEST_RESULT = 1000
MOST_FILTERS = 50
MOST_FACET_VALUES = 200


class CheckedRequest(BaseModel):
    """Bad values raise `InvalidRequest`, so every interface shows the same message."""

    model_config = ConfigDict(frozen=True, use_attribute_docstrings=True)

    index: str = ""
    """An index, alias, pattern or data stream as it was given to `swkeys setup`. Default: the first."""

    @model_validator(mode="wrap")
    @classmethod
    def _explain_faults(cls, given: Any, validate: Callable[[Any], Self]) -> Self:
        try:
            return validate(given)
        except ValidationError as error:
            fault = error.errors()[0]
            name = fault["loc"][0]
            if fault["type"] == "string_too_long":
                raise InvalidRequest(
                    f"The search text ({name}) has {len(fault['input']):,} characters, and the limit is "
                    f"{fault['ctx']['max_length']}. Shorten it."
                ) from None
            raise InvalidRequest(f"The value of {name} can't be used. {fault['msg']}.") from None


class SearchRequest(CheckedRequest):
    q: str = Field(default="", max_length=LONGEST_QUERY)
    """Words to find. It has no operators: every character is text. Empty finds every document."""
    keyword: tuple[str, ...] = Field(default=(), max_length=MOST_FILTERS)
    """Keep documents with this keyword. Repeatable."""
    match: Literal["all", "any"] = "all"
    """Whether a document needs all of the chosen keywords, or any one."""
    exclude: tuple[str, ...] = Field(default=(), max_length=MOST_FILTERS)
    """Drop documents with this keyword. Repeatable."""
    filter: tuple[str, ...] = Field(default=(), max_length=MOST_FILTERS)
    """FIELD:VALUE for a configured facet field; a date is 2024 or 2024-05. One field's values are ORed."""
    order: Literal["common", "distinctive"] = "common"
    """List the commonest keywords of the results, or those most distinctive of them."""
    within: str = Field(default="", max_length=LONGEST_FRAGMENT)
    """List only keywords with a word that begins with this."""
    values: int = Field(default=10, ge=1, le=MOST_FACET_VALUES)
    """How many values each facet lists."""
    boost: bool = True
    """Let keywords improve the order. It never changes which documents are found."""
    partial: bool = False
    """The last word may be unfinished, as while typing."""
    page: int = Field(default=1, ge=1)
    """From 1. Paging ends at result 1,000."""
    size: int = Field(default=10, ge=0, le=DEEPEST_RESULT)
    """Results on a page."""

    @field_validator("keyword", "exclude", "filter")
    @classmethod
    def _distinct(cls, values: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(value for value in values if value))

    @model_validator(mode="after")
    def _within_depth(self) -> Self:
        if self.page > self.last_page:
            raise InvalidRequest(
                f"Paging ends at result {DEEPEST_RESULT:,}, which is page {self.last_page}. "
                "Narrow the search with more keywords or filters."
            )
        return self

    @property
    def last_page(self) -> int:
        return DEEPEST_RESULT // max(self.size, 1)

    @property
    def is_filtered(self) -> bool:
        return bool(self.keyword or self.exclude or self.filter)


class SuggestRequest(CheckedRequest):
    q: str = Field(default="", max_length=LONGEST_FRAGMENT)
    """The beginning of any word of a keyword."""
    size: int = Field(default=8, ge=1, le=MOST_FACET_VALUES)
    """How many keywords to suggest."""


class DocumentRequest(CheckedRequest):
    id: str = Field(min_length=1)
    """The document's `_id`."""
    source: str = ""
    """The hit's own `index`. It tells apart equal ids behind one alias or pattern."""
