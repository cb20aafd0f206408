"""Lets the documents that are most like a text vote on its category.

Documents of one category resemble each other more than they resemble its few words of description.
"""

import numpy as np

from swkeys.keywords.kernels.arrays import Array
from swkeys.keywords.taggers.vocabulary.meanings import meanings_of
from swkeys.keywords.terms.profile.sample_vectors import SampleVectors
from swkeys.keywords.terms.vectors import unit_rows

_NEIGHBOURS = 16
_SAME = 0.97  # the cosine of a document to itself or to a copy, which has nothing to add
_SHARPNESS = 20  # from a cosine to log odds
_ABSTENTIONS = 0.5  # so that the votes of a few distant documents count for little


def neighbours_votes(documents: Array, categories: Array, sample: SampleVectors) -> Array:
    """Returns documents by categories, with a mean of 0 in each row. Both have a vector in each row."""
    odds = np.exp(_SHARPNESS * (sample.rows @ categories.T))
    guesses = odds / odds.sum(1, keepdims=True)
    found = meanings_of(unit_rows(documents - sample.centre), sample.centred, _NEIGHBOURS)
    weights = np.where((found.cosines > 0) & (found.cosines < _SAME), found.cosines**2, 0)
    weights *= np.any(documents, axis=1, keepdims=True) / (weights.sum(1, keepdims=True) + _ABSTENTIONS)
    votes = np.sqrt(
        sum(own[:, None] * guesses[rows] for own, rows in zip(weights.T, found.nearest.T, strict=True))
    )
    centred: Array = votes - votes.mean(1, keepdims=True)
    return centred
