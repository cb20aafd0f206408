"""The default method: noun phrases, ranked by trained trees over their graph, idf, position and shape."""

import numpy as np

from swkeys.keywords.analysis.records import PROTECTED
from swkeys.keywords.compiled import Array
from swkeys.keywords.corpus import Counts
from swkeys.keywords.languages.language import TermWords
from swkeys.keywords.proposing.shortlist import shortlist
from swkeys.keywords.proposing.terms import Terms
from swkeys.keywords.scoring.blend.bridges import add_graph_signals, links_of
from swkeys.keywords.scoring.blend.model import Model, trained_model
from swkeys.keywords.scoring.blend.nesting import select
from swkeys.keywords.scoring.blend.priors import add_priors
from swkeys.keywords.scoring.blend.signals import SIGNAL_NAMES, Described, describe
from swkeys.keywords.scoring.blend.trees import log_odds
from swkeys.keywords.scoring.scorer import Ranked, Scorer, Workings

_PROTECTED_LOG_ODDS = 3


class Blend(Scorer):
    term_words = TermWords.NOUN_PHRASES
    needs_phrase_df = False

    def rank(self, found: Terms, counts: Counts) -> Ranked:
        described = describe_candidates(found, counts)
        return select(described, probabilities(described), self.options.top)

    def explain(self, found: Terms, counts: Counts) -> Workings:
        described = describe_candidates(found, counts)
        scores = probabilities(described)
        return Workings(
            described.shortlist.candidates,
            {name: described.signals[name] for name in SIGNAL_NAMES} | {"score": scores},
            np.arange(len(scores)),
            links_of(described),
            select(described, scores, self.options.top),
        )


def describe_candidates(found: Terms, counts: Counts) -> Described:
    described = describe(shortlist(found), counts)
    add_graph_signals(described)
    return described


def probabilities(described: Described, model: Model | None = None) -> Array:
    """For each candidate, the model's estimate that a person would choose it."""
    batch, candidates = described.shortlist.found.batch, described.shortlist.candidates
    trees, priors = model or trained_model(batch.language.ranker)
    if priors:
        add_priors(described, priors)
    odds = log_odds(trees, described.signals)
    is_protected = batch.words["traits"][batch.tokens["word"][candidates["example"]]] & PROTECTED > 0
    chances: Array = 1 / (1 + np.exp(-odds.astype(float) - _PROTECTED_LOG_ODDS * is_protected))
    return chances
