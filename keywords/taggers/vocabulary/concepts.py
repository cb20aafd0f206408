"""These are an owner's concepts, their labels and their hierarchy, and the stored form of those."""

import functools
import os
from collections.abc import Iterable
from pathlib import Path

import msgspec

from swkeys.errors import SwkeysError
from swkeys.keywords.core.stored import damaged, decoded, encoded
from swkeys.keywords.taggers.vocabulary.labels import folded

MAX_CONCEPTS = 2_000_000
_FORMAT = 2


class Vocabulary(msgspec.Struct, frozen=True, eq=False, dict=True, weakref=True):
    """These are the tags that an owner allows. A concept is known by its position in `labels`.

    >>> Vocabulary(["Heat pumps", "Solar energy"]).find("heat pumps")
    0
    """

    labels: list[str]
    ids: list[str] = []
    """One for each label, which may be "", or none at all."""
    alternatives: list[tuple[int, str, str]] = []
    """A concept, another label of it, and the language of texts that it is looked for in ("" for all)."""
    broader: list[tuple[int, int]] = []
    """A concept and a broader one."""
    related: list[tuple[int, int]] = []
    descriptions: list[str] = []
    """What each concept covers, in a few words or sentences. There is one for each label, or none at all."""

    def __post_init__(self) -> None:
        if len(self.labels) > MAX_CONCEPTS:
            raise SwkeysError(f"There are {len(self.labels):,} concepts; keep them to {MAX_CONCEPTS:,}.")
        numbers = [number for pair in (*self.broader, *self.related) for number in pair]
        numbers += [concept for concept, _, _ in self.alternatives]
        in_range = not numbers or 0 <= min(numbers) <= max(numbers) < len(self.labels)
        if not self.labels or not in_range or {len(self.ids), len(self.descriptions)} - {0, len(self.labels)}:
            raise damaged("vocabulary", "it has no label, or its parts don't fit together")

    @classmethod
    def read(cls, path: str | os.PathLike[str], language: str | None = None) -> "Vocabulary":
        """Reads a list, a CSV or TSV table, or SKOS. `language` chooses the labels that become tags."""
        from swkeys.keywords.taggers.vocabulary.files import read_vocabulary

        return cls(*read_vocabulary(Path(path), language))

    def to_bytes(self) -> bytes:
        """Returns the stored form, which has a format version and no pickle."""
        return encoded("vocabulary", _FORMAT, self)

    @classmethod
    def from_bytes(cls, saved: bytes) -> "Vocabulary":
        """Reads what `to_bytes` gave, in this release or an earlier one."""
        return decoded("vocabulary", _FORMAT, saved, cls)

    def find(self, name: str) -> int | None:
        """Returns the concept with this id or label. Failing that, case, spaces and hyphens are ignored."""
        if exact := self._with_label.get(name):
            return exact[0]
        return self._with_id.get(name.strip("<>"), self._with_name.get(folded(name)))

    def label_for(self, name: str) -> str:
        """Returns the label of the concept that `find` finds, or else the name itself."""
        return name if (concept := self.find(name)) is None else self.labels[concept]

    def extended(self, labels: Iterable[str]) -> "Vocabulary":
        """Returns a copy with those of the labels that it lacks, which have no id."""
        new = [label for label in labels if self.find(label) is None]
        ids, descriptions = (texts and texts + [""] * len(new) for texts in (self.ids, self.descriptions))
        return Vocabulary(self.labels + new, ids, self.alternatives, self.broader, self.related, descriptions)

    def relabelled(self, labels: list[str]) -> "Vocabulary":
        """Returns a copy with these labels, in which each former label still finds its concept."""
        pairs = enumerate(zip(self.labels, labels, strict=True))
        former = [(concept, old, "") for concept, (old, new) in pairs if old != new]
        return msgspec.structs.replace(self, labels=labels, alternatives=former + self.alternatives)

    def ids_of(self, tags: Iterable[str]) -> list[str]:
        """Returns the ids of the tags' concepts.

        Concepts that share a label can't be told apart, so all count.
        """
        return [self.ids[c] for c in self._concepts_of(tags) if self.ids and self.ids[c]]

    def with_broader(self, tags: Iterable[str]) -> list[str]:
        """Returns the labels of the tags' concepts and of all above them. Empty if there is no hierarchy."""
        reached = self._concepts_of(tags) if self.broader else []
        seen = set(reached)
        for concept in reached:
            new = [above for above in self._above.get(concept, ()) if above not in seen]
            seen.update(new)
            reached += new
        return list(dict.fromkeys(self.labels[concept] for concept in reached))

    def _concepts_of(self, tags: Iterable[str]) -> list[int]:
        return list(dict.fromkeys(concept for tag in tags for concept in self._with_label.get(tag, ())))

    @functools.cached_property
    def _with_label(self) -> dict[str, list[int]]:
        concepts: dict[str, list[int]] = {}
        for concept, label in enumerate(self.labels):
            concepts.setdefault(label, []).append(concept)
        return concepts

    @functools.cached_property
    def _with_id(self) -> dict[str, int]:
        return {name: concept for concept, name in enumerate(self.ids) if name}

    @functools.cached_property
    def _with_name(self) -> dict[str, int]:
        names = [*enumerate(self.labels), *((concept, text) for concept, text, _ in self.alternatives)]
        return {folded(text): concept for concept, text in reversed(names)}

    @functools.cached_property
    def _above(self) -> dict[int, list[int]]:
        above: dict[int, list[int]] = {}
        for concept, broader in dict.fromkeys(self.broader):
            above.setdefault(concept, []).append(broader)
        return above
