"""What every method hands back, and its form for callers."""

from itertools import pairwise, repeat
from typing import NamedTuple

import numpy as np

from swkeys.keywords.compiled import Array
from swkeys.keywords.text.records import Batch
from swkeys.keywords.text.spelling import tags
from swkeys.keywords.types import Keyword

_LEAST_WEIGHT = 0.001  # `rank_features` refuses a document with a weight of zero


class Ranked(NamedTuple):
    """Each document's chosen terms, best first. Bounds are as in `Batch`."""

    terms: Array
    weights: Array
    bounds: Array
    places: Array
    """Where each term is in the list that it was chosen from."""


def keywords_of(batch: Batch, ranked: Ranked) -> list[list[Keyword]]:
    texts, weights = tags(batch, ranked.terms), np.clip(ranked.weights, _LEAST_WEIGHT, 1).round(6).tolist()
    # Twice as quick as calling `Keyword`, which matters beside a tenth of a millisecond for an abstract.
    keywords = list(map(tuple.__new__, repeat(Keyword), zip(texts, weights, strict=True)))
    return [
        keywords[start:end] if len({*texts[start:end]}) == end - start else _distinct(keywords[start:end])
        for start, end in pairwise(ranked.bounds.tolist())
    ]


def _distinct(keywords: list[Keyword]) -> list[Keyword]:
    """Two stems can have one singular: "indices" and "index"."""
    best: dict[str, Keyword] = {}
    for keyword in keywords:
        best.setdefault(keyword.text, keyword)
    return list(best.values())
