"""Turns the scores of the papers' methods into each document's best terms, for a whole batch at once."""

from typing import NamedTuple

import numpy as np

from swkeys.keywords.kernels.arrays import Array
from swkeys.keywords.kernels.compiled import kernel
from swkeys.keywords.terms.corpus import Counts
from swkeys.keywords.terms.proposing.terms import Terms


class Ranked(NamedTuple):
    """Some terms of each document, best first."""

    documents: Array
    places: Array
    """Positions in the batch's terms."""
    weights: Array

    def scaled(self) -> "Ranked":
        """Returns them with the weight 1 for each document's first."""
        firsts = np.searchsorted(self.documents, self.documents)
        return self._replace(weights=self.weights / self.weights[firsts])


def idf_of(terms: Array, counts: Counts) -> Array:
    """Returns `ln(N / df) + 1`."""
    corpus = counts.sample()
    df = corpus.of_terms(terms)
    return np.log(np.maximum(corpus.documents(), df) / df) + 1


def best_terms(found: Terms, scores: Array, wanted: Array, counts: Counts | None) -> Ranked:
    """Returns up to `wanted` terms of each document, by positive score, or with `counts` by score x idf.

    Ties go to the higher score, and then to the term that appears first.
    """
    places = np.flatnonzero(scores > 0)
    scores = scores[places]
    products = scores * idf_of(found.terms.take(places), counts) if counts else scores
    documents, best = _best_of_each(np.searchsorted(places, found.bounds), products, scores, wanted)
    return Ranked(documents, places[best], products[best])


def filled(ranked: Ranked, found: Terms, top: int, counts: Counts) -> Ranked:
    """Gives the places that a short text's few nodes leave to whole phrases, by tf-idf."""
    terms, sizes = found.terms, np.diff(found.bounds)
    taken = np.bincount(ranked.documents, minlength=len(sizes))
    is_short = taken < np.minimum(top, sizes)
    if not is_short.any():
        return ranked
    documents, frequencies = np.repeat(np.arange(len(sizes)), sizes), terms["count"].astype(float)
    spare = frequencies * terms["length"] * (terms["whole"] > 0) * is_short[documents]
    spare[ranked.places] = 0
    has_nothing = (taken == 0) & (np.bincount(documents, spare, len(sizes)) == 0)
    added = best_terms(
        found, np.where(has_nothing[documents], frequencies, spare), top - taken, counts
    ).scaled()
    ceilings = np.ones(len(sizes))
    ceilings[taken > 0] = ranked.weights[np.cumsum(taken)[taken > 0] - 1] / 2
    added = added._replace(weights=added.weights * ceilings[added.documents])
    both = [np.concatenate(pair) for pair in zip(ranked, added, strict=True)]
    order = np.argsort(both[0], kind="stable")
    return Ranked(*(column[order] for column in both))


@kernel
def _best_of_each(bounds: Array, products: Array, scores: Array, wanted: Array) -> tuple[Array, Array]:
    documents, best = np.empty(len(scores), np.int64), np.empty(len(scores), np.int64)
    count = 0
    for document in range(len(wanted)):
        first = count
        for term in range(bounds[document], bounds[document + 1]):
            at, own = count, (products[term], scores[term])
            while at > first and own > (products[best[at - 1]], scores[best[at - 1]]):
                best[at], at = best[at - 1], at - 1
            best[at], documents[count] = term, document
            count = min(count + 1, first + wanted[document])
    return documents[:count], best[:count]
