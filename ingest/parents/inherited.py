"""Puts a parent's tags behind a chunk's own, and takes them off again.

The fingerprint covers only the chunk's own tags, so a change of the parent's needs no extraction.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from swkeys.cluster.setups import Setup
from swkeys.cluster.tags import PARENT_KEYS, concept_fields, keywords_in, stored_form
from swkeys.keywords.core.types import Keyword
from swkeys.keywords.taggers.decided import Choices, tag_key
from swkeys.keywords.taggers.vocabulary.concepts import Vocabulary

_WEIGHT = 0.2
"""It is low, so that the chunks which are themselves about a tag rank first for it."""


def own_keywords(tags: Mapping[str, Any]) -> list[Keyword]:
    """Returns the keywords in our object, without those that only the parent gave."""
    keywords, inherited = keywords_in(tags), tags.get("inherited")
    if not inherited or not isinstance(inherited, list):
        return keywords
    # An owner's partial update can leave the list of earlier tags behind.
    is_current = [text for text, _ in keywords[-len(inherited) :]] == inherited
    return keywords[: -len(inherited)] if is_current else keywords


def refused(terms: Sequence[str], decided: Iterable[Choices], setup: Setup) -> list[str]:
    """Returns the tags that a chunk must not inherit: all, once a person has confirmed its list."""
    removed: list[str] = []
    for choices in decided:
        removed += terms if choices.room == 0 and not choices.is_cut else choices.removed
    return [name for tag in removed for name in (tag, setup.options.renamed.get(tag, tag))]


def with_parent(
    tags: Mapping[str, Any], terms: Sequence[str], removed: Iterable[str], vocabulary: Vocabulary | None
) -> dict[str, Any]:
    """Returns our object with `terms` as its parent's tags. Those that a reviewer `removed` stay off."""
    own = own_keywords(tags)
    taken = {tag_key(text) for text in removed}
    inherited = [term for term in terms if term not in dict(own) and tag_key(term) not in taken]
    weight = min([_WEIGHT, *(weight for _, weight in own)])
    keywords = own + [Keyword(term, weight) for term in inherited]
    marks = {"parent_terms": list(terms), "inherited": inherited, "fingerprint": tags.get("fingerprint")}
    return (
        stored_form(keywords) | concept_fields(keywords, vocabulary) | {k: v for k, v in marks.items() if v}
    )


def are_same(one: Mapping[str, Any], other: Mapping[str, Any]) -> bool:
    """Returns whether two of our objects have the same tags, and the same from their parent."""
    return all((one.get(key) or []) == (other.get(key) or []) for key in ("terms", *PARENT_KEYS))
