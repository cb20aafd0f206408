"""Prints a ranker's F1@10 on documents that it has not learned from."""

from collections.abc import Mapping
from statistics import fmean

import numpy as np

from training.ranker import Trainer

_MIN_WEIGHTS = (0, 0.15, 0.25, 0.35, 0.5)
_BLOCK = 25  # documents in a row go to one half, since only every few are labelled
_RECORD = (
    "other_documents other_share other_titles title_share title_lift topicality repeat_lift whole_elsewhere "
    "ending_elsewhere named_elsewhere specificity head_ending first_ending next_ending left_bond right_bond"
)
_LEFT_OUT = {
    "the document's graph": "contribution pagerank",
    "the collection's graph": "clustering neighbours neighbour_titles",
    "the phrase's record": _RECORD,
    "the record and the collection's graph": f"{_RECORD} clustering neighbours neighbour_titles",
    "the priors": "word_prior phrase_prior",
}


def _print_row(name: str, scores: Mapping[str, float], with_heading: bool = False) -> None:
    if with_heading:
        print(f"\n| F1@10 | {' | '.join(scores)} | Mean |")
    figures = " | ".join(f"{score:.1f}" for score in scores.values())
    print(f"| {name} | {figures} | {fmean(scores.values()):.2f} |", flush=True)


def print_scores(trainer: Trainer) -> None:
    _print_row("cross-validated", trainer.cross_validated(), with_heading=True)
    if len({labelled.source.kind for labelled in trainer.sets}) > 1:
        _print_row("kind unseen", trainer.unseen())


def print_ablation(trainer: Trainer) -> None:
    _print_row("kind unseen", trainer.unseen(), with_heading=True)
    for name, signals in _LEFT_OUT.items():
        _print_row(f"without {name}", trainer.unseen(signals.split()))


def print_cuts(trainer: Trainer) -> None:
    """What each least weight keeps of the model-labelled tags, each half by a model fitted to the other."""
    models = [
        trainer.fit([np.arange(each.size) // _BLOCK % 2 != half for each in trainer.sets]) for half in (0, 1)
    ]
    sets = [labelled for labelled in trainer.sets if labelled.source.is_model_labelled]
    print(f"\n| Tags a document; precision; recall | {' | '.join(each.source.name for each in sets)} |")
    for min_weight in _MIN_WEIGHTS:
        cells = []
        for labelled in sets:
            found = [labelled.keywords(model, min_weight) for model in models]
            tags = {at: [keyword.text for keyword in found[at // _BLOCK % 2][at]] for at in labelled.gold}
            hits = sum(labelled.gold[at].hits(own) for at, own in tags.items())
            given, wanted = (
                sum(map(len, tags.values())),
                sum(len(gold.keys) for gold in labelled.gold.values()),
            )
            cells.append(f"{given / len(tags):.1f}; {hits / given:.0%}; {hits / wanted:.0%}")
        print(f"| {min_weight} | {' | '.join(cells)} |", flush=True)
