"""Prints a ranker's F1@10 on documents that it has not learned from."""

from collections.abc import Mapping
from statistics import fmean

from training.ranker import Trainer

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
