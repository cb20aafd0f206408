"""The few terms of each document that are worth ranking, chosen without idf so the index is asked little."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from swkeys.keywords.analysis.records import ALONE, JAPANESE, LINK, MODIFIER, PROTECTED, VAGUE
from swkeys.keywords.compiled import Array, inner_step, kernel
from swkeys.keywords.proposing.terms import Terms

SIZE = 64  # so that a set of candidates fits one machine word
_TITLE_TOKENS = 20


@dataclass(frozen=True)
class Shortlist:
    """Each document's candidates, most promising first. Bounds are as in `Batch`."""

    found: Terms
    candidates: Array
    bounds: Array
    place_of_term: Array
    """A term's place among its document's candidates, or -1."""


def shortlist(found: Terms) -> Shortlist:
    batch = found.batch
    chosen, bounds, places = _choose(
        found.terms,
        found.bounds,
        batch.tokens,
        batch.bounds,
        batch.words,
        batch.letters,
        batch.language.least_linked_uses,
        found.phrase_length,
    )
    return Shortlist(found, found.terms.take(chosen), bounds, places)


@inner_step
def is_compound_part(term: Any, tokens: Array) -> bool:
    """A word that is only seen as part of one compound noun."""
    return bool(term.length == 1 and (term.right or (term.left and tokens[term.first - 1].role != MODIFIER)))


@inner_step
def _promise(
    term: Any, tokens: Array, words: Array, letters: Array, origin: int, least_linked: int, phrase_length: int
) -> float:
    """A rough score; 0 for what can't be a tag."""
    first = words[tokens[term.example].word]
    if first.traits & PROTECTED:
        return 1e9
    if term.linked and term.count < least_linked:
        return 0
    # A fragment, which never occurs but inside one longer phrase.
    if (term.left or term.right) and term.count > 1 and term.length < phrase_length:
        return 0
    if is_compound_part(term, tokens) and phrase_length > 1 and term.first - origin > _TITLE_TOKENS:
        return 0
    if term.length == 1 and tokens[term.example].role != ALONE:
        is_kanji = first.makeup == JAPANESE and letters[first.start] >= 0x4E00
        if first.traits & VAGUE or (first.length == 1 and not is_kanji):
            return 0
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
def _choose(
    terms: Array,
    term_bounds: Array,
    tokens: Array,
    token_bounds: Array,
    words: Array,
    letters: Array,
    least_linked: int,
    phrase_length: int,
) -> tuple[Array, Array, Array]:
    chosen, promises = np.empty(min(len(terms), SIZE * len(term_bounds)) + 1, np.int64), np.empty(SIZE + 1)
    bounds, places = np.zeros(len(term_bounds), np.int64), np.full(len(terms), -1, np.int32)
    for document in range(len(term_bounds) - 1):
        best, size = chosen[bounds[document] :], 0
        for index in range(term_bounds[document], term_bounds[document + 1]):
            promise = _promise(
                terms[index], tokens, words, letters, token_bounds[document], least_linked, phrase_length
            )
            if promise <= (promises[SIZE - 1] if size == SIZE else 0):
                continue
            place = size
            while place > 0 and promises[place - 1] < promise:
                promises[place], best[place] = promises[place - 1], best[place - 1]
                place -= 1
            promises[place], best[place], size = promise, index, min(size + 1, SIZE)
        for place in range(size):
            places[best[place]] = place
        bounds[document + 1] = bounds[document] + size
    return chosen[: bounds[-1]], bounds, places
