"""Corrects the tags of documents that are like those which people have reviewed."""

import io
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import chain, pairwise, repeat
from operator import itemgetter
from typing import NamedTuple

import msgspec
import numpy as np

from swkeys.keywords.core import stored
from swkeys.keywords.core.options import Options
from swkeys.keywords.core.types import Explanation, Keyword
from swkeys.keywords.kernels.arrays import Array
from swkeys.keywords.kernels.sparse import Sparse
from swkeys.keywords.taggers.corrections.contents import Contents
from swkeys.keywords.taggers.corrections.evidence import Evidence, logit, sigmoid
from swkeys.keywords.taggers.corrections.likeness import Likeness, Space
from swkeys.keywords.taggers.decided import Listed, tag_key
from swkeys.keywords.taggers.scorer import LEAST_WEIGHT
from swkeys.keywords.terms.vectors import english_vectors

FORMAT, _KIND = 1, "set of corrections"
LEAST_LIKENESS = 0.15
"""A reviewed document that is less like another says nothing about it."""

_FULL_LIKENESS = 0.3
_JUDGEMENTS_IN_A_WEIGHT = 1.5
_REMOVALS_OVERLOOKED = 1.25
_SHARE_THAT_REFUTES = 0.35  # so three removals against no acceptance outweigh the highest weight
# A learned tag must be as likely to be accepted as the tagger's weakest, within these bounds.
_CHANCES_ASKED = (0.03, 0.45)
_DOUBT_OF_UNLIKE = 3  # in logits; the coefficients were fitted on documents of the reviewed kind
_CUT_OF_UNCUT = 0.25  # for the papers' methods, which have none
_AT_ONCE = 256
_REASON = "Reviewers gave this tag to documents like this one."
_TEXT, _WEIGHT = itemgetter(0), itemgetter(1)


class _Entries(NamedTuple):
    """Weighed tags of documents. A tag is known by its place among the `keys`, or is -1."""

    documents: Array
    tags: Array
    weights: Array


class _Names(NamedTuple):
    """The learned tags as the owner's lists have them now."""

    texts: list[str]
    namesakes: Array
    """The place that each now shares with others of its name, or -1 if it is blocked."""
    place_of_key: dict[str, int]


class _Stored(msgspec.Struct):
    tags: list[str]
    keys: list[str]
    leniency: float
    vectors: str
    arrays: bytes
    sources: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Corrections:
    """What was learned from reviewed documents. It holds their tags, but their words only as hashes."""

    space: Space
    reviewed: Contents
    """As the space describes them."""
    tags: list[str]
    """Those that reviewers added or accepted."""
    given: Sparse
    """Those tags by the reviewed documents that have them."""
    least_likeness: Array
    """How like one of those another document must be to get the tag without mentioning it."""
    coefficients: Array
    """Of the signs that `Evidence` gives."""
    keys: list[str]
    """Those of `tags`, and then of the other tags that the tagger below gave to reviewed documents."""
    judgements: Sparse
    """Those by documents: positive where accepted, and negative where removed."""
    leniency: float
    """What reviewers' chance of accepting a tag adds to the logit of its weight."""
    sources: tuple[str, ...] = ()
    """The keys of the decisions that it was learned from."""

    def applied(
        self,
        documents: Contents,
        found: Sequence[list[Keyword]],
        options: Options,
        usual_cut: float,
        listed: Listed,
    ) -> list[list[Keyword]]:
        """Returns each document's tags, corrected.

        `usual_cut` is the default least weight of the tagger below, which sets the scale of learned weights.
        """
        cut = usual_cut or _CUT_OF_UNCUT
        min_weight = cut if options.min_weight is None else options.min_weight
        names, corrected = _as_listed(self, listed), []
        for start in range(0, len(found), _AT_ONCE):
            some = found[start : start + _AT_ONCE]
            described = self.space.describe(documents.take(range(start, start + len(some))))
            alike, own = self.likeness.of(described), _entries(some, names.place_of_key)
            judged = self._judged(own, alike, min_weight)
            offered = self._learned(described, alike, self._table(own, len(some)), min_weight, cut)
            is_refuted = judged < np.minimum(own.weights, min_weight)
            texts = [*names.texts, *map(_TEXT, chain.from_iterable(some))]
            merged = _merged(own._replace(weights=judged), is_refuted, offered, names)
            corrected += _best_keywords(merged, texts, len(some), options.top)
        return corrected

    def weights_of_tags(self, found: Sequence[Sequence[Keyword]]) -> Array:
        """Returns documents by `tags`, with the weights that these keywords give them."""
        return self._table(_entries(found, self.place_of_key), len(found))

    def _table(self, entries: _Entries, documents: int) -> Array:
        (rows, tags, weights), table = entries, np.zeros((documents, len(self.tags)), np.float32)
        liked = np.flatnonzero((tags >= 0) & (tags < len(self.tags)))
        table[rows[liked], tags[liked]] = weights[liked]
        return table

    def _judged(self, found: _Entries, alike: Array, min_weight: float) -> Array:
        """Returns each found tag's weight, moved by how reviewers judged that tag on similar documents."""
        weights, known = found.weights.copy(), np.flatnonzero(found.tags >= 0)
        cases = self.judgements.take(found.tags[known])
        near = alike.take((found.documents[known] * alike.shape[1]).repeat(cases.sizes) + cases.columns)
        cases, near = cases.where(is_near := near >= LEAST_LIKENESS), near[is_near]
        says = cases.values * np.minimum(near / _FULL_LIKENESS, 1)
        accepted, total = cases.row_totals(np.maximum(says, 0)), cases.row_totals(np.abs(says))
        usual = sigmoid(logit(weights[known]) + self.leniency)
        chance = (accepted + _JUDGEMENTS_IN_A_WEIGHT * usual) / (total + _JUDGEMENTS_IN_A_WEIGHT)
        moved = np.maximum(sigmoid(logit(chance) - self.leniency).round(4), LEAST_WEIGHT)
        # A single removal is too little to take a tag off other documents.
        least = np.minimum(weights[known], min_weight)
        moved = np.where(total - 2 * accepted > _REMOVALS_OVERLOOKED, moved, np.maximum(moved, least))
        moved[chance < _SHARE_THAT_REFUTES * usual] = LEAST_WEIGHT
        weights[known] = np.where(total > 0, moved, weights[known])
        return weights

    def _learned(
        self, described: Contents, alike: Array, found: Array, min_weight: float, cut: float
    ) -> _Entries:
        """Returns those of `tags` that the documents deserve, with weights on the tagger's scale."""
        if not self.tags:
            return _entries([], {})
        rows, tags, signs, nearest, is_named = self.evidence.candidates(described, alike, found)
        scores = np.zeros(len(rows), np.float32)
        for coefficient, sign in zip(self.coefficients, signs, strict=True):
            scores += coefficient * sign
        closest = alike.max(1)[rows]
        scores -= np.clip(self.leniency, *(logit(chance) - logit(cut) for chance in _CHANCES_ASKED))
        scores -= _DOUBT_OF_UNLIKE * np.maximum(1 - closest / _FULL_LIKENESS, 0)
        is_near = (is_named | (nearest >= self.least_likeness[tags])) & (closest >= LEAST_LIKENESS)
        strong = np.flatnonzero(is_near & (scores >= logit(min_weight)))
        weights = np.minimum(sigmoid(scores[strong].astype(float)).round(4), 0.9999)
        return _Entries(rows[strong], tags[strong], weights)

    def explained(self, explanation: Explanation, found: Collection[str]) -> Explanation:
        """Returns it with our reason for each learned tag that the tagger below has not `found`."""
        learned = {*self.keys[: len(self.tags)]}
        keywords = [
            replace(tag, reasons=[_REASON]) if tag.text not in found and tag_key(tag.text) in learned else tag
            for tag in explanation.keywords
        ]
        return replace(explanation, keywords=keywords)

    @cached_property
    def evidence(self) -> Evidence:
        return Evidence(self.space, self.tags, self.given, self.reviewed, self.likeness.of(self.reviewed))

    @cached_property
    def likeness(self) -> Likeness:
        return Likeness(self.space, self.reviewed)

    @cached_property
    def place_of_key(self) -> dict[str, int]:
        return {key: place for place, key in enumerate(self.keys)}

    def to_bytes(self) -> bytes:
        packed, vectors = (
            io.BytesIO(),
            self.reviewed.vectors.astype(np.float16),
        )  # exact, as they lie on a grid
        matrices = (self.reviewed.words, self.given, self.judgements)
        parts = (
            self.space.hashes,
            self.space.idf,
            self.space.mean,
            vectors,
            self.least_likeness,
            self.coefficients,
        )
        for array in (*parts, *(part for matrix in matrices for part in matrix[:3])):
            np.save(packed, array, allow_pickle=False)
        identity = english_vectors().identity if len(self.space.mean) else ""
        content = _Stored(self.tags, self.keys, self.leniency, identity, packed.getvalue(), self.sources)
        return stored.encoded(_KIND, FORMAT, content)

    @classmethod
    def from_bytes(cls, saved: bytes) -> "Corrections":
        content = stored.decoded(_KIND, FORMAT, saved, _Stored)
        packed = io.BytesIO(content.arrays)
        hashes, idf, mean, vectors, least_likeness, coefficients = (np.load(packed) for _ in range(6))
        words, given, judgements = (
            Sparse(np.load(packed), np.load(packed), np.load(packed), width)
            for width in (len(hashes), len(vectors), len(vectors))
        )
        if content.vectors and content.vectors != english_vectors().identity:  # then the words must do alone
            mean, vectors = mean[:0], vectors[:, :0]
        return cls(
            space=Space(hashes, idf, mean),
            reviewed=Contents(words, words.where(words.values < 0), vectors.astype(np.float32)),
            tags=content.tags,
            given=given,
            least_likeness=least_likeness,
            coefficients=coefficients,
            keys=content.keys,
            judgements=judgements,
            leniency=content.leniency,
            sources=content.sources,
        )


@lru_cache(8)
def _as_listed(corrections: Corrections, listed: Listed) -> _Names:
    names, places = listed(corrections.tags), corrections.place_of_key.copy()
    namesakes = [places.setdefault(tag_key(name), place) if name else -1 for place, name in enumerate(names)]
    return _Names([name or "" for name in names], np.array(namesakes, np.int64), places)


def _entries(found: Sequence[Sequence[Keyword]], place_of_key: Mapping[str, int]) -> _Entries:
    keywords = list(chain.from_iterable(found))
    places = map(place_of_key.get, map(tag_key, map(_TEXT, keywords)), repeat(-1))
    return _Entries(
        np.arange(len(found)).repeat(np.fromiter(map(len, found), np.int64)),
        np.fromiter(places, np.int64, len(keywords)),
        np.fromiter(map(_WEIGHT, keywords), float, len(keywords)),
    )


def _merged(own: _Entries, is_refuted: Array, offered: _Entries, names: _Names) -> _Entries:
    """Returns each tag once, at its greatest weight, and known by its place in `names` and then in `own`."""
    places = np.append(len(names.texts) + np.arange(len(own.tags)), offered.tags)
    tags, documents = np.append(own.tags, names.namesakes[offered.tags]), np.append(own[0], offered[0])
    cells = np.where(tags < 0, -1 - np.arange(len(tags)), documents << 32 | tags)
    order = np.argsort(cells, kind="stable")
    starts = np.flatnonzero(np.diff(cells[order], prepend=-len(tags) - 1))
    weights, firsts = np.append(own.weights, offered.weights), order[starts]
    weights[firsts] = np.maximum.reduceat(weights[order], starts)
    is_out = np.append(is_refuted, tags[len(own.tags) :] < 0)
    kept = np.sort(firsts[~is_out[firsts]])
    return _Entries(documents[kept], places[kept], weights[kept])


def _best_keywords(entries: _Entries, texts: list[str], documents: int, top: int) -> list[list[Keyword]]:
    order = np.argsort(2 * entries.documents - entries.weights, kind="stable")
    rows = entries.documents[order]
    order = order[np.arange(len(rows)) - np.searchsorted(rows, np.arange(documents))[rows] < top]
    pairs = zip(
        map(texts.__getitem__, entries.tags[order].tolist()), entries.weights[order].tolist(), strict=True
    )
    keywords: list[Keyword] = list(map(tuple.__new__, repeat(Keyword), pairs))
    bounds = np.searchsorted(entries.documents[order], np.arange(documents + 1)).tolist()
    return [keywords[start:end] for start, end in pairwise(bounds)]
