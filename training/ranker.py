"""Fits the default ranking's trees, and scores them on documents that they were not fitted to."""

import json
import tempfile
from collections.abc import Collection, Sequence
from pathlib import Path

import numpy as np

from swkeys.keywords.compiled import Array
from swkeys.keywords.ranking.signals import SIGNAL_NAMES
from swkeys.keywords.ranking.trees import Trees
from training.labelled import LabelledSet


def fit(
    sets: Sequence[LabelledSet],
    documents: Sequence[Array],
    seed: int,
    without: Collection[str] = (),
    power=0.5,
    **settings,
) -> Trees:
    """`documents` says, for each set, which of its documents may be learned from."""
    from catboost import CatBoostClassifier

    random, tables, labels, weights = np.random.default_rng(seed), [], [], []
    for labelled, allowed in zip(sets, documents, strict=True):
        # Some documents are learned with no corpus, as the first ones of a new index are tagged.
        is_alone = (random.random(len(allowed)) < 0.15)[labelled.document_of]
        rows = allowed[labelled.document_of]
        signals = np.where(is_alone, labelled.alone, labelled.described.signals)[rows]
        tables.append(signals.view(np.float32).reshape(len(signals), -1))
        labels.append(labelled.is_gold[rows])
        weights.append(np.full(len(signals), float(labels[-1].sum()) ** -power))
    model = CatBoostClassifier(
        **dict(
            iterations=200,
            depth=5,
            learning_rate=0.12,
            border_count=32,
            l2_leaf_reg=30,
            leaf_estimation_iterations=1,
        )
        | settings,
        ignored_features=[SIGNAL_NAMES.index(name) for name in without],
        random_seed=seed,
        verbose=False,
        allow_writing_files=False,
        thread_count=1,
    )
    weight = np.concatenate(weights)
    model.fit(
        np.concatenate(tables), np.concatenate(labels).astype(int), sample_weight=weight / weight.mean()
    )
    with tempfile.TemporaryDirectory() as folder:
        model.save_model(f"{folder}/model.json", format="json")
        return _as_trees(json.loads(Path(folder, "model.json").read_text()))


def _as_trees(exported: dict) -> Trees:
    fitted = exported["oblivious_trees"]
    depth = max(len(tree["splits"]) for tree in fitted)
    signals, thresholds = (
        np.zeros((len(fitted), depth), np.int64),
        np.full((len(fitted), depth), np.inf, np.float32),
    )
    leaves = np.zeros((len(fitted), 1 << depth), np.float32)
    for number, tree in enumerate(fitted):
        leaves[number, : len(tree["leaf_values"])] = tree["leaf_values"]
        for level, split in enumerate(tree["splits"] or ()):
            signals[number, level], thresholds[number, level] = split["float_feature_index"], split["border"]
    leaves[0] += exported["scale_and_bias"][1][0]
    return Trees(signals, thresholds, leaves.astype(np.float16).astype(np.float32))


def save_trees(path: Path, trees: Trees) -> None:
    np.savez_compressed(
        path,
        signals=trees.signals.astype(np.uint8),
        thresholds=trees.thresholds,
        leaves=trees.leaves.astype(np.float16),
    )


def everything(sets: Sequence[LabelledSet]) -> list[Array]:
    return [np.ones(len(labelled.gold), bool) for labelled in sets]
