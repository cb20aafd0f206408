"""This fits the default method's ranker to some documents of the labelled sets.

People's keys are many, but say only which few tags they liked best. So trees learn from all the sets first,
each at a base rate of its own. More trees then learn from the model-labelled accepted tags alone, and these
also set the scale, so that a weight is the chance of being accepted.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from swkeys.keywords.kernels.arrays import Array
from swkeys.keywords.taggers.blend.nesting import discount_nested
from swkeys.keywords.taggers.blend.priors import Priors, add_priors
from swkeys.keywords.taggers.blend.ranker import BlendRanker, smallness
from swkeys.keywords.taggers.blend.scorer import phrase_odds
from swkeys.keywords.taggers.blend.trees import Trees, log_odds
from swkeys.keywords.text.languages.registry import language_of
from training.boosting import Examples, fit_trees, joined, rescaled
from training.cues import RIDGE, RIDGE_OF_SEGMENTED, fit_cues
from training.labelled import LabelledSet, View
from training.priors import PriorLearner, logistic_weights
from training.subjects import fit_subjects

_SHARE_OF_NEGATIVES = 0.3  # are learned from, at a higher weight: as good a model in half the time
_FOLDS = 4
_FIRST_TREES = {"iterations": 80, "learning_rate": 0.18}
_FIRST_TREES_OF_FEW = {"iterations": 150, "learning_rate": 0.07, "rsm": 0.2}
_LATER_TREES = {"iterations": 40, "learning_rate": 0.15}
_LATER_TREES_OF_FEW = {"iterations": 15, "learning_rate": 0.1, "l2_leaf_reg": 10}
_ACCEPTED_SHARE = 0.3  # of the weight of the examples for the first trees
_LEAST_CHANCE = 0.1  # of the candidates that set the scale; the rest were not shown to the labeller

# More of these never lowers a score, and more of those never raises it. That holds on unseen sets too.
_RISING = (
    "frequency", "relative_frequency", "in_title", "title_head", "whole_frequency", "whole_share",
    "ends_share", "set_off", "defines_acronym", "idf", "tf_idf", "word_weight", "title_words", "word_prior",
    "phrase_prior", "known_compound", "title_lift", "topicality", "whole_elsewhere", "likeness",
    "vector_weight", "listed", "support", "head_rating", "best_rating",
)  # fmt: skip
_FALLING = ("first_position", "shortlist_rank", "general", "left_bond", "likeness_gap")
_DIRECTIONS = dict.fromkeys(_RISING, 1) | dict.fromkeys(_FALLING, -1)
# People's keys reward a site's own name, so only the accepted tags say what these are worth.
_PENALTIES = ("ubiquity", "own_name")
# Labels are of single documents, and can't see that a facet value narrows nothing.
_LEAST_PENALTIES = {"ubiquity": 5.0, "own_name": 5.0}
_NOT_FOR_TREES = ("contribution", "small_world", *_PENALTIES)


@dataclass
class Trainer:
    sets: Sequence[LabelledSet]
    priors: PriorLearner | None
    small_world: float
    seed: int

    def fit(self, documents: Sequence[Array] | None = None, without: Collection[str] = ()) -> BlendRanker:
        """`documents` says, for each set, which of its documents may be learned from; by default all."""
        documents = [
            np.isin(np.arange(each.size), list(each.gold)) & each.source.ships & own
            for each, own in zip(self.sets, documents or [True] * len(self.sets), strict=True)
        ]
        examples = Examples.joined(
            [
                (view.table.signals[rows], view.is_gold[rows], number)
                for number, view, rows in self._rows(documents)
            ]
        )
        without, is_english = [*without, *_NOT_FOR_TREES], self.priors is not None
        is_accepted = np.array([each.source.labels == "accepted" for each in self.sets])[examples.set_of]
        fixed, weights = self.small_world * examples.signals["small_world"], _weights(examples, is_accepted)
        base_rates = self._base_rates(examples, weights, fixed)
        is_drawn = np.random.default_rng(self.seed).random(len(weights)) < _SHARE_OF_NEGATIVES
        drawn = weights * np.where(examples.is_gold | is_accepted, 1, is_drawn / _SHARE_OF_NEGATIVES)
        settings = _FIRST_TREES if is_english else _FIRST_TREES_OF_FEW
        baseline = fixed + base_rates[examples.set_of]
        trees = fit_trees(examples, drawn, baseline, _DIRECTIONS, without, random_seed=self.seed, **settings)
        cues = {} if is_english else self._cues(documents, trees, base_rates)

        ranker = self._calibrated(
            BlendRanker(trees, {"small_world": self.small_world}, 0, None, cues), documents
        )
        settings = _LATER_TREES if is_english else _LATER_TREES_OF_FEW
        accepted, odds, _ = self._accepted(ranker, documents)
        without += ["text_length"]  # the labeller saw only the opening of a long text, and so accepted less
        later = fit_trees(
            accepted, np.ones(len(odds)), odds, _DIRECTIONS, without, random_seed=self.seed, **settings
        )
        ranker = ranker._replace(trees=rescaled(joined(ranker.trees, later), 1, 0))
        subjects = fit_subjects(self.sets, documents, self.seed) if is_english else None
        return ranker._replace(priors=self._priors(documents), subjects=subjects)

    def _calibrated(self, ranker: BlendRanker, documents: Sequence[Array]) -> BlendRanker:
        """Returns the ranker on the scale of the accepted tags. The second round knows which were shown."""
        for least in (0, _LEAST_CHANCE):
            examples, odds, sizes = self._accepted(ranker, documents, least)
            fixed = self.small_world * examples.signals["small_world"]
            penalties = [examples.signals[name] for name in _PENALTIES if self.priors]
            unscaled = odds - ranker.small_collection * sizes
            unscaled -= sum(slope * examples.signals[name] for name, slope in ranker.slopes.items())
            table = np.column_stack(
                [unscaled, ones := np.ones(len(odds)), sizes, *(3 * each for each in penalties)]
            )
            scale, offset, small, *rest = logistic_weights(table, examples.is_gold, ones, fixed).tolist()
            slopes = {"small_world": self.small_world} | {
                name: min(3 * slope, -_LEAST_PENALTIES[name])
                for name, slope in zip(_PENALTIES, rest, strict=False)
            }
            cues = {
                code: np.clip(np.rint(scale * own), -127, 127).astype(np.int8)
                for code, own in ranker.cues.items()
            }
            ranker = BlendRanker(rescaled(ranker.trees, scale, offset), slopes, small, None, cues)
        return ranker

    def _accepted(
        self, ranker: BlendRanker, documents: Sequence[Array], least: float = 0.03
    ) -> tuple[Examples, Array, Array]:
        """Returns the candidates that repeat no better one, their log odds and their set's smallness."""
        allowed = [each.source.labels == "accepted" for each in self.sets]
        parts, all_odds, sizes = [], [], []
        for number, view, rows in self._rows(documents, allowed):
            table, odds = view.table, phrase_odds(view.table, ranker, view.profile.documents)
            chances = expit(odds)
            weights = discount_nested(chances, table.signals, table.relations, table.shortlist.bounds)
            kept = rows & (weights == chances) & (chances >= least)
            parts.append((table.signals[kept], view.is_gold[kept], number))
            all_odds.append(odds[kept])
            sizes.append(np.full(kept.sum(), smallness(view.profile.documents)))
        return Examples.joined(parts), np.concatenate(all_odds), np.concatenate(sizes)

    def _cues(self, documents: Sequence[Array], trees: Trees, base_rates: Array) -> dict[str, Array]:
        parts = defaultdict(list)
        for labelled, allowed, base_rate in zip(self.sets, documents, base_rates, strict=True):
            if allowed.any() and labelled.source.labels == "keys":
                view, rows = labelled.whole, allowed[labelled.whole.document_of]
                odds = log_odds(trees, view.table.signals) + base_rate
                parts[labelled.source.language].append((view.cues[rows], view.is_gold[rows], odds[rows]))
        cues = {}
        for code, own in parts.items():
            tables, is_gold, baselines = zip(*own, strict=True)
            ridge = RIDGE if language_of(code).has_indexed_words else RIDGE_OF_SEGMENTED
            cues[code] = fit_cues(tables, np.concatenate(is_gold), np.concatenate(baselines), ridge)
        return cues

    def _rows(
        self, documents: Sequence[Array], wanted: Sequence[bool] | None = None
    ) -> Iterator[tuple[int, View, Array]]:
        """Yields a set's number, a view of it and the candidates to learn from, which then have their priors.

        The trees must not see priors that have seen the answer, or they would trust them too much. So one
        document in `_FOLDS` gets priors from all the others. The rest get them from other kinds of set
        only, as most users' text will.
        """
        in_fold = [np.arange(each.size) % _FOLDS == 0 for each in self.sets]
        of_other_documents = self._priors([own & ~fold for own, fold in zip(documents, in_fold, strict=True)])
        of_other_kinds: dict[str, Priors | None] = {}
        for number, (labelled, allowed, fold) in enumerate(zip(self.sets, documents, in_fold, strict=True)):
            if not allowed.any() or (wanted and not wanted[number]):
                continue
            if (kind := labelled.source.kind) not in of_other_kinds:
                others = [
                    own & (each.source.kind != kind) for own, each in zip(documents, self.sets, strict=True)
                ]
                of_other_kinds[kind] = self._priors(others)
            for view, own in labelled.examples:
                for priors, chosen in ((of_other_documents, fold), (of_other_kinds[kind], ~fold)):
                    if priors:
                        add_priors(view.table, priors)
                    yield number, view, (own & allowed & chosen)[view.document_of]

    def _priors(self, documents: Sequence[Array]) -> Priors | None:
        return self.priors and self.priors.learn(
            [own[each.whole.document_of] for each, own in zip(self.sets, documents, strict=True)]
        )

    def _base_rates(self, examples: Examples, weights: Array, baseline: Array) -> Array:
        """Returns log odds for each set, since some give far more keys than others."""
        signals, is_gold, set_of = examples
        columns = [np.log1p(signals[name]) for name in ("frequency", "shortlist_rank", "in_title", "idf")]
        centred = np.column_stack([column - np.average(column, weights=weights) for column in columns])
        rates, slopes = np.zeros(len(self.sets)), np.zeros(len(columns))
        for _ in range(12):
            chances = expit(rates[set_of] + centred @ slopes + baseline)
            gradients, hessians = weights * (is_gold - chances), weights * chances * (1 - chances)
            rates += np.bincount(set_of, gradients, len(rates)) / (
                np.bincount(set_of, hessians, len(rates)) + 1e-9
            )
            chances = expit(rates[set_of] + centred @ slopes + baseline)
            gradients, hessians = weights * (is_gold - chances), weights * chances * (1 - chances)
            slopes += np.linalg.solve(
                centred.T * hessians @ centred + 1e-6 * np.eye(len(slopes)), gradients @ centred
            )
        return rates


def _weights(examples: Examples, is_accepted: Array) -> Array:
    """Returns weights by which each set's keys count alike, however many, so that no set's habits prevail."""
    of_keys = ~is_accepted / np.maximum(np.bincount(examples.set_of, examples.is_gold), 1)[examples.set_of]
    of_keys /= max(of_keys[examples.is_gold].sum(), 1e-9)
    weights: Array = (1 - _ACCEPTED_SHARE) * of_keys + _ACCEPTED_SHARE * is_accepted / examples.is_gold[
        is_accepted
    ].sum()
    return weights
