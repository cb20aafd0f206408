"""The parts of a noun phrase, from its tokens' roles."""

from typing import Any

from swkeys.keywords.kernels.arrays import Array
from swkeys.keywords.kernels.compiled import inner_step
from swkeys.keywords.text.analysis.records import (
    CAPITAL,
    INSEPARABLE,
    LETTERS,
    LINK,
    MODIFIER,
    NAME,
    NOUN,
    SUFFIX,
    UPPER,
)

IN_RUN = 1 << NOUN | 1 << NAME | 1 << MODIFIER | 1 << SUFFIX


@inner_step
def adjoins(tokens: Array, at: Any) -> bool:
    """Returns whether token `at` and the one before it are in one run of nouns and modifiers."""
    if at >= len(tokens):
        return False
    return bool(IN_RUN >> tokens[at].role & IN_RUN >> tokens[at - 1].role & (tokens[at].apart == 0))


@inner_step
def head_of(tokens: Array, words: Array, start: Any, end: Any) -> int:
    """Returns the noun that a phrase is about: its last, or that before "of"."""
    for at in range(start + 1, end):
        if tokens[at].role == LINK and words[tokens[at].word].makeup == LETTERS:
            return at - 1
    return int(end - 1)


@inner_step
def splits_name(tokens: Array, at: Any) -> bool:
    """Returns whether a cut here splits a name. Neither "Hong" nor "Kong" is a term."""
    # The rare signs come first, since they are the easier to predict.
    if at >= len(tokens) or not (tokens[at].bound or tokens[at].shape == CAPITAL) or not adjoins(tokens, at):
        return False
    is_one_name = tokens[at - 1].role == NAME == tokens[at].role and tokens[at - 1].shape != UPPER
    return bool(tokens[at].bound == INSEPARABLE or (is_one_name and tokens[at].shape == CAPITAL))
