"""The stored form of a document's keywords, and the query clause that ranks by their weights."""

from bisect import bisect
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

from swkeys import mappings
from swkeys.cluster.setups import Setup
from swkeys.keywords.core.types import Document, Keyword
from swkeys.keywords.taggers.vocabulary.concepts import Vocabulary
from swkeys.keywords.text.fields import FieldedDocument
from swkeys.keywords.text.tag_lists import parted_tags

STEPS = {f"w{percent}": percent / 100 for percent in (5, 10, 20, 35, 55, 80)}
"""Each tag is also indexed in the one of these fields whose weight is nearest to its own."""
CONCEPT_KEYS = ("concepts", "broader")
PARENT_KEYS = ("parent_terms", "inherited")
"""A chunk has its parent's tags in the first, and those of them that it owes to the parent in the second."""
FORMAT_1_KEYS = frozenset(("weights", "corpus_size"))
OUR_KEYS = frozenset((*mappings.load("tags")["properties"], "term_weights", *PARENT_KEYS, *FORMAT_1_KEYS))

_STEP_NAMES = list(STEPS)
_BETWEEN_STEPS = [(lower + higher) / 2 for lower, higher in pairwise(STEPS.values())]


def stored_form(keywords: Sequence[Keyword]) -> dict[str, Any]:
    """Returns our object for a document's source, but for its fingerprint."""
    terms = [text for text, _ in keywords]
    weights = [round(weight * 1e4) / 1e4 for _, weight in keywords]  # as round(weight, 4), in half the time
    stored: dict[str, Any] = {"terms": terms, "term_weights": weights}
    for text, weight in zip(terms, weights, strict=True):
        stored.setdefault(_STEP_NAMES[bisect(_BETWEEN_STEPS, weight)], []).append(text)
    return stored


def concept_fields(keywords: Sequence[Keyword], vocabulary: Vocabulary | None) -> dict[str, list[str]]:
    """Returns the further parts of our object: the tags' ids, and their labels with all broader ones."""
    if vocabulary is None:
        return {}
    terms = [text for text, _ in keywords]
    found = zip(CONCEPT_KEYS, (vocabulary.ids_of(terms), vocabulary.with_broader(terms)), strict=True)
    return {key: values for key, values in found if values}


def keywords_in(tags: Mapping[str, Any]) -> list[Keyword]:
    """Returns the keywords in our object, of any format. One whose weight is missing has the weight 0."""
    terms, weights = texts_at(tags.get("terms"), ""), tags.get("term_weights")
    if not isinstance(weights, list) or len(weights) != len(terms):
        by_key = tags.get("weights")
        by_key = by_key[0] if isinstance(by_key, list) and by_key else by_key  # as partial updates wrote it
        weights = [by_key.get(_format_1_key(text)) if isinstance(by_key, dict) else 0 for text in terms]
    return [
        Keyword(text, weight if isinstance(weight, int | float) and 0 <= weight <= 1 else 0.0)
        for text, weight in zip(terms, weights, strict=True)
    ]


def is_intact(tags: Mapping[str, Any]) -> bool:
    """Returns whether our object is in today's form. An owner's partial update can leave parts of
    two in it.
    """
    expected = stored_form(keywords_in(tags))
    return all(
        tags.get(key) == expected.get(key) for key in ("terms", "term_weights", *STEPS, *FORMAT_1_KEYS)
    )


def read_tags(source: Mapping[str, Any], setup: Setup) -> list[Keyword]:
    """Returns the keywords in a document's `_source`, best first."""
    tags = value_at(source, setup.target)
    return keywords_in(tags) if isinstance(tags, dict) else []


def value_at(source: Mapping[str, Any], path: str) -> Any:
    """Returns what is at a dotted path through objects, or None."""
    key, _, rest = path.partition(".")
    value = source.get(key)
    return value if not rest else value_at(value, rest) if isinstance(value, Mapping) else None


def under(path: str, value: Any, source: Mapping[str, Any] | None = None) -> dict[str, Any]:
    """Returns a copy of the source, or a new one, with this value at a dotted path."""
    source, (key, _, rest) = source or {}, path.partition(".")
    return {**source, key: under(rest, value, source.get(key)) if rest else value}


def weight_query(setup: Setup, tag: str, boost: float = 1.0) -> dict[str, Any]:
    """Returns a clause that matches the documents with this tag, and scores about `boost` times its weight.

    The score is the nearest of `STEPS`, and depends on no shard's statistics. Documents that are still in
    format 1 score their exact weight.
    """
    boosts = {f"{setup.target}.{name}": round(weight * boost, 6) for name, weight in STEPS.items()}
    stepped: dict[str, Any] = {
        "multi_match": {"query": tag, "fields": [f"{f}^{b:f}" for f, b in boosts.items()]}
    }
    if setup.has_guessed_mapping:  # the fields may be analysed text, in which words match by themselves
        steps = [
            {"constant_score": {"filter": {"match_phrase": {f: tag}}, "boost": b}} for f, b in boosts.items()
        ]
        stepped = {
            "bool": {"filter": {"term": {setup.terms_field: tag}}, "must": {"dis_max": {"queries": steps}}}
        }
    field = f"{setup.target}.weights.{_format_1_key(tag)}"
    exact = {"rank_feature": {"field": field, "linear": {}, "boost": round(boost, 6)}}
    return {"dis_max": {"queries": [stepped, exact]}}


def _format_1_key(tag: str) -> str:
    return tag.replace("%", "%25").replace(".", "%2E")


def values_at(value: Any, path: str) -> list[Any]:
    """Returns what is at a dotted path, through arrays, objects and keys that hold dots themselves."""
    if not path:
        return [value]
    found = []
    if isinstance(value, dict):
        for key, item in value.items():
            if leads_to(key, path):
                found += values_at(item, path[len(key) + 1 :])
    elif isinstance(value, list):
        for item in value:
            found += values_at(item, path)
    return found


def texts_at(value: Any, path: str) -> list[str]:
    """Returns the strings at a dotted path, and those in any arrays there."""
    return _strings_in(values_at(value, path))


def _strings_in(values: list[Any]) -> list[str]:
    strings = []
    for value in values:
        if isinstance(value, str):
            strings.append(value)
        elif isinstance(value, list):
            strings += _strings_in(value)
    return strings


def tags_at(source: Mapping[str, Any], path: str) -> list[str]:
    """Returns the owner's tags at a dotted path. Those that were written into one string are parted."""
    value: Any = source
    for key in path.split(".") if path not in source else [path]:
        value = value.get(key) if isinstance(value, dict) else None
    return parted_tags(value if isinstance(value, str) else texts_at(source, path))


def leads_to(key: str, path: str) -> bool:
    return path == key or path.startswith(f"{key}.")


def document_of(source: Mapping[str, Any], setup: Setup) -> Document:
    """Returns the text of a `_source` as the extractor gets it."""
    paths = (*setup.fields, setup.title_field) if setup.title_field else setup.fields
    fields = {path: "\n\n".join(texts) for path in paths if (texts := texts_at(source, path))}
    return FieldedDocument.of(fields, setup.title_field)
