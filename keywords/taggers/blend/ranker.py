"""A ranker is what the default method learned for a language, as its data file holds it."""

import functools
from collections.abc import Mapping
from pathlib import Path
from types import MappingProxyType
from typing import NamedTuple

import numpy as np

from swkeys.keywords.core.version import DATA
from swkeys.keywords.kernels.arrays import Array
from swkeys.keywords.taggers.blend.priors import Priors, priors_from
from swkeys.keywords.taggers.blend.signals import SIGNAL_NAMES
from swkeys.keywords.taggers.blend.trees import Trees, log_odds, stored_trees, trees_from
from swkeys.keywords.taggers.subjects.candidates import SubjectCandidates
from swkeys.keywords.taggers.subjects.listing import shipped_subjects
from swkeys.keywords.taggers.subjects.signals import SUBJECT_SIGNAL_NAMES

_CUES, _SLOPES, _SUBJECTS = "cues.", "slopes.", "subjects."
_FEW_DOCUMENTS = 40
# A subject that most documents name, or that means what the whole collection does, narrows nothing.
_WIDESPREAD, _CENTRAL, _PER_UBIQUITY = 0.3, 0.5, 4


class SubjectRanker(NamedTuple):
    trees: Trees
    priors: Array
    """Has log odds for each broad subject, since some fit a text more often than their vectors suggest."""

    def chances(self, candidates: SubjectCandidates) -> Array:
        """Returns the chance that each candidate is a good tag, with a row for each document."""
        subjects, signals = candidates
        ubiquity = np.maximum(signals["other_share"] - _WIDESPREAD, signals["collection_cosine"] - _CENTRAL)
        odds = log_odds(self.trees, signals) - _PER_UBIQUITY * np.maximum(ubiquity, 0)
        chances: Array = 1 / (1 + np.exp(-odds.reshape(subjects.shape) - self.priors[subjects]))
        return chances


class BlendRanker(NamedTuple):
    trees: Trees
    slopes: Mapping[str, float]
    """Has the log odds for one unit of some signals that the trees never see, such as `small_world`."""
    small_collection: float
    """The log odds that make up for having no other documents to speak for a phrase."""
    priors: Priors | None
    """Only English has enough labelled text for them."""
    cues: Mapping[str, Array] = MappingProxyType({})
    """Each other language with labelled text has these instead."""
    subjects: SubjectRanker | None = None

    def log_odds(self, signals: Array, documents: int) -> Array:
        """Returns the log odds that each candidate is a good tag, in a collection of so many documents."""
        odds: Array = log_odds(self.trees, signals).astype(float) + self.small_collection * smallness(
            documents
        )
        for name, slope in self.slopes.items():
            odds += slope * signals[name]
        return odds


def smallness(documents: int) -> float:
    """Returns 1 for an empty collection, falling smoothly towards 0 so that no size is a cliff."""
    return _FEW_DOCUMENTS / (_FEW_DOCUMENTS + documents)


def ranker_file(name: str) -> str:
    return f"ranker-{name}.npz"


@functools.cache
def shipped_ranker(name: str) -> BlendRanker:
    with np.load(DATA / ranker_file(name)) as stored:
        priors = subjects = None
        if "of_words" in stored:
            phrases = np.cumsum(stored["phrase_steps"], dtype=np.uint32)
            priors = priors_from(stored["ratings"], stored["of_words"], phrases, stored["of_phrases"])
        if of_subjects := _under(stored, _SUBJECTS):
            known = dict(zip(of_subjects["labels"].tolist(), of_subjects["priors"].tolist(), strict=True))
            labels = shipped_subjects().labels[: shipped_subjects().broad]
            trees = trees_from(of_subjects, SUBJECT_SIGNAL_NAMES)
            subjects = SubjectRanker(trees, np.array([known.get(label, 0.0) for label in labels]))
        return BlendRanker(
            trees_from(stored, SIGNAL_NAMES),
            {name: float(slope) for name, slope in _under(stored, _SLOPES).items()},
            float(stored["small_collection"]),
            priors,
            _under(stored, _CUES),
            subjects,
        )


def _under(stored: Mapping[str, Array], prefix: str) -> dict[str, Array]:
    return {key.removeprefix(prefix): stored[key] for key in stored if key.startswith(prefix)}


def save_ranker(path: Path, ranker: BlendRanker) -> None:
    arrays = stored_trees(ranker.trees, SIGNAL_NAMES) | {
        **{_SLOPES + name: np.array(slope) for name, slope in ranker.slopes.items()},
        "small_collection": np.array(ranker.small_collection),
        **{_CUES + code: weights for code, weights in ranker.cues.items()},
    }
    if priors := ranker.priors:
        steps = np.diff(priors.phrases, prepend=np.uint32(0))
        arrays |= {"of_words": priors.of_words, "phrase_steps": steps, "of_phrases": priors.of_phrases}
        arrays["ratings"] = priors.ratings
    if subjects := ranker.subjects:
        labels = np.array(shipped_subjects().labels[: len(subjects.priors)])
        own = stored_trees(subjects.trees, SUBJECT_SIGNAL_NAMES) | {
            "labels": labels,
            "priors": subjects.priors,
        }
        arrays |= {_SUBJECTS + key: values for key, values in own.items()}
    np.savez_compressed(path, allow_pickle=False, **arrays)
