"""This suggests which of a collection's commonest tags to block, and which to merge."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from itertools import combinations, permutations
from typing import NamedTuple

from swkeys.keywords.terms.vectors import english_vectors
from swkeys.keywords.text.languages.english.word_lists import GENERAL_NOUNS
from swkeys.keywords.text.languages.english_lexicon import is_common_word

_LEAST_DOCUMENTS = 10
_MOST_OF_THEM = 0.4
_OFTEN_TOGETHER = 0.4
_COMPARED = 300
_SAME_MEANING = 0.8  # as a cosine


class Block(NamedTuple):
    tag: str
    reason: str


class Merge(NamedTuple):
    variant: str
    tag: str
    reason: str


class TagCounts:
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

    def blocks(self, most: int, name: str = "") -> Iterator[Block]:
        """Yields those to block among the `most` commonest. `name` is the collection's own."""
        general, in_name = set(GENERAL_NOUNS.split()), set(re.findall(r"[^\W_]+", name.lower()))
        for tag, count in self.counts.most_common(most):
            if count >= max(_LEAST_DOCUMENTS, _MOST_OF_THEM * len(self)):
                yield Block(tag, "so many documents have it that it narrows little")
            elif count > 1 and tag in general:
                yield Block(tag, "a general word")
            elif count > 1 and tag in in_name:
                yield Block(tag, "the collection's own name")

    def merges(self) -> Iterator[Merge]:
        """Yields variants by their spelling. Each is merged once, into the commonest tag that fits."""
        merged = set()
        for tag, variant in permutations([tag for tag, _ in self.counts.most_common(_COMPARED)], 2):
            if variant not in merged and tag not in merged and (reason := self._likeness(variant, tag)):
                merged.add(variant)
                yield Merge(variant, tag, reason)

    def suggested_merges(self) -> Iterator[Merge]:
        """Yields `merges`, and then English tags of about the same meaning, which are less sure."""
        sure = list(self.merges())
        yield from sure
        merged = {name for merge in sure for name in merge[:2]}
        tags = [tag for tag, _ in self.counts.most_common(_COMPARED) if tag not in merged and _is_words(tag)]
        cosines = (vectors := english_vectors().of_strings(tags)) @ vectors.T
        for (first, tag), (second, variant) in combinations(enumerate(tags), 2):
            is_near = cosines[first, second] >= _SAME_MEANING and merged.isdisjoint((tag, variant))
            if is_near and _differ_in_form_only(tag, variant):
                merged.add(variant)
                yield Merge(variant, tag, "about the same meaning")

    def _likeness(self, short: str, long: str) -> str | None:
        if len(short) >= len(long):
            return None
        words, long_words = short.split(), long.split()
        if len(words) == 1 < len(long_words) and short == long_words[-1]:
            is_name = short.isalpha() and not is_common_word(short) and not is_common_word(long_words[0])
            return "the end of the name" if is_name and self.counts[short] <= self.counts[long] else None
        if len(words) == len(long_words) > 1 and long.startswith(short):
            return "nearly the same words" if _is_cut_from(words[-1], long_words[-1]) else None
        parts = re.findall(r"\w+", long)
        if short in parts or not _abbreviates(short, long) or is_common_word(short):
            return None
        together = len({*self._holders[short]}.intersection(self._holders[long]))
        if short.lower() == "".join(part[0] for part in parts):
            return "its initials" if together or len(short) > 2 else None
        is_usual = together >= max(2, _OFTEN_TOGETHER * self.counts[short])
        return "an abbreviation" if is_usual and len(short) > 2 else None


def _is_words(tag: str) -> bool:
    return all(map(is_common_word, tag.split()))


def _differ_in_form_only(first: str, second: str) -> bool:
    """Returns whether the words that two tags don't share mean the same, unlike "north" and "south"."""
    words = first.lower().split(), second.lower().split()
    stems = [{word.removesuffix("s") for word in own} for own in words]
    if stems[0] < stems[1] or stems[1] < stems[0]:  # one is narrower, as "strategy game" is than "games"
        return False
    rests = [" ".join(word for word in own if word not in other) for own, other in (words, words[::-1])]
    one, other = english_vectors().of_strings(rests)
    return bool(one @ other >= _SAME_MEANING)


def _is_cut_from(short: str, long: str) -> bool:
    """Returns whether one word is cut from the other, as "config" is, but not "star" from "start"."""
    is_other_word = is_common_word(short) and len(long) - len(short) < 3
    return short[-1].isalpha() and len(short) > 3 and not is_other_word


def _abbreviates(short: str, long: str) -> bool:
    letters = iter(long)
    return short[0] == long[0] and short.isalpha() and all(letter in letters for letter in short)
