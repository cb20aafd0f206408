"""This picks the terms of each document that are worth ranking. It asks the index for no idf."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from swkeys.keywords.kernels.arrays import Array
from swkeys.keywords.kernels.borrowing import borrowed
from swkeys.keywords.kernels.compiled import inner_step, kernel
from swkeys.keywords.kernels.integers import position
from swkeys.keywords.kernels.tables import KeySet, holds, keep_best
from swkeys.keywords.terms.profile.phrases import LEAST_COMMON_USES, Phrases, context_of, ending_share
from swkeys.keywords.terms.profile.placing import PlacedTerms, placed_in
from swkeys.keywords.terms.profile.profile import Profile
from swkeys.keywords.terms.proposing.terms import Terms
from swkeys.keywords.text.analysis.records import (
    ALONE,
    BODY,
    IN_TITLE,
    LINK,
    MODIFIER,
    MORPHEME,
    NAME,
    PROTECTED,
    UNCASED,
    VAGUE,
)

SIZE = 64  # so that a set of candidates fits one machine word
_TOKENS_FOR_A_CANDIDATE = 7
_USUAL_HEAD = 0.4
# Of the other documents that have a phrase, this share must have it whole. A common one needs less, or a
# new sample could take it from all its documents at once.
_ATTESTED_SHARE = 0.15


@dataclass(frozen=True)
class Shortlist:
    """Each document's candidates, most promising first. Bounds are as in `Batch`."""

    found: PlacedTerms
    candidates: Array
    bounds: Array
    places: Array
    """A candidate's place among the terms."""
    place_of_term: Array
    """A term's place among its document's candidates, or -1."""


def shortlist(found: Terms, profile: Profile, fewest: int = SIZE) -> Shortlist:
    """Keeps `fewest` candidates of a short text, and up to `SIZE` of a long one."""
    batch, found = found.batch, placed_in(profile, found)
    scores = _rough_scores(
        found.terms,
        found.bounds,
        batch.tokens,
        batch.bounds,
        batch.words,
        batch.letters,
        batch.language.least_linked_uses,
        found.phrase_length if batch.language.has_clear_phrases else 1,  # at 1, no part is a fragment
        batch.language.compounds,
        found.rows,
        profile.phrases,
        batch.document_keys,
        profile.document_keys,
    )
    places, bounds, place_of_term = _choose(scores, found.bounds, batch.bounds, fewest)
    return Shortlist(found, found.terms.take(places), bounds, places, place_of_term)


@inner_step
def is_compound_part(term: Any, tokens: Array) -> bool:
    """Returns whether a word is only seen as part of one compound noun."""
    return bool(term.length == 1 and (term.right or (term.left and tokens[term.first - 1].role != MODIFIER)))


@inner_step
def _is_fragment(
    term: Any, tokens: Array, words: Array, phrases: Phrases, least_linked: int, phrase_length: int
) -> bool:
    """Returns whether its document gives no sign that it is a term by itself."""
    if term.loose == term.count or (term.linked and term.count < least_linked):
        return True
    if term.head_shapes == 1 << UNCASED and term.whole == 0 and phrase_length > 1:
        # Headlines and product titles heap nouns up. A phrase ends where the heap does, or at a usual head.
        last = tokens[term.example + term.length - 1]
        has_head = term.ending > 0 or (
            term.length > 1 and ending_share(phrases, words[last.word].key) >= _USUAL_HEAD
        )
        return not ((has_head and term.length < 4) or (last.role == NAME and term.length < 3))
    if (term.left or term.right) and term.count - term.loose > 1 and term.length < phrase_length:
        return True  # it never occurs but inside one longer phrase
    return bool(is_compound_part(term, tokens) and phrase_length > 1 and term.part == BODY)


@inner_step
def _can_be_tag(term: Any, tokens: Array, words: Array, letters: Array) -> bool:
    if term.length > 1 or tokens[term.example].role == ALONE:
        return True
    word = words[tokens[term.example].word]
    is_ideograph = word.makeup == MORPHEME and letters[word.start] >= 0x4E00
    return bool(not word.traits & VAGUE and (word.length > 1 or is_ideograph))


@inner_step
def _rough_score(term: Any, tokens: Array, words: Array, origin: int) -> float:
    """Returns a score that is good enough to choose the shortlist by."""
    rarity, content = 0.0, 0
    for at in range(term.example, term.example + term.length):
        if tokens[at].role != LINK:
            word = words[tokens[at].word]
            rarity += min(max(65 - float(word.zipf), 10), 30) * (0.5 if word.length < 3 else 1.0)
            content += 1
    support = term.whole + 0.4 * (term.count - term.whole)
    earliness = 1 + 300 / (100 + term.first - origin)
    return float(support * earliness * rarity / content * (1.0 if content == 1 or term.linked else 2.5))


@kernel
def _rough_scores(
    terms: Array,
    term_bounds: Array,
    tokens: Array,
    token_bounds: Array,
    words: Array,
    letters: Array,
    least_linked: int,
    phrase_length: int,
    compounds: KeySet,
    rows: Array,
    phrases: Phrases,
    document_keys: Array,
    sampled: Array,
) -> Array:
    """Returns each term's rough score, or 0 if it can't be a tag."""
    tokens, words, letters = borrowed(tokens), borrowed(words), borrowed(letters)
    phrases = Phrases(borrowed(phrases.keys), borrowed(phrases.uses), borrowed(phrases.slots))
    scores = np.zeros(len(terms), np.float32)
    for document in range(len(term_bounds) - 1):
        own = np.int64(position(sampled, document_keys[document]) >= 0)
        for index in range(term_bounds[document], term_bounds[document + 1]):
            term, is_attested, favour = terms[index], False, 1.0
            is_compound = term.length > 1 and holds(compounds, term.key)
            if words[tokens[term.example].word].traits & PROTECTED:
                scores[index] = 1e9
                continue
            if rows[index] >= 0:
                use = phrases.uses[rows[index]]
                if use.boilerplate_context and use.boilerplate_context == context_of(term, tokens, words):
                    continue
                others, whole = use.documents - own, use.whole - own * (term.whole > 0)
                is_attested = whole > (term.loose == term.count) and whole >= min(
                    _ATTESTED_SHARE * others, np.sqrt(others)
                )
                titled = max(use.titled - own * (term.part != BODY), 0)
                favour = 1 + 4 * titled / (others + 2) + 0.3 * min(titled, 5)
                favour *= 3 if term.part == IN_TITLE and use.documents >= LEAST_COMMON_USES else 1
            if _can_be_tag(term, tokens, words, letters) and (
                is_attested
                or is_compound
                or not _is_fragment(term, tokens, words, phrases, least_linked, phrase_length)
            ):
                scores[index] = favour * _rough_score(term, tokens, words, token_bounds[document])
    return scores


@kernel
def _choose(
    scores: Array, term_bounds: Array, token_bounds: Array, fewest: int
) -> tuple[Array, Array, Array]:
    chosen, kept = (
        np.empty(min(len(scores), SIZE * len(term_bounds)) + 1, np.int64),
        np.empty(SIZE + 1, np.float32),
    )
    bounds, places = np.zeros(len(term_bounds), np.int64), np.full(len(scores), -1, np.int32)
    for document in range(len(term_bounds) - 1):
        best, size = chosen[bounds[document] :], 0
        length = token_bounds[document + 1] - token_bounds[document]
        most = min(max(fewest, length // _TOKENS_FOR_A_CANDIDATE), SIZE)
        for index in range(term_bounds[document], term_bounds[document + 1]):
            if scores[index] > 0:
                size = keep_best(best, kept, size, most, index, scores[index])
        for place in range(size):
            places[best[place]] = place
        bounds[document + 1] = bounds[document] + size
    return chosen[: bounds[-1]], bounds, places
