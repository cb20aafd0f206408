"""What extraction needs from a method of ranking."""

from abc import ABC, abstractmethod
from typing import NamedTuple

from swkeys.keywords.compiled import Array
from swkeys.keywords.corpus import Counts
from swkeys.keywords.languages.language import TermWords
from swkeys.keywords.options import Options
from swkeys.keywords.proposing.terms import Terms


class Ranked(NamedTuple):
    """Each document's best terms, best first. Bounds are as in `Batch`."""

    terms: Array
    weights: Array
    bounds: Array
    places: Array
    """Where each term is in the list that it was chosen from."""


class Workings(NamedTuple):
    """How one document's terms were ranked."""

    terms: Array
    signals: dict[str, Array]
    """A value for each of `terms`. Every method gives `frequency`, `contribution`, `idf` and `score`."""
    nodes: Array
    """Positions in `terms`."""
    links: Array
    """Pairs of positions in `nodes`."""
    ranked: Ranked


class Scorer(ABC):
    """To add a method, implement this and name the class in `registry`."""

    term_words: TermWords
    needs_phrase_df: bool
    """Whether it asks for the df of whole phrases, and not only of words."""

    def __init__(self, options: Options) -> None:
        self.options = options

    @abstractmethod
    def rank(self, found: Terms, counts: Counts) -> Ranked:
        """The `top` best terms of each document."""

    @abstractmethod
    def explain(self, found: Terms, counts: Counts) -> Workings:
        """Of a batch that holds one document."""
