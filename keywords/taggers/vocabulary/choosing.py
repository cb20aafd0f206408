"""Takes each document's best concepts, spelled as the vocabulary spells them, and any free keywords."""

import functools
from itertools import pairwise, repeat
from operator import itemgetter

import numpy as np

from swkeys.keywords.core.options import Options
from swkeys.keywords.core.types import Keyword
from swkeys.keywords.kernels.arrays import Array
from swkeys.keywords.kernels.sparse import Sparse
from swkeys.keywords.taggers.choosing.tags import Chooser
from swkeys.keywords.taggers.scorer import LEAST_WEIGHT, Scored
from swkeys.keywords.taggers.vocabulary.labels import folded
from swkeys.keywords.taggers.vocabulary.scorer import ConceptScorer
from swkeys.keywords.terms.profile.profile import Profile
from swkeys.keywords.terms.profile.spellings import respell

_PLACES_FOR_A_KEYWORD = 3
_folded = functools.lru_cache(50_000)(folded)


class ConceptChooser(Chooser):
    def __init__(self, options: Options, scorer: ConceptScorer) -> None:
        ranks_phrases = scorer if scorer.learns_phrases else scorer.default
        given = options.min_weight
        super().__init__(options, ranks_phrases.default_min_weight if given is None else given)
        self._scorer, self._least = scorer, scorer.default_min_weight if given is None else given
        labels = scorer.vocabulary.labels
        self.labels = respell(labels, self.own_spellings) if options.synonyms or options.renamed else labels

    def choose(self, scored: Scored, profile: Profile) -> list[list[Keyword]]:
        assert scored.concepts is not None
        chosen = self._best_concepts(scored.concepts)
        if not len(scored.terms):
            return chosen
        if self._scorer.learns_phrases:  # no rule about titles may raise a learned weight
            profile = Profile(spellings=profile.spellings)
        pairs = zip(chosen, super().choose(scored, profile), strict=True)
        return [self._merged(concepts, phrases) if phrases else concepts for concepts, phrases in pairs]

    def _best_concepts(self, concepts: Sparse) -> list[list[Keyword]]:
        is_strong = (concepts.values >= self._least) & (concepts.values > 0)
        best = concepts.where(is_strong & self._is_allowed[concepts.columns]).largest(2 * self._top)
        order = np.lexsort((best.columns, -best.values, rows := best.rows()))
        # Concepts can share a label, which then counts once.
        order = order[
            np.sort(
                np.unique(
                    (rows * best.width + self._first_namesakes[best.columns])[order], return_index=True
                )[1]
            )
        ]
        texts = map(self.labels.__getitem__, best.columns[order].tolist())
        weights = np.clip(best.values[order].astype(float), LEAST_WEIGHT, 1).round(6).tolist()
        keywords = list(map(tuple.__new__, repeat(Keyword), zip(texts, weights, strict=True)))
        bounds = np.searchsorted(rows[order], np.arange(best.height + 1)).tolist()
        return [keywords[start:end][: self._top] for start, end in pairwise(bounds)]

    def _merged(self, concepts: list[Keyword], phrases: list[Keyword]) -> list[Keyword]:
        """Unless both are on one scale, free keywords get only the places that concepts leave."""
        taken = {_folded(text) for text, _ in concepts}
        phrases = [phrase for phrase in phrases if _folded(phrase[0]) not in taken]
        if self._scorer.shares_places and len(concepts) + len(phrases) > self._top:
            kept = phrases[: self._top // _PLACES_FOR_A_KEYWORD]
            strong = sum(weight >= self._scorer.default.default_min_weight for _, weight in kept)
            concepts = concepts[: self._top - strong]
        both = concepts + phrases
        both = both if self._scorer.learns_phrases else both[: self._top]
        return sorted(both, key=itemgetter(1), reverse=True)[: self._top]

    @functools.cached_property
    def _first_namesakes(self) -> Array:
        """Returns, for each concept, the first one with the same label."""
        firsts: dict[str, int] = {}
        return np.array([firsts.setdefault(label, concept) for concept, label in enumerate(self.labels)])

    @functools.cached_property
    def _is_allowed(self) -> Array:
        refused = self._refused(self.labels)
        return np.array([label not in refused for label in self.labels])
