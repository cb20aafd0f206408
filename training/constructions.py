"""Other graphs for the default ranking's contribution, to see which of them tells it most.

They need lengths or weights, which the product's kernel does not have, so they use Floyd-Warshall.
"""

from collections.abc import Callable, Iterator
from itertools import pairwise

import numba
import numpy as np

from swkeys.keywords.compiled import Array
from swkeys.keywords.graph.cooccurrence import shared_sentences
from swkeys.keywords.scoring.blend.signals import Described

_FAR = np.float32(1e6)
_WINDOW = 8
_MOST_SENTENCES = 32


@numba.njit(fastmath=True)
def _distances(lengths: Array, removed: int) -> Array:
    distances = lengths.copy()
    for via in range(len(lengths)):
        if via != removed:
            onward = distances[via].copy()
            for node in range(len(lengths)):
                first = distances[node, via]
                if first < _FAR:
                    for other in range(len(lengths)):
                        distances[node, other] = min(distances[node, other], first + onward[other])
    return distances


@numba.njit
def _contributions(lengths: Array, importance: Array, nodes: int) -> Array:
    """The mean lengthening of the paths between pairs, each pair weighted by its ends' importance."""
    whole = _distances(lengths, -1)
    no_path = np.where(whole < _FAR, whole, 0).max()
    result = np.zeros(nodes)
    for node in range(nodes):
        if (lengths[node] < _FAR).sum() > 2:
            without, ends = _distances(lengths, node), importance.copy()
            ends[node] = 0
            longer = np.where(without < _FAR, without, no_path) - np.where(whole < _FAR, whole, no_path)
            result[node] = (longer * np.outer(ends, ends)).sum() / max(ends.sum() ** 2, 1e-9)
    return result


class _Document:
    def __init__(self, signals: Array, relations: Array, occurrences: Array, place_of_term: Array) -> None:
        self.signals, self._occurrences, self._place_of_term = signals, occurrences, place_of_term
        self._apart = ~relations["overlaps"][:, None] >> np.arange(len(signals), dtype=np.uint64) & 1

    def strengths(self, window: int = 0, power: int = 2) -> Array:
        """Count x Jaccard, or with `power` 1 Jaccard, of sharing a sentence or a run of tokens."""
        occurrences = self._occurrences.copy()
        if window:
            occurrences["sentence"] = occurrences["start"] // window
        shared = shared_sentences(occurrences, self._place_of_term, len(self.signals))
        return self._apart * shared**power / (shared.diagonal()[:, None] + shared.diagonal() - shared)

    def with_sentences(self) -> Array:
        """Terms are linked only to their sentences, of which the first are kept."""
        places, sentences = self._place_of_term[self._occurrences["term"]], self._occurrences["sentence"]
        kept, nodes = (places >= 0) & (sentences < _MOST_SENTENCES), len(self.signals)
        linked = np.zeros((nodes + min(sentences.max() + 1, _MOST_SENTENCES),) * 2, bool)
        linked[places[kept], nodes + sentences[kept]] = True
        return linked | linked.T


def _nearest(strengths: Array, count: int) -> Array:
    linked = np.zeros(strengths.shape, bool)
    np.put_along_axis(linked, np.argsort(-strengths, kind="stable")[:, :count], True, axis=1)
    return (linked | linked.T) & (strengths > 0)


def _strongest(strengths: Array, mean_degree: int) -> Array:
    linked = np.zeros(strengths.shape, bool)
    linked.flat[
        np.argsort(-np.triu(strengths), axis=None, kind="stable")[: mean_degree * len(linked) // 2]
    ] = True
    return (linked | linked.T) & (strengths > 0)


def _score(document: _Document, links: Array, weighted: bool = False) -> Array:
    """A link's length is one over its value."""
    lengths = np.where(links > 0, 1 / np.maximum(links, 1e-6), _FAR).astype(np.float32)
    np.fill_diagonal(lengths, 0)
    importance = np.zeros(len(links))
    importance[: len(document.signals)] = document.signals["tf_idf"] if weighted else 1
    return _contributions(lengths, importance, len(document.signals))


CONSTRUCTIONS: dict[str, Callable[[_Document], Array]] = {
    "the paper's links: Jaccard, mean degree 4": lambda d: _score(d, _strongest(d.strengths(power=1), 4)),
    "4 neighbours each": lambda d: _score(d, _nearest(d.strengths(), 4)),
    "every pair, links with lengths": lambda d: _score(d, d.strengths()),
    "pairs weighted by tf-idf": lambda d: _score(d, _nearest(d.strengths(), 2), weighted=True),
    "short texts: windows of 8 tokens": lambda d: _score(d, _nearest(d.strengths(_WINDOW), 2)),
    "short texts: sentences as nodes": lambda d: _score(d, d.with_sentences()),
}


def contributions_by(construction: str, described: Described) -> Array:
    return np.concatenate([CONSTRUCTIONS[construction](document) for document in _documents(described)])


def _documents(described: Described) -> Iterator[_Document]:
    listed, found = described.shortlist, described.shortlist.found
    for (start, end), (first, last) in zip(
        pairwise(listed.bounds), pairwise(found.occurrence_bounds), strict=True
    ):
        if end > start:
            yield _Document(
                described.signals[start:end],
                described.relations[start:end],
                found.occurrences[first:last],
                listed.place_of_term,
            )
