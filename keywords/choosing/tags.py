"""Spells ranked terms as tags."""

from itertools import pairwise, repeat

import numpy as np

from swkeys.keywords.analysis.records import Batch
from swkeys.keywords.scoring.scorer import Ranked
from swkeys.keywords.types import Keyword

_LEAST_WEIGHT = 0.001  # `rank_features` refuses a document with a weight of zero


def choose(batch: Batch, ranked: Ranked) -> list[list[Keyword]]:
    texts = batch.language.spell(batch, ranked.terms)
    weights = np.clip(ranked.weights, _LEAST_WEIGHT, 1).round(6).tolist()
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
