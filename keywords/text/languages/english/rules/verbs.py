"""A title's noun is told from a verb by more context than the tagger sees."""

from swkeys.keywords.kernels.arrays import Array
from swkeys.keywords.kernels.compiled import inner_step
from swkeys.keywords.kernels.integers import position
from swkeys.keywords.kernels.tables import KeySet, holds
from swkeys.keywords.text.analysis.characters import hash_set
from swkeys.keywords.text.analysis.records import MODIFIER, NOUN, OTHER, VERB
from swkeys.keywords.text.languages.english.rules.binding import goes_on, is_noun
from swkeys.keywords.text.languages.english.word_lists import ORDERS

_LONGEST_TITLE, _SEARCHED_TOKENS = 15, 500
_ORDERS, _FINITE = hash_set(ORDERS), hash_set("is are was were has have does fails failed")


@inner_step
def mend_title_verbs(tokens: Array, words: Array, start: int, stop: int, compounds: KeySet) -> None:
    """Makes "pumps" a noun in the title "Heat pumps in houses", and "fix" no noun in "Fix typo in guide"."""
    for at in range(start + 1, min(stop, start + _LONGEST_TITLE)):
        if tokens[at].opens:
            return
        if tokens[at].role == VERB and is_noun(tokens, at - 1):
            if _is_known_pair(tokens, words, at, stop, compounds):
                tokens[at].role = NOUN
        elif _is_order(tokens, words, at - 1) and not _is_known_pair(tokens, words, at, stop, compounds):
            tokens[at - 1].role = OTHER


@inner_step
def _is_order(tokens: Array, words: Array, at: int) -> bool:
    """Returns whether a word starts its sentence as an order. "Upgrade guide" is too short to be one."""
    if not NOUN <= tokens[at].role <= MODIFIER or position(_ORDERS, words[tokens[at].word].hash) < 0:
        return False
    if not tokens[at].opens and words[tokens[at - 1].word].hash not in (ord(":"), ord("]")):
        return False
    end = at + 1
    while goes_on(tokens, end) and NOUN <= tokens[end].role <= MODIFIER:
        end += 1
    if goes_on(tokens, end):
        return position(_FINITE, words[tokens[end].word].hash) < 0
    return end > at + 2


@inner_step
def _is_known_pair(tokens: Array, words: Array, at: int, stop: int, compounds: KeySet) -> bool:
    """Returns whether the dictionary or the later text has a word and the one before it as nouns."""
    before, word = words[tokens[at - 1].word], words[tokens[at].word]
    for later in range(at + 2, min(stop, at + _SEARCHED_TOKENS)):
        if (
            words[tokens[later].word].concept == word.concept
            and words[tokens[later - 1].word].concept == before.concept
            and tokens[later].role == NOUN
            and (tokens[at].role == VERB or (is_noun(tokens, later - 1) and not tokens[later - 1].opens))
        ):
            return True
    return holds(compounds, before.key * word.scale + word.key)
