"""Tells a word with several senses, such as "cell", whose surroundings have nothing to do with its label."""

from dataclasses import replace

import numpy as np

from swkeys.keywords.kernels.arrays import Array
from swkeys.keywords.taggers.vocabulary.mentions import MANY_SENSES, Candidates
from swkeys.keywords.terms.vectors import english_vectors
from swkeys.keywords.text.analysis.language import Batch
from swkeys.keywords.text.analysis.records import NAME, NOUN

_REACH, _ENOUGH_NOUNS = 60, 3
_UNRELATED = 0.05  # as a cosine


def are_out_of_context(batch: Batch, candidates: Candidates, is_asked: Array, meanings: Array) -> Array:
    """Returns whether each candidate is such a word. `meanings` has the concepts' English word vectors.

    A whole text's vector can't tell, since the word itself draws it towards the label.
    """
    concepts, signals = candidates
    asked = np.flatnonzero(is_asked & signals["is_mentioned"] & (signals["is_phrase"] == 0))
    rows = concepts.rows()[asked]
    starts, ends = batch.bounds[rows], batch.bounds[rows + 1]
    firsts = ends - np.rint(signals["relative_earliness"][asked] * (ends - starts)).astype(np.int64)
    words = batch.words[batch.tokens["word"][firsts]]
    sizes = np.minimum(firsts + _REACH, ends) - (starts := np.maximum(firsts - _REACH, starts))
    sizes *= words["senses"] >= MANY_SENSES

    owners = np.repeat(np.arange(len(asked)), sizes)
    tokens = batch.tokens.take(np.repeat(starts + sizes - sizes.cumsum(), sizes) + np.arange(len(owners)))
    others = np.flatnonzero(batch.words["concept"][tokens["word"]] != words["concept"][owners])
    owners, tokens = owners[others], tokens.take(others)
    bounds = np.searchsorted(owners, np.arange(len(asked) + 1))
    contexts = english_vectors().of_documents(replace(batch, tokens=tokens, bounds=bounds))
    cosines = np.einsum("rd,rd->r", contexts, meanings[concepts.columns[asked]])
    nouns = np.bincount(owners, (tokens["role"] == NOUN) | (tokens["role"] == NAME), len(asked))

    found = np.zeros(len(is_asked), bool)
    found[asked] = (cosines < _UNRELATED) & (cosines != 0) & (nouns >= _ENOUGH_NOUNS)
    return found
