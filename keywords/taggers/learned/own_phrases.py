"""Weighs the tags of a model that keeps a text's own phrases. Its aim is tags that a reader accepts."""

import numpy as np

from swkeys.keywords.kernels.arrays import Array
from swkeys.keywords.kernels.sparse import Sparse
from swkeys.keywords.taggers.learned.evidence import TAGGED, Evidence
from swkeys.keywords.taggers.learned.products import are_among
from swkeys.keywords.taggers.scorer import Scored

LEAST_CUT = 0.45
"""The cut with the best F1 is often near 0.2, where a reader rejects too many of the tags."""

_LEAST_TELLING_CHANCE, _SHARE_OF_NEW_TAGS = 0.01, 0.06


def beyond_base_rates(concepts: Sparse, evidence: Evidence) -> Sparse:
    """Returns how far each chance is on the way from its tag's share of all documents to certainty.

    Otherwise a tag that half of them have would pass the cut with no evidence at all.
    """
    shares = evidence.uses[concepts.columns, TAGGED] / (evidence.tags.height + 1)
    return concepts.with_values(np.maximum((concepts.values - shares) / (1 - shares), concepts.values / 10))


def phrase_weights(phrases: Scored, chances: Array, evidence: Evidence) -> Array:
    """Returns the default's weights, lowered for phrases that are less like the labels than a text's best.

    The chances alone would keep hardly any: a good phrase is seldom the very one that the labels have.
    """
    smoothed = chances + _LEAST_TELLING_CHANCE
    rows = Sparse(phrases.bounds, np.zeros(len(chances), np.uint32), smoothed, 1)
    # Where the labels bring many new tags, a text's best phrase is no good if it is that unlikely.
    least_best = _SHARE_OF_NEW_TAGS * np.sum(evidence.uses[:, TAGGED] == 1) / evidence.tags.height
    weights: Array = phrases.weights * np.sqrt(smoothed / np.maximum(rows.row_maxima(smoothed), least_best))
    return weights


def is_word_of_a_tag(phrases: Scored, concepts: Sparse, label_words: Sparse, features: Array) -> Array:
    """Returns whether each phrase is one word of a strong tag, as "merino" is beside "merino wool".

    `features` has the column in `label_words` of each of the batch's words, or -1.
    """
    strong = concepts.where(concepts.values >= LEAST_CUT)
    words = label_words.take(strong.columns)
    taken = np.sort(np.repeat(strong.rows(), words.sizes) * words.width + words.columns)
    rows = np.repeat(np.arange(concepts.height), np.diff(phrases.bounds))
    own = features[phrases.batch.tokens["word"][phrases.terms["example"]]]
    is_word: Array = (phrases.terms["length"] == 1) & (own >= 0) & are_among(rows * words.width + own, taken)
    return is_word
