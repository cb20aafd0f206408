"""This says in plain words why the ranker gave a candidate its score.

A reason counts by how far the score would fall if its signals were those of the document's typical candidate.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from swkeys.keywords.kernels.arrays import Array
from swkeys.keywords.taggers.blend.ranker import BlendRanker

_MOST_REASONS = 3
_LEAST_EFFECT = 0.1  # log odds
_SMALL_WORLD = "It bridges clusters of the document's terms, so its small-world score lifts it."


def times(count: float) -> str:
    return {1: "once", 2: "twice"}.get(int(count), f"{int(count):,} times")


# The signals behind each reason, and its sentence; or None where that would not be true.
_REASONS: dict[str, Callable[[Any], str | None]] = {
    "in_title title_head title_words": lambda row: (
        [
            "Its words are in the title or the first sentence.",
            "It is in the first sentence.",
            "It is in the title.",
        ][int(row["in_title"])]
        if row["title_words"]
        else None
    ),
    "frequency relative_frequency whole_frequency shortlist_rank tf_idf": lambda row: (
        f"The document uses it {times(row['frequency'])}." if row["frequency"] > 1 else None
    ),
    "first_position": lambda row: "It comes early in the document.",
    "idf greatest_idf least_commonness": (
        lambda row: "Its words are uncommon, so they tell this document from others."
    ),
    "word_weight": lambda row: "Its words carry much of the document's text.",
    "whole_share ends_share words set_off known_compound": lambda row: (
        "It stands as a whole noun phrase." if row["whole_frequency"] else None
    ),
    "name_share acronym_share defines_acronym": lambda row: (
        "The document gives it an acronym."
        if row["defines_acronym"]
        else "It is written as a name."
        if row["name_share"] + row["acronym_share"]
        else None
    ),
    "word_prior phrase_prior head_rating best_rating concreteness": lambda row: (
        "People often choose words like these as tags."
    ),
    "title_share title_lift topicality": lambda row: (
        "Other documents of the collection have it in their title or first sentence."
        if row["title_share"]
        else None
    ),
    "other_documents other_share specificity whole_elsewhere": lambda row: (
        "Other documents of the collection use it as a term too." if row["other_documents"] else None
    ),
}


def reasons_for(ranker: BlendRanker, signals: Array, place: int) -> list[str]:
    """Returns the reasons for one candidate. `signals` are those of all its document's candidates."""
    varied = np.repeat(signals[place : place + 1], len(_REASONS) + 1)
    for row, names in enumerate(_REASONS):
        for name in names.split():
            varied[name][row] = np.quantile(signals[name], 0.5, method="lower")
    odds = ranker.log_odds(varied, 0)
    effects = zip(
        (odds[-1] - odds[:-1]).tolist(), (say(signals[place]) for say in _REASONS.values()), strict=True
    )
    ranked = sorted(
        ((effect, text) for effect, text in effects if text and effect >= _LEAST_EFFECT), reverse=True
    )
    reasons = [text for _, text in ranked[:_MOST_REASONS]]
    if ranker.slopes["small_world"] * signals["small_world"][place] >= _LEAST_EFFECT:
        reasons.append(_SMALL_WORLD)
    return reasons or ["It is one of the document's few noun phrases."]
