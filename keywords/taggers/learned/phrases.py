"""These are the signals of free phrases, from which a model learns its owner's taste in those."""

import numpy as np

from swkeys.keywords.kernels.arrays import Array
from swkeys.keywords.kernels.sparse import Sparse
from swkeys.keywords.taggers.learned.evidence import Evidence, Knowledge, Observed, Proposer
from swkeys.keywords.taggers.scorer import Scored
from swkeys.keywords.taggers.vocabulary.mentions import Candidates, Signals, text_lengths
from swkeys.keywords.taggers.vocabulary.scorer import only_terms, weights_as_keywords
from swkeys.keywords.text.analysis.records import BODY, IN_TITLE, LOWER, MODIFIER, NAME, UPPER

_UNKNOWN_SHARE = 0.1


def propose_with_phrases(
    proposer: Proposer, observed: Observed, knowledge: Knowledge, default: Scored
) -> tuple[Candidates, Scored, Signals]:
    """Returns the concepts, the `default` method's terms that are no concepts, and those terms' signals."""
    candidates = proposer.propose(observed, knowledge)
    named = proposer.finder.matcher(default.batch.language).concepts_of(default.terms)
    named[~knowledge.is_known[named]] = -1
    ranks = _ranks(default)
    candidates.signals["default_rank"] = weights_as_keywords(
        default._replace(weights=ranks), named, candidates
    )
    phrases = only_terms(default, named < 0)
    return (
        candidates,
        phrases,
        _signals(phrases, observed, knowledge.evidence) | {"default_rank": ranks[named < 0]},
    )


def _ranks(default: Scored) -> Array:
    """Returns 1 for a document's best term, falling towards 0.

    A later release's weights may be on another scale.
    """
    rows = np.repeat(np.arange(len(default.bounds) - 1), np.diff(default.bounds))
    places = np.empty(len(rows))
    places[np.argsort(2.0 * rows - default.weights, kind="stable")] = (
        np.arange(len(rows)) - default.bounds[rows]
    )
    ranks: Array = np.maximum(1 - np.log1p(places) / np.log(100), 0) * (default.weights > 0)
    return ranks


def _signals(phrases: Scored, observed: Observed, evidence: Evidence) -> Signals:
    batch, terms = phrases.batch, phrases.terms
    rows = np.repeat(np.arange(len(phrases.bounds) - 1), np.diff(phrases.bounds))
    lengths, counts = terms["length"].astype(np.int64), terms["count"].astype(float)
    bounds = np.concatenate([[0], np.cumsum(lengths)])
    tokens = batch.tokens[np.repeat(terms["example"] - bounds[:-1], lengths) + np.arange(bounds[-1])]
    words = Sparse(bounds, tokens["word"], np.zeros(len(tokens), np.float32), len(batch.words))
    shares = np.log(np.append(evidence.word_shares, _UNKNOWN_SHARE)[observed.numbers[tokens["word"]]])
    firsts, lasts = bounds[:-1], bounds[1:] - 1
    first = terms["first"] - batch.bounds[rows]

    def mean(values: Array) -> Array:
        means: Array = words.row_sums(values.astype(float))[firsts] / lengths
        return means

    return text_lengths(batch, rows) | {
        "mentions": np.log1p(counts),
        "in_title": terms["part"] == IN_TITLE,
        "in_opening": terms["part"] != BODY,
        "earliness": np.log(8) / np.log(first + 8.0),
        "relative_earliness": 1 - first / np.diff(batch.bounds)[rows],
        "whole_share": terms["whole"] / counts,
        "ending_share": terms["ending"] / counts,
        "is_phrase": lengths > 1,
        "words": lengths,
        "is_linked": terms["linked"],
        "has_acronym": terms["acronym"] > 0,
        "is_acronym": terms["head_shapes"] == 1 << UPPER,
        "is_lower_case": terms["head_shapes"] & 1 << LOWER > 0,
        "name_share": mean(tokens["role"] == NAME),
        "modifier_share": mean(tokens["role"] == MODIFIER),
        "commonness": mean(batch.words["zipf"][tokens["word"]]) / 10,
        "word_share": mean(shares),
        "least_word_share": -words.row_maxima(-shares)[firsts],
        "first_word_share": shares[firsts],
        "last_word_share": shares[lasts],
    }
