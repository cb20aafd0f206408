"""This says of each word of the lexicon how good a tag it is by itself.

A language model rated the commoner words, from 0 for `issue` to 3 for `diabetes`. Pretrained vectors carry
its ratings to the rest.
"""

from pathlib import Path

import numpy as np

from swkeys.keywords.kernels.arrays import Array
from swkeys.keywords.text.analysis.plurals import PLURAL_RULES
from swkeys.keywords.text.analysis.records import STOP, VAGUE
from swkeys.keywords.text.languages.english_lexicon import english_lexicon
from training.lexicon import short_hashes

_RATINGS = Path(__file__).with_name("labels") / "words.tsv"
_RIDGE = 1.0
_OWN_SHARE = 0.7  # of a rated word's value; its neighbours even out the labeller's slips


def word_ratings(vectors: Array) -> Array:
    """Returns tenths of a rating for each `WORD.entry`, given the vector of each."""
    entries = english_lexicon().entries
    rated = {
        word: float(rating)
        for rating, *words in map(str.split, _RATINGS.read_text("ascii").splitlines())
        for word in words
    }
    places, given = _places(rated)
    zipfs = np.append(0, entries["zipf"]) / 50
    table = np.column_stack([vectors, zipfs, zipfs**2, np.ones(len(zipfs))])
    known = table[places]
    ratings = table @ np.linalg.solve(known.T @ known + _RIDGE * np.eye(table.shape[1]), known.T @ given)
    ratings[~vectors.any(axis=1)] = given.mean()
    ratings[1:][entries["traits"] & (STOP | VAGUE) > 0] = 0
    ratings[places] += _OWN_SHARE * (given - ratings[places])
    of_singulars = dict(zip(rated, ratings[places], strict=True))
    for rule, (ending, singular_ending) in enumerate(PLURAL_RULES):
        plurals = {
            word.removesuffix(singular_ending) + ending: rating
            for word, rating in of_singulars.items()
            if word.endswith(singular_ending)
        }
        own, values = _places(plurals)
        is_plural = (entries["plural"][own - 1] == rule) & (own > 0) & (rule > 0)
        ratings[own[is_plural]] = values[is_plural]
    return np.rint(10 * ratings.clip(0, 3)).astype(np.int8)


def _places(ratings: dict[str, float]) -> tuple[Array, Array]:
    """Returns each word's entry, or 0 if it has none, and its rating."""
    hashes, wanted = english_lexicon().entries["hash"], short_hashes(list(ratings))
    places = hashes.searchsorted(wanted).clip(max=len(hashes) - 1)
    return (places + 1) * (hashes[places] == wanted), np.array(list(ratings.values()))
