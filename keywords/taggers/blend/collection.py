"""These signals come from a phrase's record in the other documents, as the profile has it."""

from typing import Any

import numpy as np

from swkeys.keywords.kernels.arrays import Array
from swkeys.keywords.kernels.borrowing import borrowed
from swkeys.keywords.kernels.compiled import inner_step, kernel
from swkeys.keywords.kernels.integers import position, spread
from swkeys.keywords.kernels.tables import KeySet, holds
from swkeys.keywords.taggers.blend.signals import USES_PER_WORD, SignalTable
from swkeys.keywords.terms.profile.phrases import Phrases, ending_share, is_named, row_of
from swkeys.keywords.terms.profile.profile import Profile
from swkeys.keywords.text.analysis.phrases import adjoins
from swkeys.keywords.text.analysis.records import BODY

_FEW_DOCUMENTS = 10  # so that "all the others" means little while there are few
_COMPOUND_USES = 3  # what a dictionary's entry counts as
_WIDESPREAD, _WIDESPREAD_NAME = 0.4, 0.3  # of the documents
_CENTRAL_LIKENESS, _OFTEN_NAMED = 0.3, 0.4
_RARE_WORD, _COMMON_WORD = 30, 46  # as `WORD.zipf`; "India" and "Trump" are commoner
_PRIOR_USES = 2  # a rate starts from this many documents at the usual rate


def add_collection_signals(table: SignalTable, profile: Profile) -> None:
    listed, uses = table.shortlist, profile.phrases.uses
    found, batch, keys = listed.found, listed.found.batch, listed.found.batch.document_keys
    _add_cuts(
        table.signals,
        listed.candidates,
        batch.tokens,
        batch.words,
        profile.phrases,
        batch.language.compounds,
    )
    rows = found.rows.take(listed.places)
    _add_record(
        table.signals,
        listed.candidates,
        listed.bounds,
        rows,
        keys,
        uses,
        profile.document_keys,
        profile.usual_rates,
    )


@inner_step
def _lift(count: Any, others: Any, usual: float) -> float:
    return float((max(count, 0) / usual + _PRIOR_USES) / (others + _PRIOR_USES))


@kernel
def _add_record(
    signals: Array,
    candidates: Array,
    bounds: Array,
    rows: Array,
    keys: Array,
    uses: Array,
    sampled: Array,
    usual: Array,
) -> None:
    """Counts the other documents only, so that a sampled document is scored as any other is."""
    for document in range(len(bounds) - 1):
        own = np.int64(position(sampled, keys[document]) >= 0)
        most_titled = np.float32(1)
        for place in range(bounds[document], bounds[document + 1]):
            row, term = signals[place], candidates[place]
            row.title_lift, row.whole_elsewhere, row.named_elsewhere = 1, 0.5, 0.5
            row.ubiquity = max(np.exp(-row.greatest_idf) - _WIDESPREAD, 0) * (row.words == 1)
            if rows[place] < 0:
                continue
            use = uses[rows[place]]
            others = np.int64(use.documents) - own
            titled = max(use.titled - own * (term.part != BODY), 0)
            # Phrases with equal counts must not all pass a tree's threshold at one size of collection, so
            # each is measured against a size of its own, within a fifth of the true one.
            size = (len(sampled) - own) * (0.8 + 0.4 * spread(term.key) / 2**32) + _FEW_DOCUMENTS
            row.other_documents, row.other_share, row.title_share = others, others / size, titled / size
            row.title_lift = _lift(titled, others, usual[0])
            row.whole_elsewhere = 0.5 * _lift(use.whole - own * (term.whole > 0), others, 0.5)
            row.named_elsewhere = 0.5 * _lift(use.named - own * is_named(term), others, 0.5)
            expected = USES_PER_WORD[np.int64(row.least_commonness)] * usual[1]
            row.specificity = others / (expected / (1 + expected) * len(sampled) + 1)
            row.ubiquity = max(row.other_share - _WIDESPREAD, row.ubiquity)
            rarity = min(max((_COMMON_WORD - row.least_commonness) / 10, 0), 1)
            is_name = 1 if row.least_commonness < _RARE_WORD else row.named_elsewhere**2
            # A name that means what the whole collection does is its own even where fewer documents use it.
            centrality = min(max(row.collection_likeness / _CENTRAL_LIKENESS - 1, 0) * 2, 1)
            reach = row.other_share * (1 + 1.5 * centrality * (row.named_elsewhere > _OFTEN_NAMED))
            row.own_name = (min(max(reach / _WIDESPREAD_NAME - 0.25, 0), 1) * rarity * is_name) ** 2
            row.topicality = titled * row.title_lift
            most_titled = max(most_titled, row.topicality)
        for place in range(bounds[document], bounds[document + 1]):
            signals[place].topicality /= most_titled


@inner_step
def _bond(tokens: Array, words: Array, at: Any, phrases: Phrases, compounds: KeySet) -> float:
    """Returns in about how many other documents token `at` follows the same word as here."""
    if not adjoins(tokens, at):
        return 0.0
    word = words[tokens[at].word]
    key = words[tokens[at - 1].word].key * word.scale + word.key
    row = row_of(phrases, key)
    return float(
        (phrases.uses[row].documents - 1 if row >= 0 else 0) + _COMPOUND_USES * holds(compounds, key)
    )


@kernel
def _add_cuts(
    signals: Array,
    candidates: Array,
    tokens: Array,
    words: Array,
    phrases: Phrases,
    compounds: KeySet,
) -> None:
    """Adds signs of a bad cut: the first word usually ends a phrase, or usually follows the one before it."""
    tokens, words = borrowed(tokens), borrowed(words)
    phrases = Phrases(borrowed(phrases.keys), borrowed(phrases.uses), borrowed(phrases.slots))
    for place, term in enumerate(candidates):
        row, start = signals[place], np.int64(term.example)
        inner = 0.0
        if term.length > 1:
            row.first_ending = ending_share(phrases, words[tokens[start].word].key)
            inner = _bond(tokens, words, start + 1, phrases, compounds)
        if row.starts_share == 0:
            row.left_bond = _bond(tokens, words, start, phrases, compounds) / (inner + 1)
