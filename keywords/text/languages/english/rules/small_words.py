"""A term keeps its small words: "drag and drop", "Osama bin Laden", "help desk"."""

from typing import Any

from swkeys.keywords.kernels.arrays import Array
from swkeys.keywords.kernels.compiled import inner_step
from swkeys.keywords.kernels.integers import position
from swkeys.keywords.kernels.tables import KeySet, holds
from swkeys.keywords.text.analysis.characters import hash_set
from swkeys.keywords.text.analysis.records import CAPITAL, LINKING, NAME, NAME_LIKE, NOUN, UNCASED, VAGUE
from swkeys.keywords.text.languages.english.rules.binding import bind, goes_on
from swkeys.keywords.text.languages.english.word_lists import FIXED_PAIRS, NAME_PARTICLES, STOP_MODIFIERS
from swkeys.keywords.text.languages.english_lexicon import OFTEN, usage_as

_PAIRS = hash_set(FIXED_PAIRS.replace("_", ""))
_PARTICLES = hash_set(NAME_PARTICLES)
_STOP_MODIFIERS = hash_set(STOP_MODIFIERS)


@inner_step
def attach_pair(tokens: Array, words: Array, at: int) -> None:
    if goes_on(tokens, at + 1):
        before, after = words[tokens[at - 1].word], words[tokens[at + 1].word]
        if position(_PAIRS, before.key * after.scale + after.key) >= 0:
            bind(tokens, at - 1, at + 2, NOUN)


@inner_step
def joins_name(tokens: Array, words: Array, at: int) -> bool:
    """Returns whether a word is inside a name: "House of Representatives", but not "President of Namibia"."""
    if not goes_on(tokens, at + 1) or tokens[at + 1].shape != CAPITAL or tokens[at + 1].role != NAME:
        return False
    before, word, after = tokens[at - 1], words[tokens[at].word], words[tokens[at + 1].word]
    if before.role != NAME or not (before.shape == CAPITAL or before.shape == UNCASED):
        return False
    if word.traits & LINKING:
        is_longer = goes_on(tokens, at + 2) and tokens[at + 2].shape == CAPITAL
        return bool(not after.traits & NAME_LIKE and usage_as(after, NOUN) >= OFTEN and not is_longer)
    return position(_PARTICLES, word.hash) >= 0


@inner_step
def is_stop_modifier(word: Any) -> bool:
    return position(_STOP_MODIFIERS, word.hash) >= 0


@inner_step
def starts_compound(tokens: Array, words: Array, at: int, compounds: KeySet) -> bool:
    word = words[tokens[at].word]
    if not goes_on(tokens, at + 1) or tokens[at + 1].role != NOUN or not is_stop_modifier(word):
        return False
    after = words[tokens[at + 1].word]
    return bool(holds(compounds, word.key * after.scale + after.key) and not after.traits & VAGUE)
