"""Japanese words and their roles, from MeCab with the IPA dictionary."""

import importlib.util
import threading
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from swkeys.keywords.analysis.characters import are_among, hash_set
from swkeys.keywords.analysis.keys import key_by_singular
from swkeys.keywords.analysis.records import (
    JAPANESE,
    LETTERS,
    LINK,
    MODIFIER,
    NAME,
    NOUN,
    NUMBER,
    OTHER,
    STOP,
    SUFFIX,
    VAGUE,
    Batch,
    to_code_points,
)
from swkeys.keywords.analysis.tokens import GAP, joined, tokenise
from swkeys.keywords.compiled import Array, kernel
from swkeys.keywords.languages.english.lexicon import describe_words, english_lexicon
from swkeys.keywords.languages.language import Language, TermWords
from swkeys.keywords.languages.spelling import spell_terms

_CHUNK = 2000  # characters in one call; MeCab's lattice grows with it

# By the numbers of the IPA dictionary's pos-id.def: the role, and how surely it names a topic.
_PARTS_OF_SPEECH = {
    24: (LINK, 0),  # の
    30: (MODIFIER, 0),  # prefix of a noun
    36: (NOUN, 50),  # verbal noun
    37: (NOUN, 30),  # stem of a ない adjective
    38: (NOUN, 75),
    40: (NOUN, 20),  # stem of a な adjective
    **dict.fromkeys(range(41, 48), (NAME, 100)),
    50: (SUFFIX, 50),
    51: (SUFFIX, 60),
    52: (MODIFIER, 0),  # 的, which only a noun after it makes part of a term
    56: (SUFFIX, 90),  # of a place
}
_ROLES, _NOUNINESS = np.array(
    [_PARTS_OF_SPEECH.get(number, (OTHER, 0)) for number in range(128)], np.uint8
).T.copy()

_STOP_WORDS = hash_set(
    "等 たち 達 ら 方 ごと 同 各 本 当 約 お ご 御 同士 向け ほか 他 以下 以上 今回 場合 結果 現在"
)
_VAGUE_WORDS = hash_set(
    "人 自分 必要 可能 重要 問題 内容 方法 部分 状況 状態 意味 理由 感じ 気 形 話 例 点 私 発表 記事"
)

_per_thread = threading.local()


class Japanese(Language):
    ranker = "ja"
    has_indexed_words = False
    least_linked_uses = 2

    def missing_extra(self) -> str | None:
        is_there = hasattr(_per_thread, "tagger") or all(map(importlib.util.find_spec, ("fugashi", "ipadic")))
        return None if is_there else "ja"

    def analyse(self, texts: Sequence[str], term_words: TermWords) -> Batch:
        batch = _tokens_with_roles(self, texts)
        key_by_singular(batch)
        return batch

    def spell(self, batch: Batch, terms: Array) -> list[str]:
        return spell_terms(batch, terms)


def _tagger() -> Any:
    if not hasattr(_per_thread, "tagger"):
        import fugashi
        import ipadic

        # A morpheme is two numbers, its last byte and its part of speech, and no Python object.
        _per_thread.tagger = fugashi.GenericTagger(f'{ipadic.MECAB_ARGS} -F"%pe %h " -U"%pe %h " -E" "')
    return _per_thread.tagger


def _chunks(text: str) -> Iterator[tuple[int, str]]:
    start = 0
    while start < len(text):
        limit = start + _CHUNK
        end = (
            max(text.rfind("。", start, limit), text.rfind("\n", start, limit)) + 1
            if limit < len(text)
            else limit
        )
        end = end or limit
        yield start, text[start:end]
        start = end


def _tokens_with_roles(language: Language, texts: Sequence[str]) -> Batch:
    """Latin words inside the text are cut as in English, so `node.js` and `C++` stay whole."""
    readable = [text.encode("utf-8", "replace").decode().replace("\0", " ") for text in texts]
    parts_of_speech, origins, origin = np.zeros(len(joined(readable)), np.uint8), [], len(GAP)
    for text in readable:
        for start, chunk in _chunks(text):
            if morphemes := _tagger().parse(chunk):
                _mark_ends(to_code_points(chunk), morphemes.encode(), parts_of_speech[origin + start :])
        origins.append(origin)
        origin += len(text) + len(GAP)
    batch = tokenise(language, readable, parts_of_speech)
    describe_words(batch.words, batch.letters, *english_lexicon()[:2])
    batch.words["traits"][are_among(batch.words, _STOP_WORDS)] |= STOP
    batch.words["traits"][are_among(batch.words, _VAGUE_WORDS)] |= VAGUE
    last_characters = np.repeat(origins, np.diff(batch.bounds)) + batch.tokens["end"] - 1
    _assign_roles(batch.tokens, batch.words, parts_of_speech[last_characters])
    return batch


@kernel
def _mark_ends(codes: Array, morphemes: bytes, parts_of_speech: Array) -> None:
    character = size = number = 0
    is_end = True
    for digit in morphemes:
        if digit != ord(" "):
            number = 10 * number + digit - ord("0")
            if not is_end:
                parts_of_speech[character - 1] = number + 1
            continue
        while is_end and size < number and character < len(codes):
            code = codes[character]
            size += 1 + (code > 0x7F) + (code > 0x7FF) + (code > 0xFFFF)
            character += 1
        number, is_end = 0, not is_end


@kernel
def _assign_roles(tokens: Array, words: Array, marks: Array) -> None:
    after_number = False
    for at in range(len(tokens)):
        token = tokens[at]
        word = words[token.word]
        if word.makeup == LETTERS and not word.traits & STOP:
            token.role, token.nouniness = NAME, 90
        elif word.makeup == JAPANESE and marks[at]:
            part = marks[at] - 1
            token.role, token.nouniness = _ROLES[part], _NOUNINESS[part]
            is_counter = after_number and not token.opens and word.length == 1 and token.role != LINK
            is_attached = token.role == NOUN and at > 0 and not token.opens and tokens[at - 1].role == NOUN
            if is_counter or (word.traits & STOP and not (is_attached and word.length == 1)):
                token.role = OTHER
        # A space between Latin words is inside a term; any other ends it.
        if (
            token.spaced
            and at > 0
            and (word.makeup == JAPANESE or words[tokens[at - 1].word].makeup == JAPANESE)
        ):
            token.apart = True
        after_number = word.makeup == NUMBER
