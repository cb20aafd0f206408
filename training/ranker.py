"""Fits the default ranking's model to some documents of the labelled sets, and scores it on the others."""

import json
import tempfile
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from swkeys.keywords.compiled import Array
from swkeys.keywords.scoring.blend.model import Model
from swkeys.keywords.scoring.blend.priors import Priors, add_priors
from swkeys.keywords.scoring.blend.signals import SIGNAL_NAMES
from swkeys.keywords.scoring.blend.trees import DEPTH, Trees, log_odds
from training.labelled import LabelledSet
from training.priors import PriorLearner

_BASE_LOG_ODDS = -3.0
_SETTINGS = {
    "depth": DEPTH,
    "iterations": 250,
    "learning_rate": 0.12,
    "border_count": 32,
    "l2_leaf_reg": 30,
    "rsm": 0.5,
    "leaf_estimation_iterations": 1,
    "model_shrink_rate": 0,
    "thread_count": 1,
    "verbose": False,
    "allow_writing_files": False,
}
_FEW_DOCUMENTS = {"learning_rate": 0.05, "rsm": 0.2}

# More of these never lowers a score, and more of those never raises it. That holds on unseen sets too.
_RISING = (
    "frequency", "relative_frequency", "spread", "in_title", "early_frequency", "in_headings",
    "whole_frequency", "whole_share", "ends_share", "nouniness", "set_off", "defines_acronym",
    "idf", "tf_idf", "word_weight",
    "least_word_weight", "title_words", "word_prior", "phrase_prior", "pagerank", "contribution",
)  # fmt: skip
_FALLING = ("first_position", "relative_position", "promise_rank")

# Log odds for passing each border. The trees start from these and, being monotone, can't undo them.
_FLOORS = {
    "frequency": {1.5: 0.7, 2.5: 0.3, 4.5: 0.2},
    "relative_frequency": {0.4: 0.2, 0.75: 0.4},
    "in_title": {0.5: 0.3},
    "idf": {0.5: 0.2, 1: 0.2, 2: 0.2},
}

# Some documents are learned with no corpus, as the first ones of a new index are tagged.
_SHARE_WITHOUT_CORPUS = 0.15

Tree = tuple[list[tuple[int, float]], Sequence[float]]


@dataclass
class Trainer:
    sets: Sequence[LabelledSet]
    priors: PriorLearner | None
    seed: int

    def fit(self, documents: Sequence[Array] | None = None, without: Collection[str] = ()) -> Model:
        """`documents` says, for each set, which of its documents may be learned from; by default all."""
        from catboost import CatBoostClassifier, Pool

        documents = documents or [np.ones(len(labelled.gold), bool) for labelled in self.sets]
        rows = [allowed[labelled.document_of] for labelled, allowed in zip(self.sets, documents, strict=True)]
        signals, priors = self._signals(rows)
        set_of = np.repeat(np.arange(len(rows)), [own.sum() for own in rows])
        is_gold = np.concatenate([labelled.is_gold for labelled in self.sets])[np.concatenate(rows)]
        floors = [
            _staircase(name, [*steps], np.cumsum([0, *steps.values()]))
            for name, steps in _FLOORS.items()
            if name not in without
        ]
        # Each set's keys weigh the same in all, so no set's habits prevail.
        weights = 1 / np.bincount(set_of, is_gold)[set_of]
        booster = CatBoostClassifier(
            **_SETTINGS | ({} if self.priors else _FEW_DOCUMENTS),
            monotone_constraints=[(name in _RISING) - (name in _FALLING) for name in SIGNAL_NAMES],
            ignored_features=[SIGNAL_NAMES.index(name) for name in without],
            random_seed=self.seed,
        )
        table = signals.view(np.float32).reshape(len(signals), -1)
        baseline = _BASE_LOG_ODDS + log_odds(_as_trees(floors), signals)
        booster.fit(Pool(table, is_gold.astype(int), weight=weights / weights.mean(), baseline=baseline))
        return Model(_as_trees([*floors, ([], [_BASE_LOG_ODDS]), *_fitted_trees(booster)]), priors)

    def _signals(self, rows: Sequence[Array]) -> tuple[Array, Priors | None]:
        random, tables = np.random.default_rng(self.seed), []
        for labelled in self.sets:
            is_alone = random.random(len(labelled.gold)) < _SHARE_WITHOUT_CORPUS
            tables.append(
                np.where(is_alone[labelled.document_of], labelled.alone, labelled.described.signals)
            )
        signals = np.concatenate(tables)
        priors, folds = self.priors.learn(rows) if self.priors else (None, [])
        for fold, of_other_folds in folds:
            for labelled in self.sets:
                add_priors(labelled.described, of_other_folds)
            for name in ("word_prior", "phrase_prior"):
                signals[name][fold] = np.concatenate(
                    [labelled.described.signals[name] for labelled in self.sets]
                )[fold]
        return signals[np.concatenate(rows)], priors

    def cross_validated(self, without: Collection[str] = (), folds: int = 3) -> list[float]:
        """Each set's F1@10, with every document scored by a model fitted to the other folds."""
        folds_of = [
            np.random.default_rng(self.seed).permutation(len(labelled.gold)) % folds for labelled in self.sets
        ]
        totals = np.zeros(len(self.sets))
        for fold in range(folds):
            model = self.fit([fold_of != fold for fold_of in folds_of], without)
            for number, (labelled, fold_of) in enumerate(zip(self.sets, folds_of, strict=True)):
                totals[number] += labelled.f1_by_document(model)[fold_of == fold].sum() / len(fold_of)
        return totals.tolist()

    def unseen(self, without: Collection[str] = ()) -> list[float]:
        """Each set's F1@10 by a model fitted to the other sets alone."""
        scores = []
        for held_out in self.sets:
            others = [np.full(len(labelled.gold), labelled is not held_out) for labelled in self.sets]
            scores.append(held_out.f1_by_document(self.fit(others, without)).mean())
        return scores


def _staircase(signal: str, borders: Sequence[float], values: Array) -> Tree:
    """A tree that gives `values[n]` to a signal above `n` of the borders."""
    splits = [(SIGNAL_NAMES.index(signal), border) for border in borders]
    return splits, [values[leaf.bit_count()] for leaf in range(1 << len(borders))]


def _fitted_trees(booster: Any) -> list[Tree]:
    with tempfile.TemporaryDirectory() as folder:
        booster.save_model(f"{folder}/model.json", format="json")
        exported = json.loads(Path(folder, "model.json").read_text())["oblivious_trees"]
    return [
        (
            [(split["float_feature_index"], split["border"]) for split in tree["splits"] or ()],
            tree["leaf_values"],
        )
        for tree in exported
    ]


def _as_trees(trees: Sequence[Tree]) -> Trees:
    signals = np.zeros((len(trees), DEPTH), np.int64)
    thresholds = np.full((len(trees), DEPTH), np.inf, np.float32)
    leaves = np.zeros((len(trees), 1 << DEPTH), np.float16)  # as they are stored
    for number, (splits, values) in enumerate(trees):
        leaves[number, : len(values)] = values
        for level, split in enumerate(splits):
            signals[number, level], thresholds[number, level] = split
    return Trees(signals, thresholds, leaves.astype(np.float32))
