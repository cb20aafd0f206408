"""Tells a document on an unrelated subject, for which a model's rankers were never fitted."""

import numpy as np

from swkeys.keywords.kernels.arrays import Array
from swkeys.keywords.kernels.sparse import Sparse
from swkeys.keywords.taggers.learned.features import is_word
from swkeys.keywords.taggers.vocabulary.mentions import Signals
from swkeys.keywords.text.analysis.language import Batch
from swkeys.keywords.text.analysis.records import NAME, STOP

FAMILIARITY_SIGNALS = ("known_share", "familiarity", "plainness")
"""No ranker is fitted to these, since all of its examples are familiar."""

_ENOUGH_KNOWN = 0.3  # of a text's words, other than stop words
_SHORT, _LONG = 20, 500  # in tokens
_PLAIN = 0.35  # a regression's value, lowered for unknown words
_MOSTLY = 0.7
_LEAST = 0.02  # so that `--min-weight 0` still gives tags


def familiarity_signals(batch: Batch, is_known: Array, concepts: Sparse, signals: Signals) -> Signals:
    """Returns how like the examples each candidate's document is. `is_known` marks the batch's words."""
    words, rows = batch.tokens["word"], concepts.rows()
    is_content = (is_word(batch.words) & (batch.words["traits"] & STOP == 0))[words]
    is_new = is_content & ~is_known[words]
    content, new, new_names = (
        np.diff(np.searchsorted(np.flatnonzero(counted), batch.bounds))
        for counted in (is_content, is_new, is_new & (batch.tokens["role"] == NAME))
    )
    shares = ((content - new) / np.maximum(content, 1))[rows]
    if "has_meaning" not in signals:
        return {"known_share": shares}
    # A new name can draw a short text's vector away from a subject that its other words make plain.
    but_for_names = (
        (content - new) / np.maximum(content - new_names, 1) * (np.diff(batch.bounds) < 2 * _SHORT)
    )
    plainness = signals["regression"] * np.sqrt(but_for_names)[rows]
    nearness = signals["typicality"] + concepts.row_maxima(signals["prototype"])
    # A long text touches on everything, so it is nearer to any subject.
    length = np.clip(signals["text_length"], np.log(_SHORT), np.log(_LONG))
    return {"known_share": shares, "familiarity": nearness * shares / length, "plainness": plainness}


def discounts(chances: Array, concepts: Sparse, signals: Signals, least_familiarity: float) -> Array:
    """Returns a factor for each document, which is 1 if it is like the examples and near 0 if it is not."""
    suited = np.maximum(_ramp(signals["known_share"], _ENOUGH_KNOWN), signals["is_mentioned"])
    if "has_meaning" in signals and least_familiarity > 0:
        by_meaning = np.maximum(
            _ramp(signals["familiarity"], least_familiarity), _ramp(signals["plainness"], _PLAIN)
        )
        suited = np.where(signals["has_meaning"], by_meaning, suited)
    return _ramp(
        concepts.row_totals(chances**2 * suited) / (concepts.row_totals(chances**2) + 1e-30), _MOSTLY
    )


def _ramp(values: Array, enough: float) -> Array:
    """Returns 1 from `enough` up, falling to nearly 0 at two thirds of that."""
    ramp: Array = np.clip(3 * values / enough - 2, _LEAST, 1)
    return ramp
