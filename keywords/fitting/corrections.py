"""Learns corrections from reviewed documents, and picks the documents whose review teaches most."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from swkeys.keywords.core.types import Keyword
from swkeys.keywords.kernels.arrays import Array
from swkeys.keywords.kernels.sparse import Sparse
from swkeys.keywords.taggers.corrections.contents import Contents
from swkeys.keywords.taggers.corrections.evidence import ACCEPTED, ADDED, logit, sigmoid
from swkeys.keywords.taggers.corrections.layer import LEAST_LIKENESS, Corrections
from swkeys.keywords.taggers.corrections.likeness import Likeness, Space
from swkeys.keywords.taggers.decided import Choices, tag_key

MOST_REVIEWS, _MOST_TAGS = 2000, 1000
RANDOM_EVERY = 5

PRIOR = np.array([
    -3.36, 2.66, -0.26, 0.6, 0.59, 1.05, 0.16, 0.63, -0.31, 0.11, -0.07, 0.96, 0.88, -0.33, 0.33, 0.27, 1.24,
])  # fmt: skip
"""The coefficients of the signs before any review. `python -m benchmarks.review DATA --prior` fits them."""
_PRIOR_PRECISION = 5.0
_NEWTON_STEPS = 12
_ACCEPTED_BY_SILENCE = 0.25
_SHARE_OF_USUAL_LIKENESS = 0.5


class Review(NamedTuple):
    """The tags that the tagger gives a document, and a person's choices."""

    found: Sequence[Keyword]
    choices: Choices

    def liked(self) -> dict[str, str]:
        """Returns the added and accepted tags, by key."""
        return {tag_key(tag): tag for tag in (*dict(self.choices.kept), *self.choices.added)}

    def judgements(self) -> Iterator[tuple[str, float, float]]:
        """Yields the key and weight of each found tag that was judged, and how firmly it was accepted."""
        liked, removed = self.liked(), {*map(tag_key, self.choices.removed)}
        for text, weight in self.found:
            if (key := tag_key(text)) in liked or key in removed:
                yield key, weight, 1 if key in liked else -1
            elif self.choices.room is None:  # it stood beside a tag that was corrected, and was left alone
                yield key, weight, _ACCEPTED_BY_SILENCE


def learn_corrections(reviews: Sequence[Review], reviewed: Contents, sample: Contents) -> Corrections:
    """Learns from the decisions. `sample` has other documents, which show what is usual in the collection."""
    holders, names = defaultdict[str, dict[int, float]](dict), {}
    for place, review in enumerate(reviews):
        added = {*map(tag_key, review.choices.added)}
        for key, name in review.liked().items():
            holders[key][place] = ADDED if key in added else ACCEPTED
            names[key] = name
    keys = sorted(holders, key=lambda key: (-len(holders[key]), key))[:_MOST_TAGS]
    tags = [names[key] for key in keys]
    space, judged = Space.of([reviewed, sample], tags), defaultdict[str, dict[int, float]](dict)
    judged.update({key: {} for key in keys})
    for place, review in enumerate(reviews):
        for key, _, verdict in review.judgements():
            judged[key][place] = verdict
    corrections = Corrections(
        space=space,
        reviewed=space.describe(reviewed),
        tags=tags,
        given=_matrix([holders[key] for key in keys], len(reviews)),
        least_likeness=np.zeros(0, np.float32),
        coefficients=PRIOR.astype(np.float32),
        keys=list(judged),
        judgements=_matrix(list(judged.values()), len(reviews)),
        leniency=_leniency(reviews, holders),
    )
    if not tags:
        return corrections
    signs, labels, nearest = examples_of(corrections, reviews)
    least = [
        _least_likeness(nearest[[*holders[key]], place], ADDED in holders[key].values())
        for place, key in enumerate(keys)
    ]
    coefficients = logistic_fit(signs, labels, PRIOR, _PRIOR_PRECISION)
    return replace(
        corrections, least_likeness=np.array(least, np.float32), coefficients=coefficients.astype(np.float32)
    )


def examples_of(corrections: Corrections, reviews: Sequence[Review]) -> tuple[Array, Array, Array]:
    """Returns the signs and the label of each tag on each reviewed document, as the others show them.

    Last comes each document's likeness to the nearest other one with each tag.
    """
    evidence, reviewed = corrections.evidence, corrections.reviewed
    found = corrections.weights_of_tags([review.found for review in reviews])
    np.fill_diagonal(alike := corrections.likeness.of(reviewed), 0)
    rows, tags, signs, *_ = evidence.candidates(reviewed, alike, found, are_reviewed=True)
    # A tag that was left alone, or never shown, is no example either way.
    removed = [[Keyword(tag, 1) for tag in review.choices.removed] for review in reviews]
    unjudged = (found > 0) & ~evidence.labels & (corrections.weights_of_tags(removed) == 0)
    is_example = ((evidence.labels.sum(0) > evidence.labels) & ~unjudged)[rows, tags]
    labels = evidence.labels[rows, tags].astype(np.float32)
    return np.stack(signs, 1, dtype=np.float32)[is_example], labels[is_example], evidence.votes(alike)[1]


def logistic_fit(
    signs: Array, labels: Array, prior: Array, precision: float, offsets: Array | float = 0
) -> Array:
    """Returns the coefficients of a logistic regression that is drawn towards `prior`."""

    def loss(coefficients: Array) -> float:
        scores = signs @ coefficients.astype(signs.dtype) + offsets
        misfit = (np.logaddexp(0, scores) - labels * scores).sum(dtype=float)
        return float(misfit + precision / 2 * ((coefficients - prior) ** 2).sum())

    coefficients, least = prior.astype(float), loss(prior)
    for _ in range(_NEWTON_STEPS):
        chances = sigmoid(signs @ coefficients.astype(signs.dtype) + offsets)
        gradient = signs.T @ (chances - labels) + precision * (coefficients - prior)
        hessian = (signs.T * (chances * (1 - chances))) @ signs + precision * np.eye(len(prior))
        step = np.linalg.solve(hessian, gradient)
        while (now := loss(coefficients - step)) > least and np.abs(step).max() > 1e-3:
            step /= 2
        coefficients, least = coefficients - step, now
        if np.abs(step).max() <= 1e-3:
            break
    return coefficients


def _leniency(reviews: Sequence[Review], holders: Mapping[str, Mapping[int, float]]) -> float:
    """It is measured on the tags that no other review speaks for, since learned tags take their places."""
    cases = [
        (weight, verdict > 0)
        for place, review in enumerate(reviews)
        for key, weight, verdict in review.judgements()
        if holders.get(key, {}).keys() <= {place}
    ]
    weights, labels = np.array(cases, float).reshape(-1, 2).T
    return float(logistic_fit(np.ones((len(cases), 1)), labels, np.zeros(1), 1, logit(weights))[0])


def _least_likeness(among_holders: Array, was_added: bool) -> float:
    """Returns how like a document must be.

    A tag that reviewers gave only to very similar documents spreads only to such documents.
    """
    if len(among_holders) > 1:
        return max(LEAST_LIKENESS / 2, _SHARE_OF_USUAL_LIKENESS * float(np.median(among_holders)))
    # One that was only accepted once is a phrase of that document, which must not pass to another.
    return LEAST_LIKENESS if was_added else np.inf


def _matrix(rows: Sequence[Mapping[int, float]], width: int) -> Sparse:
    places = np.repeat(np.arange(len(rows)), [*map(len, rows)])
    columns = np.array([column for row in rows for column in row], np.int64)
    return Sparse.of(places, columns, np.array([v for row in rows for v in row.values()]), len(rows), width)


def review_order(pool: Contents, reviewed: Contents, count: int) -> list[int]:
    """Returns the places of the documents to review next. The pool must be in random order.

    The first of every `RANDOM_EVERY` is one of the pool's first, which are a fair sample. The others come by
    kernel herding: each is of the kind that the reviews have least of, against its share of the pool. So few
    reviews cover the collection, and how often they have a tag stays true to it.
    """
    if not (count := min(count, pool.words.height)):
        return []
    space = Space.of([pool, reviewed], [])
    likeness = Likeness(space, described := space.describe(pool))
    np.fill_diagonal(alike := likeness.of(described).clip(0, 1), 0)
    usual, covered = alike.mean(0), likeness.of(space.describe(reviewed)).clip(0, 1).sum(0)
    usual[: -(-count // RANDOM_EVERY)] = -np.inf
    order = []
    for turn in range(count):
        lacking = usual - covered / (reviewed.words.height + turn + 1)
        order.append(place := int(lacking.argmax()) if turn % RANDOM_EVERY else turn // RANDOM_EVERY)
        covered += alike[place]
        usual[place] = -np.inf
    return order
