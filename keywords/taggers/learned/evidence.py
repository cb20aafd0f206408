"""Proposes concepts, mentioned or not, from what the owner's tagged documents show."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from swkeys.keywords.kernels.arrays import Array
from swkeys.keywords.kernels.sparse import Sparse
from swkeys.keywords.taggers.learned.familiarity import familiarity_signals
from swkeys.keywords.taggers.learned.features import Features, Vectoriser
from swkeys.keywords.taggers.learned.meaning import Prototypes
from swkeys.keywords.taggers.learned.products import Product, are_among
from swkeys.keywords.taggers.vocabulary.mentions import Candidates, MentionFinder, Signals, text_lengths
from swkeys.keywords.taggers.vocabulary.stems import stemmed_words
from swkeys.keywords.terms.vectors import Vectors
from swkeys.keywords.text.analysis.language import Batch, Language
from swkeys.keywords.text.analysis.records import STOP

_NEIGHBOURS = 25
# How many concepts each source proposes for a document.
_MENTIONED, _BY_REGRESSION, _BY_NEIGHBOURS, _BY_WORDING, _BY_MEANING = 50, 20, 15, 10, 12
_MANY_CONCEPTS = 2000  # with fewer, half as many candidates do as well
_COMPANIONS = 20
_TOKENS_OF_AN_OPENING = 500
_LEAST_VALUE = 0.02

# The columns of `Evidence.uses`: in how many documents a concept is each of these.
TAGGED, MENTIONED, MENTIONED_AND_TAGGED, TITLED, TITLED_AND_TAGGED = range(5)
USES = 5


class Evidence(NamedTuple):
    regression: Sparse
    """Features by concepts: a linear model of each concept."""
    postings: Sparse
    """Features by tagged documents, to find the most similar ones."""
    tags: Sparse
    """Those documents by concepts."""
    uses: Array
    word_shares: Array
    """For each feature, the share of the documents with it that also have it in a tag."""


class Observed(NamedTuple):
    """This is what a batch shows by itself.

    Training makes it once, and holds it against several `Evidence`s.
    """

    batch: Batch
    numbers: Array
    """The feature that each word of the batch is, or -1."""
    vectors: Sparse
    mentioned: Candidates
    meanings: Array | None
    """The documents' vectors of meaning, where `vectors` are of words. None if the language has none."""


class Knowledge(NamedTuple):
    """This is the evidence in the form that proposing needs."""

    evidence: Evidence
    companions: Sparse
    """`companions_of` the evidence's tags."""
    prototypes: Prototypes | None
    is_known: Array
    """Whether each concept may be proposed at all."""
    needs_mention: Array


class Proposer:
    def __init__(self, finder: MentionFinder, features: Features, reads_openings: bool) -> None:
        """Takes `reads_openings` for a teacher's student, since the teacher saw no more of a long text."""
        self.finder, self._vectoriser, self._reads_openings = finder, Vectoriser(features), reads_openings
        self._wordings: dict[Language, tuple[Sparse, Sparse]] = {}

    def observe(self, batch: Batch, vectors: Vectors | None) -> Observed:
        batch = _openings(batch) if self._reads_openings else batch
        stems = stemmed_words(batch)
        numbers = self._vectoriser.numbers_of(batch, stems)
        words, mentioned = self._vectoriser.vectors(batch, numbers), self.finder.find(batch, stems)
        if self._reads_openings:
            words = words.where(words.values >= _LEAST_VALUE)
        return Observed(batch, numbers, words, mentioned, vectors.of_documents(batch) if vectors else None)

    def propose(self, observed: Observed, knowledge: Knowledge) -> Candidates:
        batch, numbers, vectors, mentioned, meanings = observed
        evidence, companions, prototypes, is_known, needs_mention = knowledge
        wording = self.wording(batch.language)[1]
        neighbours = Product(vectors, evidence.postings).best(_NEIGHBOURS)
        votes = neighbours.values**2
        voters = neighbours.with_values(votes / neighbours.row_sums(votes))
        words = vectors.with_values(np.sqrt(vectors.values))
        scale = 1 if len(is_known) >= _MANY_CONCEPTS else 2
        by_regression = Product(vectors, evidence.regression)
        by_neighbours, by_wording = Product(voters, evidence.tags), Product(words, wording)
        proposed = [
            _promising(mentioned, is_known),
            by_regression.best(_BY_REGRESSION // scale),
            by_neighbours.best(_BY_NEIGHBOURS // scale),
            by_wording.best(_BY_WORDING // scale),
        ]
        compared = (
            prototypes.compare(meanings, _BY_MEANING // scale)
            if prototypes and meanings is not None
            else None
        )
        cells = np.sort(
            np.concatenate([*map(Sparse.cells, proposed), *([compared.nearest_cells()] if compared else [])])
        )
        cells = cells[(np.diff(cells, prepend=-1) > 0) & is_known[cells % len(is_known)]]
        if needs_mention.any():
            named = mentioned.concepts.cells()[mentioned.signals["is_mentioned"]]
            cells = cells[~needs_mention[cells % len(is_known)] | are_among(cells, named)]
        concepts, signals = mentioned.at(cells)

        regression, voted, worded = (each.at(concepts) for each in (by_regression, by_neighbours, by_wording))
        linked = concepts.with_values(np.maximum(regression, 0)).products_at(self.finder.links, concepts)
        signals |= {
            "regression": regression,
            "root_regression": np.sqrt(np.maximum(regression, 0)),
            "relative_regression": regression / (np.maximum(concepts.row_maxima(regression), 0) + 0.02),
            "linked_regression": np.sqrt(linked),
            "neighbours": voted,
            "root_neighbours": np.sqrt(voted),
            "similarity": np.sqrt(neighbours.with_values(votes**2).products_at(evidence.tags, concepts)),
            "wording": worded,
            "relative_wording": worded / (concepts.row_maxima(worded) + 1e-6),
        }
        signals |= self.finder.link_signals(mentioned.concepts, concepts) | text_lengths(
            batch, concepts.rows()
        )
        signals |= _record(evidence.uses[concepts.columns], signals)
        strengths = (np.maximum(regression, 0) + signals["tagged_share"] * signals["earliness"]) ** 2
        likely = concepts.with_values(strengths / (concepts.row_sums(strengths) + 0.05))
        signals["companions"] = np.sqrt(likely.products_at(companions, concepts))
        if prototypes and compared and meanings is not None:
            signals |= prototypes.signals(meanings, compared, concepts)
        is_seen = (numbers >= 0) & (evidence.postings.starts[numbers + 1] > evidence.postings.starts[numbers])
        return Candidates(concepts, signals | familiarity_signals(batch, is_seen, concepts, signals))

    def wording(self, language: Language) -> tuple[Sparse, Sparse]:
        """Returns concepts by the words of their preferred labels, and its transpose."""
        if language not in self._wordings:
            matcher = self.finder.matcher(language)
            numbers = self._vectoriser.numbers_of(matcher.batch, stemmed_words(matcher.batch))
            numbers[matcher.batch.words["traits"] & STOP > 0] = -1
            labels = self._vectoriser.vectors(matcher.batch, numbers)
            labels = labels.take(np.flatnonzero(matcher.forms["is_preferred"]))
            labels = labels.with_values(labels.values**2)  # so that a whole label adds up to 1
            self._wordings[language] = labels, labels.transposed()
        return self._wordings[language]


def companions_of(tags: Sparse) -> Sparse:
    """Returns concepts by concepts: the share of the first one's documents that have the second too."""
    holders = tags.transposed()
    together = holders.best_products(tags, _COMPANIONS)
    rows = together.rows()
    return together.with_values(together.values / (holders.sizes[rows] + 2)).where(together.columns != rows)


def _openings(batch: Batch) -> Batch:
    sizes = np.minimum(np.diff(batch.bounds), _TOKENS_OF_AN_OPENING)
    bounds = np.append(0, sizes.cumsum())
    if bounds[-1] == len(batch.tokens):
        return batch
    kept = np.repeat(batch.bounds[:-1] - bounds[:-1], sizes) + np.arange(bounds[-1])
    return replace(batch, tokens=batch.tokens.take(kept), bounds=bounds)


def _promising(mentioned: Candidates, is_known: Array) -> Sparse:
    concepts, signals = mentioned
    promise = signals["stem_mentions"] + signals["own_mentions"] + 2 * signals["earliness"]
    promise += 1.5 * signals["is_phrase"] + signals["stem_in_title"]
    return concepts.with_values(promise).where(is_known[concepts.columns]).largest(_MENTIONED)


def _record(uses: Array, signals: Signals) -> Signals:
    """Returns how readily the owner gives each tag."""
    tagged, mentioned, both, titled, titled_both = uses.T
    share = (both + 0.3) / (mentioned + 2)
    title_share = (titled_both + 2 * np.sqrt(share)) / (titled + 2)
    is_mentioned = signals["stem_mentions"] > 0
    return {
        "tagged": np.log1p(tagged),
        "is_used": tagged > 0,
        "mentioned_elsewhere": np.log1p(mentioned),
        "tagged_share": share,
        "log_tagged_share": np.log(share / 0.15) * is_mentioned,
        "title_share": title_share * signals["stem_in_title"],
        "unmentioned_share": (tagged - both + 0.5) / (tagged + 1) * ~is_mentioned,
    }
