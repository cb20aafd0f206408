"""A greedy linear tagger over hashed features finds the English tokens that can be in a noun phrase."""

import functools
from typing import Any

import numpy as np

from swkeys.keywords.core.version import DATA
from swkeys.keywords.kernels.arrays import Array
from swkeys.keywords.kernels.borrowing import borrowed
from swkeys.keywords.kernels.compiled import inner_step, kernel
from swkeys.keywords.kernels.integers import position
from swkeys.keywords.text.analysis.characters import hash_of, hash_set, hashes_of
from swkeys.keywords.text.analysis.records import (
    CAPITAL,
    GIVEN_NAME,
    LETTERS,
    LINK,
    LINKING,
    LOWER,
    MIXED,
    MODIFIER,
    NAME,
    NAME_LIKE,
    NOUN,
    NUMBER,
    OTHER,
    PUNCTUATION,
    STOP,
    STOP_UNLESS_CAPITAL,
    TITLE,
    UNCASED,
    VERB,
)
from swkeys.keywords.text.languages.english_lexicon import HYPHENATED, usage_as
from swkeys.keywords.text.languages.features import feature_row

ROLES = 5  # OTHER to VERB
FEATURES = 15
TABLE_BITS = 15
WEIGHT_SCALE = 24  # a weight of 1 in log odds, as stored

_SCORE_BITS = 12  # room for the sum of FEATURES bytes

_OBJECT_STARTS = hash_set("the a an its their his her our your this these those them it him us each every")
_DETERMINERS = hash_set("the a an this that my our your his her its their")
_NOUN_CUES = hash_set("the of for in on and to with via by")
_FULL_STOPS = hash_set(". ? !")
_LONGEST_HEADLINE = 12  # tokens
_ING, _TO = hashes_of(["ing", "to"])
_EDGE, _SURE_VERB, _STOP_WORD, _CONTENT = range(4)
_ALWAYS_NOUN = 3 << 2 * NOUN
_SURE = 100
_DOUBT = 4 * WEIGHT_SCALE
_COMMON_ZIPF, _HEADLINE_ZIPF = 52, 38
_POSSESSIVE = 2  # the length of "'s", the only punctuation of more than one character


@functools.cache
def tagger_weights() -> Array:
    """Returns the rows of weights for sentences, followed by those for headlines.

    A row's weights are raised alike and packed in one integer, so that one addition serves all roles.
    """
    with np.load(DATA / "tagger.npz") as stored:
        raised = stored["weights"].astype(np.int64) + 128
    packed: Array = (raised.T << _SCORE_BITS * np.arange(ROLES)).sum(axis=1)
    return packed


@kernel
def word_clues(words: Array, letters: Array) -> Array:
    """Returns each word seen finely, coarsely, by its ending and in a clause. A last row is for no word."""
    clues = np.zeros((len(words) + 1, 4), np.uint64)
    for index, word in enumerate(words):
        end = np.int64(word.start) + word.length
        is_verb = word.usage >> 2 * VERB & 3 == 3
        clues[index, 3] = (
            _EDGE
            if word.makeup == PUNCTUATION
            else _SURE_VERB
            if is_verb
            else _STOP_WORD
            if word.traits & STOP
            else _CONTENT
        )
        if word.makeup != LETTERS or word.traits & STOP:
            clues[index, 0] = clues[index, 1] = clues[index, 2] = (
                np.uint64(ord("0")) if word.makeup == NUMBER else word.hash
            )
            continue
        last, two = letters[end - 1], hash_of(letters, max(end - 2, word.start), end, 0)
        ending = 1 if last == ord("s") else 2 if last == ord("d") else 3 if last == ord("g") else 0
        usage = np.int64(word.usage) << 2 | ending
        clues[index, 0] = word.hash if word.zipf >= _COMMON_ZIPF else np.uint64(usage + 0x10000)
        is_known = word.usage & (HYPHENATED - 1)
        clues[index, 1] = np.uint64(usage & 0x1AAB | 0x20000) if is_known else two + np.uint64(word.usage)
        clues[index, 2] = hash_of(letters, max(end - 3, word.start), end, 1 if is_known else 2)
    return clues


@inner_step
def _row(kind: int, first: Any, second: Any, third: Any) -> Any:
    return feature_row(TABLE_BITS, kind, first, second, third)


@inner_step
def _verb_towards(tokens: Array, clues: Array, at: int, direction: int) -> int:
    """Returns what ends the run of content words on that side. A clause with no other verb has it here."""
    for _ in range(6):
        at += direction
        if at < 0 or at == len(tokens) or tokens[at + (direction < 0)].opens:
            return _EDGE
        kind = clues[tokens[at].word, 3]
        if direction < 0 and kind != _EDGE and tokens[at].role == VERB:
            return _SURE_VERB
        if kind != _CONTENT:
            return _EDGE if kind == _EDGE else _SURE_VERB if kind == _SURE_VERB else _STOP_WORD
    return _CONTENT


@inner_step
def context_rows(tokens: Array, clues: Array, at: int, rows: Array) -> None:
    """Fills in the rows of weights that speak for token `at`, given the roles of those before it."""
    outside = np.uint32(len(clues) - 1)
    token = tokens[at]
    has_before = not token.opens
    has_two_before = has_before and not tokens[at - 1].opens
    has_after = at + 1 < len(tokens) and not tokens[at + 1].opens
    has_two_after = has_after and at + 2 < len(tokens) and not tokens[at + 2].opens
    before = tokens[at - 1].word if has_before else outside
    two_before = tokens[at - 2].word if has_two_before else outside
    after = tokens[at + 1].word if has_after else outside
    two_after = tokens[at + 2].word if has_two_after else outside
    role = tokens[at - 1].role if has_before else 7
    roles = role + 8 * (tokens[at - 2].role if has_two_before else 7)
    shapes = (tokens[at - 1].shape if has_before else 7) + 8 * (tokens[at + 1].shape if has_after else 7)
    fine, coarse = clues[token.word, 0], clues[token.word, 1]
    rows[0] = _row(0, fine, token.shape, 0)
    rows[1] = _row(1, clues[token.word, 2], 0, 0)
    rows[2] = _row(2, clues[before, 0], role, 0)
    rows[3] = _row(3, clues[after, 0], 0, 0)
    rows[4] = _row(4, clues[two_before, 1], role, 0)
    rows[5] = _row(5, clues[after, 1], clues[two_after, 1], 0)
    rows[6] = _row(6, coarse, roles, 0)
    rows[7] = _row(7, coarse, clues[before, 1], 0)
    rows[8] = _row(8, coarse, clues[after, 1], 0)
    rows[9] = _row(9, clues[after, 1], role, 0)
    rows[10] = _row(10, shapes, token.shape, 0)
    rows[11] = _row(11, fine, role, 0)
    rows[12] = _row(12, clues[before, 1], clues[two_before, 1], 0)
    clause = _verb_towards(tokens, clues, at, -1) + 4 * _verb_towards(tokens, clues, at, 1)
    rows[13] = _row(13, coarse, clause, role)
    rows[14] = _row(14, clause, role, clues[before, 1])


@inner_step
def headline_rows(tokens: Array, words: Array, clues: Array, at: int, rows: Array) -> None:
    """Puts the word itself in place of two far contexts, since a headline has few small words to go by."""
    word = words[tokens[at].word]
    if word.zipf >= _HEADLINE_ZIPF:
        after = _EDGE if _is_last(tokens, at) else clues[tokens[at + 1].word, 3]
        rows[4], rows[12] = _row(15, word.hash, 0, 0), _row(16, word.hash, after, 0)


@inner_step
def _is_last(tokens: Array, at: int) -> bool:
    return bool(at + 1 == len(tokens) or tokens[at + 1].opens)


@inner_step
def opens_headline(tokens: Array, words: Array, title_cased: Array, start: int) -> bool:
    """Returns whether the sentence at `start` is in `title_cased`, or is short with no full stop."""
    end = start
    while end - start < _LONGEST_HEADLINE and not _is_last(tokens, end):
        end += 1
    following = np.searchsorted(title_cased, start)
    if following < len(title_cased) and title_cased[following] <= end:
        return True
    return end - start < _LONGEST_HEADLINE and position(_FULL_STOPS, words[tokens[end].word].hash) < 0


@inner_step
def is_content(tokens: Array, words: Array, at: int) -> bool:
    word, shape = words[tokens[at].word], tokens[at].shape
    if word.traits & STOP_UNLESS_CAPITAL:
        starts_name = shape == UNCASED and not _is_last(tokens, at) and tokens[at + 1].shape != LOWER
        return bool(shape == CAPITAL or starts_name)
    return bool(word.makeup == LETTERS and not word.traits & STOP)


@inner_step
def _takes_object(tokens: Array, words: Array, at: int) -> bool:
    return not _is_last(tokens, at) and position(_OBJECT_STARTS, words[tokens[at + 1].word].hash) >= 0


@inner_step
def _is_gerund_noun(tokens: Array, words: Array, letters: Array, at: int) -> bool:
    """Returns whether a gerund is a noun, as in "pattern mining in graphs", where the teacher sees a verb."""
    word = words[tokens[at].word]
    end = np.int64(word.start) + word.length
    if (
        word.length < 6
        or hash_of(letters, end - 3, end, 0) != _ING
        or (word.usage and not word.usage >> 2 * NOUN & 3)
    ):
        return False
    if not _is_last(tokens, at):
        after = words[tokens[at + 1].word]
        ends_phrase = after.makeup == PUNCTUATION or (after.traits & STOP and after.hash != _TO)
        if not ends_phrase or _takes_object(tokens, words, at):
            return False
    if tokens[at].opens:
        return True
    role, before = tokens[at - 1].role, words[tokens[at - 1].word]
    if role == OTHER:
        return bool(before.makeup == PUNCTUATION or position(_NOUN_CUES, before.hash) >= 0)
    return bool(role != VERB and not before.plural)


@inner_step
def _best_role(tokens: Array, words: Array, letters: Array, at: int, scores: Array) -> tuple[int, int]:
    """Returns the role, and by how much a noun beats the others."""
    shape = tokens[at].shape
    noun = NOUN if scores[NOUN] >= scores[NAME] else NAME
    rival = VERB if scores[VERB] >= scores[OTHER] else OTHER
    rival = MODIFIER if scores[MODIFIER] >= scores[rival] else rival
    margin = scores[noun] - scores[rival]
    if margin < 0:
        if (
            rival != MODIFIER and CAPITAL <= shape <= MIXED
        ):  # a capital inside a sentence outweighs the context
            return NAME, 0
        return NOUN if _is_gerund_noun(tokens, words, letters, at) else rival, 0
    return NOUN if shape == LOWER else noun, margin


@inner_step
def _is_verb_in_disguise(tokens: Array, words: Array, at: int) -> bool:
    """Returns whether a doubtful plural has a subject and an object: "the server stores user data"."""
    token = tokens[at]
    if (
        token.role != NOUN
        or token.nouniness >= _DOUBT
        or token.shape != LOWER
        or not words[token.word].plural
    ):
        return False
    if token.opens or not NOUN <= tokens[at - 1].role <= NAME or _is_last(tokens, at):
        return False
    return bool(NOUN <= tokens[at + 1].role <= MODIFIER or _takes_object(tokens, words, at))


@inner_step
def _is_only_verb(tokens: Array, words: Array, at: int) -> bool:
    """Returns whether a plural ends a sentence that would otherwise have no verb: "The roof leaks."."""
    word, start = words[tokens[at].word], at
    if tokens[at].role != NOUN or not word.plural or at + 1 == len(tokens) or tokens[at - 1].role != NOUN:
        return False
    may_be_verb = usage_as(word, VERB) > 0 or tokens[at].nouniness < _DOUBT
    if not may_be_verb or position(_FULL_STOPS, words[tokens[at + 1].word].hash) < 0:
        return False
    while not tokens[start].opens and NOUN <= tokens[start].role <= MODIFIER:
        start -= 1
    return bool(tokens[start].opens and position(_DETERMINERS, words[tokens[start].word].hash) >= 0)


@inner_step
def _join_and_part(tokens: Array, words: Array, letters: Array, at: int) -> None:
    token, word, before = tokens[at], words[tokens[at].word], tokens[at - 1]
    if (
        token.shape == CAPITAL
        and words[before.word].traits & TITLE
        and word.traits & (NAME_LIKE | GIVEN_NAME)
    ):
        token.apart = True
    if word.traits & LINKING or (
        word.makeup == PUNCTUATION and word.length == _POSSESSIVE and before.role == NAME
    ):
        token.role = LINK
    elif token.shape == UNCASED and ord("A") <= letters[word.start] <= ord("Z"):
        token.role = OTHER  # "IT" in a line that is all capitals


@inner_step
def _settle_plain_tokens(tokens: Array, words: Array, places: Array) -> int:
    """Marks the sure nouns, and lists the tokens that are in doubt or open a sentence. Returns how many.

    Listing takes no branch. One that depends on a word's kind is mispredicted for every other token.
    """
    count = 0
    for at in range(len(tokens)):
        token, word = tokens[at], words[tokens[at].word]
        is_plain = (word.makeup == LETTERS) & (word.traits & (STOP | STOP_UNLESS_CAPITAL) == 0)
        is_sure = is_plain & (token.shape == LOWER) & (word.usage == _ALWAYS_NOUN)
        token.role, token.nouniness = NOUN * is_sure, _SURE * is_sure
        places[np.uint64(count)] = at
        count += (is_plain ^ is_sure) | (token.shape != LOWER) | token.opens
    return count


@inner_step
def _list_tokens_to_mend(tokens: Array, words: Array, places: Array) -> int:
    """Lists the plurals after a noun, and the tokens that may join or part phrases. Returns how many."""
    count = 0
    for at in range(1, len(tokens)):
        word, before = words[tokens[at].word], tokens[at - 1]
        may_be_verb = (word.plural > 0) & (before.role == NOUN)
        places[np.uint64(count)] = at
        count += (
            may_be_verb | (before.role == NAME) | (tokens[at].shape != LOWER) | (word.traits & LINKING > 0)
        )
    return count


def assign_roles(tokens: Array, words: Array, letters: Array, title_cased: Array) -> None:
    """Sets each token's role. `title_cased` lists the tokens that `lower_headlines` has changed."""
    rows, scores = np.empty(FEATURES, np.uint64), np.empty(ROLES, np.int64)
    _assign_roles(
        tokens, words, letters, title_cased, tagger_weights(), word_clues(words, letters), rows, scores
    )


@kernel
def _assign_roles(
    tokens: Array,
    words: Array,
    letters: Array,
    title_cased: Array,
    weights: Array,
    clues: Array,
    rows: Array,
    scores: Array,
) -> None:
    tokens, words, letters = borrowed(tokens), borrowed(words), borrowed(letters)
    clues, rows, scores = borrowed(clues), borrowed(rows), borrowed(scores)
    title_cased, weights = borrowed(title_cased), borrowed(weights)
    table, places = np.uint64(0), np.empty(len(tokens), np.int64)
    for at in places[: _settle_plain_tokens(tokens, words, places)]:
        token = tokens[at]
        if token.opens:
            table = np.uint64(opens_headline(tokens, words, title_cased, at) << TABLE_BITS)
        if token.role == NOUN or not is_content(tokens, words, at):
            continue
        context_rows(tokens, clues, at, rows)
        if table:
            headline_rows(tokens, words, clues, at, rows)
        packed = 0
        for feature in range(FEATURES):
            packed += weights[table + rows[feature]]
        for role in range(ROLES):
            scores[role] = packed >> _SCORE_BITS * role & (1 << _SCORE_BITS) - 1
        role, margin = _best_role(tokens, words, letters, at, scores)
        token.role, token.nouniness = role, min(margin, _SURE)
    for at in places[: _list_tokens_to_mend(tokens, words, places)]:
        if _is_verb_in_disguise(tokens, words, at) or _is_only_verb(tokens, words, at):
            tokens[at].role = VERB
        _join_and_part(tokens, words, letters, at)
