"""What extraction needs from a language."""

import functools
from abc import ABC, abstractmethod
from collections.abc import Sequence
from enum import Enum, auto

from swkeys.keywords.analysis.records import Batch
from swkeys.keywords.compiled import Array
from swkeys.keywords.languages.terms import compounds_of
from swkeys.keywords.tables import KeySet


class TermWords(Enum):
    """Which words can make up terms."""

    NOUN_PHRASES = auto()
    CONTENT_WORDS = auto()  # Matsuo et al.: stems of all but stop words
    NOUNS = auto()  # Imai and Mochizuki


class Language(ABC):
    """To add a language, implement this in a module of its own and name the class in `registry`."""

    ranker = "european"
    """Names the data file of the default method's trained ranking."""
    has_indexed_words = True
    """Whether an index with the standard analyser knows its words. If not, df is counted in a sample."""
    has_clear_phrases = True
    """Whether grammar shows where a phrase ends. If not, any part of a run of nouns is a candidate."""
    kept_by_repeats = 0.0
    """The share of its weight that a phrase keeps at least, where it overlaps a better one."""
    least_linked_uses = 1
    """How often a phrase with a linking word, such as "of", must occur to be a candidate."""

    def __init__(self, code: str) -> None:
        self.code = code

    def missing_extra(self) -> str | None:
        """The extra that has to be installed before this language can be read, if any."""
        return None

    @functools.cached_property
    def compounds(self) -> KeySet:
        """The phrases that a dictionary has as terms."""
        return compounds_of(self.code)

    @abstractmethod
    def analyse(self, texts: Sequence[str], term_words: TermWords) -> Batch:
        """Cuts prose into tokens, gives each its role, and gives each word its concept's key."""

    def with_topic_words(self, batch: Batch) -> Batch:
        """Marks the verbs and adjectives that may be tags. It may change the batch's tokens."""
        return batch

    @abstractmethod
    def spell(self, batch: Batch, terms: Array) -> list[str]:
        """Each term's dictionary form, which must not depend on the document that it is in."""
