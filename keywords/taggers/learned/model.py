"""This is what `swkeys train` learns, and its stored form."""

import hashlib
import os
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np

from swkeys.errors import SwkeysError
from swkeys.keywords.core.stored import damaged, decoded, encoded
from swkeys.keywords.core.types import Document, Keyword
from swkeys.keywords.kernels.arrays import Array
from swkeys.keywords.kernels.sparse import Sparse
from swkeys.keywords.taggers.learned.evidence import TAGGED, USES, Evidence
from swkeys.keywords.taggers.learned.features import Features
from swkeys.keywords.taggers.learned.meaning import VectorEvidence
from swkeys.keywords.taggers.vocabulary.concepts import Vocabulary
from swkeys.keywords.taggers.vocabulary.ranker import Ranker

_FORMAT = 2


class _StoredSparse(msgspec.Struct):
    sizes: bytes
    columns: bytes
    values: bytes


class _StoredMeaning(msgspec.Struct):
    vectors: str
    encoder: str | None
    concepts: bytes
    means: bytes
    slopes: bytes
    centre: bytes
    ranker: Ranker
    min_weight: float
    least_familiarity: float = 0.0


class _Stored(msgspec.Struct):
    vocabulary: bytes
    words: dict[str, list[str]]
    pairs: bytes
    idf: bytes
    regression: _StoredSparse
    postings: _StoredSparse
    tags: _StoredSparse
    uses: bytes
    word_shares: bytes
    concept_ranker: Ranker
    phrase_ranker: Ranker | None
    min_weight: float
    documents: bytes
    trial_tags: dict[int, list[str]]
    meaning: _StoredMeaning | None = None
    own_phrases: bool = False
    named_only: list[str] = []
    fixed_tags: dict[int, list[Keyword]] = {}
    left_out: list[str] = []


class LearnedMeaning(NamedTuple):
    """This is the part of a model that needs the very vectors that it was fitted with."""

    vectors: str
    """Their `identity`."""
    encoder: str | None
    """The pinned encoder that gives them, or None for the shipped word vectors."""
    evidence: VectorEvidence
    ranker: Ranker
    """It takes the place of the model's `concept_ranker` for a document that has a vector."""
    min_weight: float
    least_familiarity: float
    """Hardly any training document was less like the others."""


@dataclass(frozen=True, eq=False)
class Model:
    """This is an owner's way of tagging, learned by `swkeys.train`. Give it to an `Extractor` to tag with it.

    It holds the tags, and words of the training documents, as text. It holds nothing that depends on how a
    release cuts or hashes words.
    """

    vocabulary: Vocabulary
    features: Features
    evidence: Evidence
    concept_ranker: Ranker
    phrase_ranker: Ranker | None
    """None if every tag comes from the vocabulary."""
    min_weight: float
    """The cut that did best in training."""
    documents: Array = field(default_factory=lambda: np.zeros(0, np.uint64))
    """A hash of each document that it learned from."""
    trial_tags: dict[int, list[str]] = field(default_factory=dict)
    """What it gave the held-back documents before it learned from them too, to compare a successor with."""
    meaning: LearnedMeaning | None = None
    """None if it learned from words alone. The other parts are whole without it."""
    own_phrases: bool = False
    """Whether a text's best keywords stand beside its tags, and not only phrases that are likely labels."""
    named_only: tuple[str, ...] = ()
    """The tags that it gives only to a document that mentions them."""
    fixed_tags: dict[int, list[Keyword]] = field(default_factory=dict)
    """A teacher's own tags for the documents that it read, by `example_key`."""
    left_out: tuple[str, ...] = ()
    """The tags that it never gives, not even as a text's own phrases."""

    @classmethod
    def read(cls, path: str | os.PathLike[str]) -> "Model":
        """Opens a file that `swkeys train --output` wrote."""
        try:
            return cls.from_bytes(Path(path).read_bytes())
        except OSError as error:
            raise SwkeysError(
                f"Can't read {path}: {error.strerror}. Check the path and its rights."
            ) from None
        except SwkeysError as error:
            raise SwkeysError(f"{path}: {error}") from None

    def within(self, vocabulary: Vocabulary) -> "Model":
        """Returns the same model for another edition of the vocabulary.

        Concepts are matched by id, or else by label.
        """
        own = self.vocabulary
        if own.to_bytes() == vocabulary.to_bytes():
            return self
        if self.phrase_ranker:  # then its tags need not be in the vocabulary
            named = zip(own.ids or own.labels, own.labels, strict=True)
            vocabulary = vocabulary.extended(label for name, label in named if vocabulary.find(name) is None)
        model = self.renumbered(vocabulary)
        if not model.evidence.uses[:, TAGGED].any():
            raise SwkeysError("The vocabulary has none of the model's tags. Train with it, or give only one.")
        return model

    def renumbered(self, vocabulary: Vocabulary) -> "Model":
        """Returns the model with this vocabulary's numbers.

        What was learned of concepts that the vocabulary lacks is dropped.
        """
        own, size = self.vocabulary, len(vocabulary.labels)
        numbers = np.full(len(own.labels), -1)
        for concept, names in enumerate(zip(own.ids or own.labels, own.labels, strict=True)):
            numbers[concept] = next((n for n in map(vocabulary.find, names) if n is not None), -1)

        def renumbered(matrix: Sparse) -> Sparse:
            kept = matrix.where(numbers[matrix.columns] >= 0)
            return kept._replace(columns=numbers[kept.columns].astype(np.uint32), width=size)

        regression, _, tags, old_uses, _ = self.evidence
        uses = np.zeros((size, USES), np.float32)
        np.add.at(uses, numbers[numbers >= 0], old_uses[numbers >= 0])
        evidence = self.evidence._replace(regression=renumbered(regression), tags=renumbered(tags), uses=uses)
        if meaning := self.meaning:
            concepts, means, slopes, centre = meaning.evidence
            kept = np.flatnonzero(numbers[concepts] >= 0)
            meaning = meaning._replace(
                evidence=VectorEvidence(numbers[concepts[kept]], means[kept], slopes[kept], centre)
            )
        named_only = tuple(
            vocabulary.labels[numbers[c]]
            for c in np.flatnonzero(marked(own, self.named_only) & (numbers >= 0))
        )
        renamed = {own.labels[c]: vocabulary.labels[numbers[c]] for c in np.flatnonzero(numbers >= 0)}
        fixed_tags = {
            key: [
                Keyword(renamed[label], weight)
                for tag, weight in tags
                if (label := own.label_for(tag)) in renamed
            ]
            for key, tags in self.fixed_tags.items()
        }
        changed = replace(self, vocabulary=vocabulary, evidence=evidence, meaning=meaning)
        return replace(changed, named_only=named_only, fixed_tags=fixed_tags)

    def to_bytes(self) -> bytes:
        """Returns the stored form, which has a format version and no pickle."""
        (words, pairs, idf), (regression, postings, tags, uses, word_shares) = self.features, self.evidence
        stored = _Stored(
            self.vocabulary.to_bytes(),
            words,
            _packed(pairs, "<u8"),
            _packed(idf, "<f4"),
            _packed_sparse(regression),
            _packed_sparse(postings),
            _packed_sparse(tags),
            _packed(uses, "<u4"),
            _packed(word_shares, "<f4"),
            self.concept_ranker,
            self.phrase_ranker,
            self.min_weight,
            _packed(self.documents, "<u8"),
            self.trial_tags,
            self.meaning and _packed_meaning(self.meaning),
            self.own_phrases,
            list(self.named_only),
            self.fixed_tags,
            list(self.left_out),
        )
        return encoded("model", _FORMAT, stored)

    @classmethod
    def from_bytes(cls, saved: bytes) -> "Model":
        """Reads what `to_bytes` gave, in this release or an earlier one."""
        stored = decoded("model", _FORMAT, saved, _Stored)
        vocabulary = Vocabulary.from_bytes(stored.vocabulary)
        try:
            pairs = _unpacked(stored.pairs, "<u8", np.uint64)
            size, width = len(vocabulary.labels), sum(map(len, stored.words.values())) + len(pairs)
            tags = _unpacked_sparse(stored.tags, len(stored.tags.sizes) // 4, size)
            evidence = Evidence(
                _unpacked_sparse(stored.regression, width, size),
                _unpacked_sparse(stored.postings, width, tags.height),
                tags,
                _unpacked(stored.uses, "<u4", np.float32).reshape(size, USES),
                _unpacked(stored.word_shares, "<f4", np.float32).reshape(width),
            )
            features = Features(stored.words, pairs, _unpacked(stored.idf, "<f4", np.float32).reshape(width))
            documents = _unpacked(stored.documents, "<u8", np.uint64)
            meaning = _unpacked_meaning(stored.meaning, size) if stored.meaning else None
        except ValueError:
            raise damaged("model", "its parts don't fit together") from None
        rankers = stored.concept_ranker, stored.phrase_ranker
        return cls(
            vocabulary,
            features,
            evidence,
            *rankers,
            stored.min_weight,
            documents,
            stored.trial_tags,
            meaning,
            stored.own_phrases,
            tuple(stored.named_only),
            stored.fixed_tags,
            tuple(stored.left_out),
        )


def example_key(document: Document) -> int:
    """Returns the hash by which a model knows a text. Models store these, so it must stay as it is."""
    text = f"{document.title.strip()}\n{document.text.strip()}"
    return int.from_bytes(hashlib.blake2b(text.encode(errors="replace"), digest_size=8).digest())


def marked(vocabulary: Vocabulary, names: Iterable[str]) -> Array:
    """Returns whether each concept is among those named."""
    is_named = np.zeros(len(vocabulary.labels), bool)
    is_named[[concept for name in names if (concept := vocabulary.find(name)) is not None]] = True
    return is_named


def _packed_meaning(meaning: LearnedMeaning) -> _StoredMeaning:
    vectors, encoder, (concepts, means, slopes, centre) = meaning[:3]
    arrays = _packed(concepts, "<u4"), _packed(means, "<f2"), _packed(slopes, "<f2"), _packed(centre, "<f4")
    return _StoredMeaning(
        vectors, encoder, *arrays, meaning.ranker, meaning.min_weight, meaning.least_familiarity
    )


def _unpacked_meaning(stored: _StoredMeaning, size: int) -> LearnedMeaning:
    concepts, centre = (
        _unpacked(stored.concepts, "<u4", np.int64),
        _unpacked(stored.centre, "<f4", np.float32),
    )
    if concepts.max(initial=0) >= size:
        raise ValueError
    means, slopes = (
        _unpacked(packed, "<f2", np.float32).reshape(len(concepts), len(centre))
        for packed in (stored.means, stored.slopes)
    )
    evidence = VectorEvidence(concepts, means, slopes, centre)
    return LearnedMeaning(
        stored.vectors, stored.encoder, evidence, stored.ranker, stored.min_weight, stored.least_familiarity
    )


def _packed(array: Array, stored_type: str) -> bytes:
    return array.astype(stored_type).tobytes()


def _unpacked(packed: bytes, stored_type: str, wanted: type) -> Array:
    return np.frombuffer(packed, stored_type).astype(wanted)


def _packed_sparse(matrix: Sparse) -> _StoredSparse:
    return _StoredSparse(
        _packed(matrix.sizes, "<u4"), _packed(matrix.columns, "<u4"), _packed(matrix.values, "<f2")
    )


def _unpacked_sparse(stored: _StoredSparse, height: int, width: int) -> Sparse:
    starts = np.concatenate([[0], np.cumsum(_unpacked(stored.sizes, "<u4", np.int64).reshape(height))])
    columns = _unpacked(stored.columns, "<u4", np.uint32).reshape(starts[-1])
    if len(columns) and columns.max() >= width:  # kernels don't check their indices
        raise ValueError
    return Sparse(starts, columns, _unpacked(stored.values, "<f2", np.float32).reshape(starts[-1]), width)
