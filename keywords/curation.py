"""Suggests which of a collection's commonest tags to block, and which to merge."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from itertools import chain, permutations
from typing import NamedTuple

from swkeys.keywords.languages.english.lexicon import is_common_word
from swkeys.keywords.languages.english.word_lists import GENERAL_NOUNS

_LEAST_DOCUMENTS = 10
_MOST_OF_THEM = 0.5
_FREQUENT = 0.05
_LEAST_CLUSTERING = 1.5
_COMPARED = 300


class Block(NamedTuple):
    tag: str
    reason: str


class Merge(NamedTuple):
    variant: str
    tag: str
    reason: str


class Facet:
    """The tags of some documents."""

    def __init__(self, documents: Iterable[Collection[str]]) -> None:
        self._documents = list(documents)
        self._holders: dict[str, list[int]] = defaultdict(list)
        for place, tags in enumerate(self._documents):
            for tag in tags:
                self._holders[tag].append(place)
        self.counts = Counter({tag: len(self._holders[tag]) for tag in sorted(self._holders)})

    def __len__(self) -> int:
        return len(self._documents)

    def blocks(self, most: int) -> Iterator[Block]:
        """Among the `most` commonest tags."""
        general = set(GENERAL_NOUNS.split())
        for tag, count in self.counts.most_common(most):
            if count >= _LEAST_DOCUMENTS and count >= _MOST_OF_THEM * len(self):
                yield Block(tag, "most documents have it, so it narrows little")
            elif count > 1 and tag in general:
                yield Block(tag, "a general word")
            elif count >= max(_LEAST_DOCUMENTS, _FREQUENT * len(self)) and not self._marks_cluster(tag):
                yield Block(tag, "its documents have little else in common")

    def merges(self) -> Iterator[Merge]:
        """Each variant is merged once, into the commonest tag that fits."""
        merged = set()
        for tag, variant in permutations([tag for tag, _ in self.counts.most_common(_COMPARED)], 2):
            if variant not in merged and tag not in merged and (reason := self._likeness(variant, tag)):
                merged.add(variant)
                yield Merge(variant, tag, reason)

    def _marks_cluster(self, tag: str) -> bool:
        own = [self._documents[place] for place in self._holders[tag]]
        counts = Counter(chain.from_iterable(own))
        return _overlap(counts, len(own), tag) >= _LEAST_CLUSTERING * _overlap(self.counts, len(self), tag)

    def _likeness(self, short: str, long: str) -> str | None:
        if len(short) >= len(long):
            return None
        words, long_words = short.split(), long.split()
        if len(words) == 1 < len(long_words) and short == long_words[-1]:
            is_name = short.isalpha() and not is_common_word(short) and not is_common_word(long_words[0])
            return "the end of the name" if is_name and self.counts[short] <= self.counts[long] else None
        if len(words) == len(long_words) > 1 and long.startswith(short):
            return "nearly the same words" if short[-1].isalpha() and len(words[-1]) > 3 else None
        if (
            len(words) == 1
            and short not in long_words
            and not is_common_word(short)
            and _abbreviates(short, long)
        ):
            is_initials = short.lower() == "".join(word[0] for word in long_words)
            together = len({*self._holders[short]}.intersection(self._holders[long]))
            return "an abbreviation" if is_initials or together > 1 else None
        return None


def _overlap(counts: Counter[str], documents: int, left_out: str) -> float:
    """How many tags two of these documents share, on average."""
    pairs = sum(count * (count - 1) for tag, count in counts.items() if tag != left_out)
    return pairs / (documents * (documents - 1))


def _abbreviates(short: str, long: str) -> bool:
    letters = iter(long)
    return short[0] == long[0] and short.isalpha() and all(letter in letters for letter in short)
