"""What the languages share whose roles come from stop lists and capitals, with no tagger."""

import functools
from abc import abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from swkeys.keywords.analysis.keys import key_by_stem
from swkeys.keywords.analysis.records import (
    ALONE,
    LETTERS,
    LINK,
    LOWER,
    NAME,
    OTHER,
    STOP,
    UNCASED,
    VAGUE,
    Batch,
)
from swkeys.keywords.analysis.roles import allow_content_words
from swkeys.keywords.analysis.tokens import tokenise
from swkeys.keywords.compiled import Array
from swkeys.keywords.languages.language import Language, TermWords
from swkeys.keywords.languages.spelling import spell_terms

# Kinds of word, as bits.
ARTICLE, LINK_WORD, VERB_CUE, STOP_WORD, VAGUE_WORD, NEVER_NOUN, ADJECTIVE = (1 << bit for bit in range(7))


class Grammar(NamedTuple):
    articles: str
    """Articles and prepositions: the word after one is very likely a noun."""
    links: str
    verb_cues: str
    """Pronouns and auxiliaries: the word after one is very likely a verb."""
    stop_words: str
    """Missing from the library's list."""
    nouns: str
    """In the library's list, but nouns."""
    vague: str
    never_nouns: str
    """Endings of adverbs and verbs."""
    plurals: str
    """Each as the plural's ending, ">" and the singular's."""


class European(Language):
    grammar: Grammar
    stemmer: str
    elides = False

    def __init__(self, code: str) -> None:
        super().__init__(code)
        self._listed = _kinds_of_listed_words(code, self.grammar)
        self._remembered_form = functools.lru_cache(maxsize=50_000)(self.dictionary_form)

    @abstractmethod
    def kinds_by_ending(self, word: str) -> int:
        """Of a word that no list holds."""

    @abstractmethod
    def content_roles(self, tokens: Array, kinds: Array, kinds_before: Array) -> Array:
        """The role that each token has if it is not a stop word."""

    @abstractmethod
    def dictionary_form(self, phrase: str) -> str:
        """The singular of a phrase, so that its forms in all documents give one facet value."""

    def analyse(self, texts: Sequence[str], term_words: TermWords) -> Batch:
        batch = tokenise(self, texts, elides=self.elides)
        self._assign_roles(batch)
        if term_words is TermWords.CONTENT_WORDS:
            allow_content_words(batch, batch.words["traits"] & STOP > 0)
        key_by_stem(batch, self.stemmer)
        return batch

    def _assign_roles(self, batch: Batch) -> None:
        tokens, words = batch.tokens, batch.words
        word_kinds = np.array(
            [self._listed.get(word) or self.kinds_by_ending(word) for word in batch.spellings()], np.uint8
        )
        word_kinds[(words["makeup"] != LETTERS) | (words["length"] == 1)] |= STOP_WORD
        words["traits"] = STOP * (word_kinds & STOP_WORD > 0) | VAGUE * (word_kinds & VAGUE_WORD > 0)
        kinds = word_kinds[tokens["word"]]
        before = np.where(tokens["opens"], 0, np.roll(kinds, 1))
        roles = self.content_roles(tokens, kinds, before)
        tokens["role"] = np.where(kinds & STOP_WORD, np.where(kinds & LINK_WORD, LINK, OTHER), roles)
        is_sure = has_capital(tokens) | (before & ARTICLE > 0)
        tokens["nouniness"] = np.where(is_sure, 100, np.where(tokens["shape"] == LOWER, 0, 50))

    def spell(self, batch: Batch, terms: Array) -> list[str]:
        first = batch.tokens[terms["example"]]
        # Plurals that are names ("Estados Unidos") stay.
        is_name = (first["role"] == NAME) & (terms["head_shapes"] & 1 << LOWER == 0)
        as_written = (is_name | (first["role"] == ALONE)).tolist()
        return [
            text if keep else self._remembered_form(text)
            for text, keep in zip(spell_terms(batch, terms), as_written, strict=True)
        ]

    def lemma(self, word: str) -> str:
        import simplemma

        return simplemma.lemmatize(word, self.code, low_memory=True).lower()

    def is_known(self, word: str) -> bool:
        import simplemma

        return simplemma.is_known(word, self.code, low_memory=True)


def has_capital(tokens: Array) -> Array:
    found: Array = (tokens["shape"] != LOWER) & (tokens["shape"] != UNCASED)
    return found


def _kinds_of_listed_words(code: str, grammar: Grammar) -> dict[str, int]:
    from stop_words import get_stop_words

    stop_words = {*get_stop_words(code), *grammar.stop_words.split()} - {*grammar.nouns.split()}
    kinds = dict.fromkeys(stop_words, STOP_WORD)
    lists = {
        ARTICLE | STOP_WORD: grammar.articles,
        LINK_WORD | STOP_WORD: grammar.links,
        VERB_CUE | STOP_WORD: grammar.verb_cues,
        VAGUE_WORD: grammar.vague,
    }
    for kind, words in lists.items():
        for word in words.split():
            kinds[word] = kinds.get(word, 0) | kind
    return kinds
