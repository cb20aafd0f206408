"""Applies what a person or a language model decided to the tags that a document would have."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from swkeys.keywords.core.types import Keyword

Listed = Callable[[Sequence[str]], list[str | None]]
"""Gives each tag as the owner's lists have it: renamed, the same, or None if it is blocked."""

_JOINERS = re.compile(r"[\s'’_-]+")
_LONGEST_WITH_OWN_S = 3  # "aws", "ios" and "gas" are no plurals


class Choices(NamedTuple):
    """One decider's choices for one document."""

    added: tuple[str, ...] = ()
    kept: tuple[Keyword, ...] = ()
    removed: tuple[str, ...] = ()
    room: int | None = None
    """How many other tags may stand beside the added and kept ones. None is as many as fit."""
    is_cut: bool = False
    """Whether only as many of its tags count as a document may have. A person's all count."""


def tag_key(tag: str) -> str:
    """Returns what the spellings of a tag share, so that a decision outlasts a change of spelling."""
    if not (tag.isascii() and (key := tag.replace(" ", "").lower()).isalnum()):  # most need no more
        key = _JOINERS.sub("", unicodedata.normalize("NFKC", tag).casefold())
    return key.removesuffix("s") if len(key) > _LONGEST_WITH_OWN_S else key


def same_tag(one: str, other: str) -> bool:
    return tag_key(one) == tag_key(other)


def decided_tags(
    found: Sequence[Keyword], choices: Iterable[Choices], top: int, listed: Listed, own: int = 0
) -> list[Keyword]:
    """Returns the tags, best first, after each decider in turn has had its say. Later ones outrank earlier.

    The first `own` of `found` are the document's own, which only a removal takes away. A removed tag leaves
    its place empty, or a reviewer would have to judge its successor next.
    """
    firm, loose = list(found[:own]), list(found[own:])
    for added, kept, removed, room, is_cut in choices:
        wanted = [*(Keyword(tag, 1.0) for tag in added), *kept]
        names = listed([text for text, _ in wanted])
        chosen = [Keyword(name, weight) for name, (_, weight) in zip(names, wanted, strict=True) if name]
        taken = {tag_key(text) for text in (*removed, *filter(None, listed(removed)), *dict(chosen))}
        firm = _distinct(chosen)[: top if is_cut else None] + [
            keyword for keyword in firm if tag_key(keyword.text) not in taken
        ]
        places = max(0, top - len(firm))
        loose = [keyword for keyword in loose if tag_key(keyword.text) not in taken][:places][:room]
    return sorted(firm + loose, key=lambda keyword: -keyword.weight)


def _distinct(keywords: Iterable[Keyword]) -> list[Keyword]:
    first: dict[str, Keyword] = {}
    for keyword in keywords:
        first.setdefault(tag_key(keyword.text), keyword)
    return list(first.values())
