"""This prints how a ranker does on documents that it has not learned from."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from statistics import fmean
from typing import Any

import numpy as np

from swkeys.keywords.reports.evaluation import match_key
from swkeys.keywords.taggers.blend.ranker import BlendRanker
from training.labelled import LabelledSet
from training.ranker import Trainer

_MIN_WEIGHTS = (0.2, 0.3, 0.4, 0.5, 0.6)
_FOLDS = 3
_LEFT_OUT = {
    "the word vectors and the list of subjects": "likeness likeness_gap collection_likeness "
    "vector_weight listed support",
    "the phrase's record": "other_documents other_share title_share title_lift topicality whole_elsewhere "
    "named_elsewhere specificity first_ending left_bond",
    "the priors": "word_prior phrase_prior",
    "the words' ratings": "head_rating best_rating",
}

HeldOut = list[tuple[LabelledSet, BlendRanker, Collection[int]]]
"""Has sets, each with a ranker and those of its documents that the ranker has not learned from."""


def held_out(trainer: Trainer, without: Collection[str] = ()) -> HeldOut:
    """Holds out each kind of set in English. Other languages have few sets, and so are cut into folds."""
    sets = trainer.sets
    if trainer.priors is None:
        folds = [[np.arange(each.size) % _FOLDS == fold for each in sets] for fold in range(_FOLDS)]
        rankers = [trainer.fit([~own for own in fold], without) for fold in folds]
        return [
            (each, ranker, [at for at in each.gold if own[at]])
            for fold, ranker in zip(folds, rankers, strict=True)
            for each, own in zip(sets, fold, strict=True)
        ]
    kinds = {each.source.kind if each.source.ships else "" for each in sets if each.source.labels == "keys"}
    # Kinds that have no people's keys are held out along with the news, to save time.
    groups = [
        each.source.kind if each.source.kind in kinds else "news" if each.source.ships else ""
        for each in sets
    ]
    by_kind = {
        kind: trainer.fit(
            [np.full(each.size, not kind or group != kind) for each, group in zip(sets, groups, strict=True)],
            without,
        )
        for kind in sorted(kinds)
    }
    return [(each, by_kind[group], each.gold) for each, group in zip(sets, groups, strict=True)]


def f1_scores(parts: HeldOut, **settings: Any) -> dict[str, float]:
    scores: dict[str, list[float]] = {}
    for labelled, ranker, documents in parts:
        if labelled.source.labels == "keys":
            own = labelled.f1_by_document(ranker, **settings)
            scores.setdefault(labelled.source.name, []).extend(own[at] for at in documents)
    return {name: fmean(own) for name, own in scores.items()}


def with_small_world(parts: HeldOut, slope: float) -> HeldOut:
    return [
        (labelled, ranker._replace(slopes={**ranker.slopes, "small_world": slope}), documents)
        for labelled, ranker, documents in parts
    ]


def print_row(name: str, scores: Mapping[str, float], with_heading: bool = False) -> None:
    if with_heading:
        print(f"\n| F1@10 | {' | '.join(scores)} | Mean |")
    figures = " | ".join(f"{score:.1f}" for score in scores.values())
    print(f"| {name} | {figures} | {fmean(scores.values()):.2f} |", flush=True)


def print_scores(trainer: Trainer) -> None:
    parts = held_out(trainer)
    print_row("held out", f1_scores(parts), with_heading=True)
    if trainer.priors:
        print_row("without subjects", f1_scores(parts, subjects=False))
    print_changes(parts)
    print_cuts(parts)


def print_ablation(trainer: Trainer) -> None:
    print_row("held out", f1_scores(held_out(trainer)), with_heading=True)
    print_row("without the small-world score", f1_scores(held_out(replace(trainer, small_world=0))))
    for name, signals in _LEFT_OUT.items():
        print_row(f"without {name}", f1_scores(held_out(trainer, signals.split())))


def print_changes(parts: HeldOut) -> None:
    """Prints the mean share of a set's documents whose default tags the small-world score changes."""
    shares = []
    for (labelled, ranker, _), (_, other, _) in zip(parts, with_small_world(parts, 0), strict=True):
        if labelled.source.labels == "keys":
            pairs = zip(labelled.keywords(ranker), labelled.keywords(other), strict=True)
            shares.append(fmean(dict(first).keys() != dict(second).keys() for first, second in pairs))
    print(f"\nThe small-world score changes which tags {fmean(shares):.0%} of documents get.")


def print_cuts(parts: HeldOut) -> None:
    """Prints what each least weight keeps, and how much of that the model's labels accept."""
    print("\n| Least weight | Tags a document | Accepted |")
    for min_weight in _MIN_WEIGHTS:
        verdicts, count = [], 0
        for labelled, ranker, documents in parts:
            if labelled.source.labels == "accepted":
                found, count = labelled.keywords(ranker, min_weight=min_weight), count + len(documents)
                verdicts += [
                    match_key(tag) in labelled.gold[at].accepted for at in documents for tag, _ in found[at]
                ]
        print(f"| {min_weight} | {len(verdicts) / count:.1f} | {fmean(verdicts):.0%} |", flush=True)
