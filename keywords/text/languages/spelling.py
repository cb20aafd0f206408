"""Spells terms in lower case, and makes the plurals that the English lexicon knows singular."""

from typing import Any

import numpy as np

from swkeys.keywords.kernels.arrays import Array
from swkeys.keywords.kernels.compiled import inner_step, kernel
from swkeys.keywords.kernels.integers import position, spread
from swkeys.keywords.text.analysis.characters import hash_set
from swkeys.keywords.text.analysis.language import Batch
from swkeys.keywords.text.analysis.phrases import head_of
from swkeys.keywords.text.analysis.plurals import (
    PLURAL_CUTS,
    PLURAL_RULES,
    SINGULAR_ENDINGS,
    SINGULAR_LENGTHS,
)
from swkeys.keywords.text.analysis.records import (
    CAPITAL,
    DROPPED,
    GIVEN_NAME,
    KEPT,
    LOWER,
    MIXED,
    NAME,
    NAME_LIKE,
    PROPER_PLURAL,
    SPACED,
    SURE_PLURAL,
    from_code_points,
)
from swkeys.keywords.text.languages.english_lexicon import english_lexicon

# "Women" and "Children" are never names.
_PEOPLE = (PLURAL_RULES.index(("men", "man")), PLURAL_RULES.index(("ren", "")))
(_AND,) = hash_set("and")


def spell_terms(batch: Batch, terms: Array) -> list[str]:
    codes = _spell(terms, batch.tokens, batch.words, batch.letters, english_lexicon().fixed_plurals)
    return from_code_points(codes).split("\n")[:-1]


@inner_step
def _is_made_singular(term: Any, tokens: Array, words: Array, head: int, fixed_plurals: Array) -> bool:
    """Returns whether a plural is made singular, as all are but names: "Steve Jobs", "United States",
    "Windows".
    """
    word = words[tokens[head].word]
    is_phrase = head > term.example
    before = words[tokens[head - 1].word] if is_phrase else word
    if is_phrase and position(fixed_plurals, spread(before.key * word.scale + word.key)) >= 0:
        return False
    if term.length > 2 and position(fixed_plurals, spread(term.key)) >= 0:  # "terms of service"
        return False
    if is_phrase and before.hash == _AND:  # "fish and chips"
        return False
    if tokens[head].shape == MIXED and not word.zipf:  # "DevTools"
        return False
    if term.head_shapes & 1 << LOWER or word.traits & PROPER_PLURAL or word.plural in _PEOPLE:
        return True
    if not word.traits & SURE_PLURAL:
        return False
    if not term.head_shapes & 1 << CAPITAL:
        return not (is_phrase and before.traits & GIVEN_NAME and tokens[head].role == NAME)
    return bool(is_phrase and before.zipf and not before.traits & NAME_LIKE)


@kernel
def _spell(terms: Array, tokens: Array, words: Array, letters: Array, fixed_plurals: Array) -> Array:
    size = 0
    for term in terms:
        for token in tokens[term.example : term.example + term.length]:
            size += words[token.word].length + 2
    spelled, used = np.empty(size, np.uint32), 0
    for term in terms:
        start = np.int64(term.example)
        head = head_of(tokens, words, start, start + term.length)
        for at in range(start, start + term.length):
            word = words[tokens[at].word]
            if at > start and tokens[at].spaced:
                spelled[used] = ord(" ")
                used += 1
            is_plural = at == head and word.plural > 0
            rule = (
                word.plural
                if is_plural and _is_made_singular(term, tokens, words, head, fixed_plurals)
                else 0
            )
            for letter in range(word.start, word.start + word.length - PLURAL_CUTS[rule]):
                hyphen = word.hyphen if letters[letter] == ord("-") else KEPT
                spelled[used] = ord(" ") if hyphen == SPACED else letters[letter]
                used += hyphen != DROPPED
            for letter in range(SINGULAR_LENGTHS[rule]):
                spelled[used] = SINGULAR_ENDINGS[rule, letter]
                used += 1
        spelled[used] = ord("\n")
        used += 1
    return spelled[:used]
