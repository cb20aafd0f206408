"""The signs that a document deserves a tag which reviewers gave to others."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from swkeys.keywords.kernels.arrays import Array
from swkeys.keywords.kernels.compiled import kernel
from swkeys.keywords.kernels.sparse import Sparse
from swkeys.keywords.taggers.corrections.contents import Contents, words_of_tags
from swkeys.keywords.taggers.corrections.likeness import Space, add_product
from swkeys.keywords.taggers.vocabulary.nearest import greatest_columns, products_of_rows
from swkeys.keywords.terms.vectors import english_vectors

ACCEPTED, ADDED = 1, 2
_CANDIDATES, _CANDIDATES_TO_FIT = 18, 48
_LEAST_TO_VOTE = 0.05
_WHOLE = 0.9999


def logit(chance: Array | float) -> Array:
    bounded = np.clip(chance, 0.001, 0.999)
    odds: Array = np.log(bounded / (1 - bounded))
    return odds


def sigmoid(score: Array) -> Array:
    chance: Array = 0.5 + 0.5 * np.tanh(score / 2)
    return chance


class Candidates(NamedTuple):
    """Some tags for each document, as pairs of a document and a tag."""

    documents: Array
    tags: Array
    signs: list[Array]
    nearest: Array
    """The document's likeness to the nearest reviewed one that has the tag."""
    is_named: Array
    """Whether the document has all of the tag's words, or the tagger below gave it the tag."""


class Evidence:
    """Weighs tags for documents by the reviewed documents that have those tags.

    `given` is tags by reviewed documents, `ACCEPTED` or `ADDED`.
    `alike` is the likeness of those documents to each other.
    """

    def __init__(self, space: Space, tags: Sequence[str], given: Sparse, reviewed: Contents, alike: Array):
        self._tags_of_reviewed = given.transposed()
        self._vectors = np.zeros((0, len(tags)), np.float32)
        if len(space.mean):
            self._vectors = np.ascontiguousarray(english_vectors().of_strings(tags).T)
        self._usual_cosines = space.mean @ self._vectors
        words = space.numbered(words_of_tags(tags))
        rarities = space.idf[words.columns]
        self._tags_of_words = words.with_values(rarities / words.row_sums(rarities)).transposed()

        states = np.zeros((given.width, given.height), np.float32)
        states[given.columns, given.rows()] = given.values
        self.labels, mentioned = states >= ACCEPTED, self._share_in(reviewed.words) > _WHOLE
        self._tallies = (self.labels, mentioned, self.labels & mentioned, states == ADDED)
        self._totals = [tally.sum(0, dtype=np.float32) for tally in self._tallies]
        self._inverse = np.linalg.inv(alike + np.eye(len(alike), dtype=np.float32))
        self._slopes = (self.labels - self.labels.mean(0, dtype=np.float32)).T @ self._inverse
        """A ridge regression of each tag on the likeness to the reviewed documents."""

    def votes(self, alike: Array) -> tuple[Array, Array]:
        """Returns each tag's share of the votes for each document, and its nearest voter's likeness."""
        return _votes(alike, self._tags_of_reviewed)

    def candidates(
        self, documents: Contents, alike: Array, found: Array, *, are_reviewed: bool = False
    ) -> Candidates:
        """Returns each document's likeliest tags. `found` has the weights from the tagger below.

        A reviewed document is no evidence for itself, so its likeness to itself must be given as 0.
        """
        (votes, nearest), shares = self.votes(alike), self._share_in(documents.words)
        cosines = documents.vectors @ self._vectors
        cosines -= self._usual_cosines
        rough = np.log(votes + np.float32(0.02))
        rough += 2.5 * cosines + 2 * shares + 8 * found + 0.4 * np.log(self._totals[0])
        count = min(_CANDIDATES_TO_FIT if are_reviewed else _CANDIDATES, rough.shape[1])
        rows, tags = np.arange(len(rough)).repeat(count), greatest_columns(rough, count).ravel()
        cells = rows * rough.shape[1] + tags

        given, mentions, both, added = (total[tags] for total in self._totals)
        ridge = products_of_rows(alike, rows, self._slopes, tags)
        if are_reviewed:
            own = [tally.take(cells) for tally in self._tallies]
            given, mentions, both, added = given - own[0], mentions - own[1], both - own[2], added - own[3]
            ridge -= ((alike * self._inverse).sum(1) / np.diag(self._inverse))[rows] * self._slopes[
                tags, rows
            ]
        cosine, share, weight, near = (table.take(cells) for table in (cosines, shares, found, nearest))
        is_mentioned, is_found = share > _WHOLE, weight > 0
        frequency = np.log((given + 0.3) / (len(self.labels) + 5)) + 3
        # They are scaled so that one prior's precision suits them all.
        signs = [
            np.ones(len(cells), np.float32),
            is_found,
            is_found * logit(weight),
            frequency,
            np.log(votes.take(cells) + 0.02) + 3,
            5 * ridge,
            3 * near,
            5 * cosine,
            5 * cosine * np.log1p(given),
            5 * (cosine - cosines.max(1)[rows]),
            is_mentioned,
            self._share_in(documents.title_words).take(cells) > _WHOLE,
            share,
            is_mentioned * frequency,
            is_mentioned * (logit((both + 0.5) / (mentions + 2)) + 1),
            ~is_mentioned * np.log((given - both + 0.3) / (given + 0.6)),
            ~is_found * np.log((added + 0.3) / (given + 0.6)),
        ]
        return Candidates(rows, tags, signs, near, is_mentioned | is_found)

    def _share_in(self, words: Sparse) -> Array:
        """Returns how much of each tag each document has, with rare words counting more."""
        shares = np.zeros((words.height, self._tags_of_words.width), np.float32)
        add_product(words.with_values(np.ones_like(words.values)), self._tags_of_words, shares)
        return shares


@kernel
def _votes(alike: Array, tags: Sparse) -> tuple[Array, Array]:
    shape = (len(alike), tags.width)
    votes, nearest = np.zeros(shape, np.float32), np.zeros(shape, np.float32)
    voters = np.empty(alike.shape[1] + 1, np.uint32)
    for row in range(len(alike)):
        count, total = 0, np.float32(0.05)
        for other in range(alike.shape[1]):
            voters[np.uint64(count)] = other
            count += alike[row, other] > _LEAST_TO_VOTE
        for other in voters[:count]:
            total += alike[row, other] * alike[row, other]
        for other in voters[:count]:
            near = alike[row, other]
            say = near * near / total
            for entry in range(np.uint64(tags.starts[other]), np.uint64(tags.starts[other + 1])):
                tag = tags.columns[entry]
                votes[row, tag] += say
                nearest[row, tag] = max(nearest[row, tag], near)
    return votes, nearest
