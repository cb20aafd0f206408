"""The default method: noun phrases, ranked by trained trees over their graph, idf, position and shape."""

import numpy as np

from swkeys.keywords.compiled import ZERO, Array, bit, kernel
from swkeys.keywords.corpus import Counts
from swkeys.keywords.ranking.bridges import add_graph_signals
from swkeys.keywords.ranking.ranked import Ranked
from swkeys.keywords.ranking.shortlist import shortlist
from swkeys.keywords.ranking.signals import Described, describe
from swkeys.keywords.ranking.trees import Trees, log_odds, model_name, trained_trees
from swkeys.keywords.text.records import PROTECTED
from swkeys.keywords.text.terms import Terms

_PROTECTED_LOG_ODDS = 3


def describe_candidates(found: Terms, counts: Counts) -> Described:
    described = describe(shortlist(found), counts)
    add_graph_signals(described)
    return described


def probabilities(described: Described, trees: Trees | None = None) -> Array:
    """For each candidate, the model's estimate that a person would choose it."""
    batch, candidates = described.shortlist.found.batch, described.shortlist.candidates
    odds = log_odds(trees or trained_trees(model_name(batch.language)), described.signals)
    is_protected = batch.words["traits"][batch.tokens["word"][candidates["example"]]] & PROTECTED > 0
    return 1 / (1 + np.exp(-odds.astype(float) - _PROTECTED_LOG_ODDS * is_protected))


def select(described: Described, scores: Array, top: int) -> Ranked:
    chosen, bounds = _select(
        scores, described.signals, described.relations, described.shortlist.bounds, top, 0.0, 0
    )
    return Ranked(described.shortlist.candidates[chosen], scores[chosen], bounds, chosen)


@kernel
def _select(
    scores: Array, signals: Array, relations: Array, bounds: Array, top: int, own: float, allowed: int
) -> tuple[Array, Array]:
    """Best first, passing over a phrase that holds one already chosen, or is held by one."""
    chosen, chosen_bounds, count = np.empty(len(scores), np.int64), np.zeros(len(bounds), np.int64), 0
    for document in range(len(bounds) - 1):
        first, size = bounds[document], bounds[document + 1] - bounds[document]
        tried = taken = holding = ZERO
        nested = 0
        for _ in range(size):
            best = -1
            for place in range(size):
                if not tried & bit(place) and (best < 0 or scores[first + place] > scores[first + best]):
                    best = place
            tried |= bit(best)
            inside = relations[first + best].inside
            if inside & taken or holding & bit(best):
                ok = nested < allowed
                for place in range(size):
                    if taken & bit(place):
                        a, b = signals[first + best].frequency, signals[first + place].frequency
                        if inside & bit(place):
                            ok &= a - b >= own and signals[first + best].whole_frequency > 0
                        if relations[first + place].inside & bit(best):
                            ok &= b - a >= own and signals[first + place].whole_frequency > 0
                if not ok:
                    continue
                nested += 1
            taken, holding, chosen[count] = taken | bit(best), holding | inside, first + best
            count += 1
            if count - chosen_bounds[document] == top:
                break
        chosen_bounds[document + 1] = count
    return chosen[:count], chosen_bounds
