"""One pass over the tokens applies the rules for the terms that the tagger misses."""

import numpy as np

from swkeys.keywords.kernels.arrays import Array
from swkeys.keywords.kernels.borrowing import borrowed
from swkeys.keywords.kernels.compiled import inner_step, kernel
from swkeys.keywords.kernels.tables import KeySet
from swkeys.keywords.text.analysis.characters import hash_set
from swkeys.keywords.text.analysis.records import (
    CAPITAL,
    INSEPARABLE,
    LETTERS,
    LOWER,
    NAME,
    NOUN,
    NUMBER,
    OPINION,
    OTHER,
    PUNCTUATION,
    STOP,
    STOP_UNLESS_CAPITAL,
    UNCASED,
    UNIT,
    UPPER,
)
from swkeys.keywords.text.languages.english.rules.binding import bind, goes_on, is_noun
from swkeys.keywords.text.languages.english.rules.numbers import attach_number, is_amount
from swkeys.keywords.text.languages.english.rules.possessives import (
    POSSESSIVE,
    attach_possessive,
    keep_possessives,
)
from swkeys.keywords.text.languages.english.rules.small_words import (
    attach_pair,
    is_stop_modifier,
    joins_name,
    starts_compound,
)
from swkeys.keywords.text.languages.english.rules.symbols import attach_bracket, attach_letter
from swkeys.keywords.text.languages.english.rules.verbs import mend_title_verbs

(_AND,) = hash_set("and")


@inner_step
def _drop_opinion(tokens: Array, at: int) -> None:
    """Takes praise or blame out of the running, unless it starts a name, as in "Great Barrier Reef"."""
    shape = tokens[at].shape
    starts_name = shape == UNCASED and goes_on(tokens, at + 1) and tokens[at + 1].shape == CAPITAL
    if shape != CAPITAL and shape != UPPER and not starts_name:
        tokens[at].role = OTHER


@inner_step
def _have_rules(words: Array) -> Array:
    """Returns which words a rule may start from. Others matter only before a capital, or said twice."""
    found = np.empty(len(words), np.bool_)
    for index in range(len(words)):
        word = words[index]
        if word.makeup == PUNCTUATION:
            found[index] = word.hash == ord("(") or word.hash == POSSESSIVE
        else:
            is_symbol = word.makeup == NUMBER or word.length == 1
            found[index] = is_symbol or word.traits & (OPINION | UNIT) > 0 or word.hash == _AND
        found[index] |= word.traits & (STOP | STOP_UNLESS_CAPITAL) > 0 and is_stop_modifier(word)
    return found


@kernel
def mark_compounds(tokens: Array, bounds: Array, words: Array, letters: Array, compounds: KeySet) -> None:
    tokens, words, letters = borrowed(tokens), borrowed(words), borrowed(letters)
    # For each word, the last document where it was a plural name with a number, or a name with "'s".
    numbered_in, possessive_in = np.full(len(words), -1, np.int32), np.full(len(words), -1, np.int32)
    has_rule, places = _have_rules(words), np.empty(len(tokens), np.int64)
    for document in range(len(bounds) - 1):
        start, stop = bounds[document], bounds[document + 1]
        mend_title_verbs(tokens, words, start, stop, compounds)
        has_numbered = has_possessive = False
        count = 0
        for at in range(start, stop):  # with no branch to mispredict
            own, after = tokens[np.uint64(at)].word, tokens[np.uint64(min(at + 1, stop - 1))]
            places[np.uint64(count)] = at
            count += has_rule[own] | (after.shape == CAPITAL) | (own == tokens[at - 1].word)
        for at in places[:count]:
            token, word = tokens[at], words[tokens[at].word]
            if token.bound:
                continue
            if word.makeup == LETTERS and word.length == 1:
                attach_letter(tokens, words, at)
            if word.traits & OPINION:
                _drop_opinion(tokens, at)
            is_left_out = word.traits & (STOP | STOP_UNLESS_CAPITAL | OPINION)
            if is_left_out and starts_compound(tokens, words, at, compounds):
                bind(tokens, at, at + 2, NOUN)
            if token.opens:
                continue
            before = tokens[at - 1]
            token.apart |= token.word == before.word  # as where a brand is put before a title that has it
            if word.makeup == NUMBER:
                if attach_number(tokens, words, letters, at) and words[before.word].plural:
                    numbered_in[before.word], has_numbered = document, True
            elif word.makeup == PUNCTUATION:
                if word.hash == ord("(") and not token.spaced:
                    attach_bracket(tokens, words, at)
                elif word.hash == POSSESSIVE and attach_possessive(tokens, words, letters, at, compounds):
                    possessive_in[before.word], has_possessive = document, True
            elif word.traits & UNIT and is_amount(words[before.word], letters) and not before.bound:
                token.role = OTHER
            elif word.hash == _AND:
                attach_pair(tokens, words, at)
            elif token.shape == LOWER and word.length < 4 and joins_name(tokens, words, at):
                token.role = NAME
                token.bound = tokens[at + 1].bound = INSEPARABLE
                tokens[at + 1].apart = False
        if has_possessive:
            keep_possessives(tokens, words, start, stop, possessive_in, document)
        # Where "windows 11" stands, "windows" is a name throughout.
        for at in range(start, stop if has_numbered else 0):
            if numbered_in[tokens[at].word] == document and is_noun(tokens, at):
                tokens[at].role, tokens[at].shape = NAME, CAPITAL
