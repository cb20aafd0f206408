"""This fits the ranker of subjects: to all the sets that have such tags, and on the accepted tags' scale."""

from collections.abc import Sequence

import numpy as np
from scipy.special import expit, logit

from swkeys.keywords.kernels.arrays import Array
from swkeys.keywords.taggers.blend.ranker import SubjectRanker
from swkeys.keywords.taggers.blend.trees import log_odds
from swkeys.keywords.taggers.subjects.candidates import CANDIDATES
from swkeys.keywords.taggers.subjects.listing import shipped_subjects
from training.boosting import Examples, fit_trees, rescaled
from training.labelled import LabelledSet
from training.priors import logistic_weights

_TREES = {"iterations": 60, "learning_rate": 0.1, "l2_leaf_reg": 30}
_RISING = (
    "cosine",
    "member_cosine",
    "supporters",
    "support",
    "strongest",
    "frequency",
    "in_title",
    "title_share",
    "narrower_share",
    "field_cosine",
)
_DIRECTIONS = dict.fromkeys(_RISING, 1) | dict.fromkeys(("cosine_gap", "support_gap", "rank"), -1)
_KEY_WEIGHT = 0.04  # of a candidate in a set of people's keys, beside one that a labeller has judged
_LEAST_KEYS = 20
_OPTIMISM = 0.6  # log odds by which the fitted chances are too high on other kinds of text
_RIDGE, _MOST_SAY = 2.0, 0.5


def fit_subjects(sets: Sequence[LabelledSet], documents: Sequence[Array], seed: int) -> SubjectRanker:
    """`documents` says, for each set, which of its documents may be learned from."""
    parts, numbers = [], []
    for number, (labelled, allowed) in enumerate(zip(sets, documents, strict=True)):
        for view, own in labelled.examples:
            if view.subjects and labelled.source.labels != "best":
                rows = (own & allowed)[view.places].repeat(CANDIDATES)
                parts.append((view.subjects.signals[rows], view.is_gold_subject[rows], number))
                numbers.append(view.subjects.subjects.ravel()[rows])
    examples, subjects = Examples.joined(parts), np.concatenate(numbers)
    is_gold, set_of = examples.is_gold, examples.set_of
    is_accepted = np.array([each.source.labels == "accepted" for each in sets])[set_of]
    keys, sizes = np.bincount(set_of, is_gold)[set_of], np.bincount(set_of)[set_of]
    rates = np.where(is_accepted, is_gold[is_accepted].mean(), (keys + 1) / (sizes + 2))
    weights = np.where(is_accepted, 1, _KEY_WEIGHT * (keys >= _LEAST_KEYS))
    trees = fit_trees(examples, weights, logit(rates), _DIRECTIONS, (), random_seed=seed, **_TREES)

    odds, is_gold, subjects = (
        log_odds(trees, examples.signals[is_accepted]),
        is_gold[is_accepted],
        subjects[is_accepted],
    )
    ones = np.ones(len(odds))
    scale, offset = logistic_weights(np.column_stack([odds, ones]), is_gold, ones, 0 * ones)
    chances, broad = expit(scale * odds + offset), shipped_subjects().broad
    cells = set_of[is_accepted] * broad + subjects
    gradients, hessians = (
        np.bincount(cells, own, len(sets) * broad).reshape(-1, broad)
        for own in (is_gold - chances, chances * (1 - chances))
    )
    # A subject that suits one collection need not suit others, so each set has a limited say.
    say = 1 / (1 + hessians / _MOST_SAY)
    priors = (say * gradients).sum(axis=0) / ((say * hessians).sum(axis=0) + _RIDGE)
    return SubjectRanker(rescaled(trees, scale, offset - _OPTIMISM), priors)
