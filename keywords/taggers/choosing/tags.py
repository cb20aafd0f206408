"""This takes each document's best terms, and gives them the collection's spelling."""

from collections.abc import Sequence
from itertools import accumulate, chain, compress, pairwise, repeat
from operator import itemgetter

import numpy as np

from swkeys.keywords.core.options import Options
from swkeys.keywords.core.types import Keyword
from swkeys.keywords.kernels.arrays import Array
from swkeys.keywords.kernels.compiled import kernel
from swkeys.keywords.taggers.choosing.repeats import alike_pairs, repeats_in
from swkeys.keywords.taggers.scorer import GOOD_WEIGHT, LEAST_WEIGHT, Scored
from swkeys.keywords.terms.profile.profile import Profile
from swkeys.keywords.terms.profile.spellings import Spellings, respell, respell_terms, variant_keys
from swkeys.keywords.terms.vectors import Vectors, vectors_for
from swkeys.keywords.text.analysis.language import Batch
from swkeys.keywords.text.analysis.records import ALONE, IN_TITLE

_SPARES = 2  # terms beyond the top, to take the place of repeats
_TEXT, _WEIGHT = itemgetter(0), itemgetter(1)


class Chooser:
    def __init__(self, options: Options, min_weight: float) -> None:
        self._options, self._top, self._min_weight = options, options.top, min_weight
        self._pattern = options.blocked_pattern
        self._blocked = frozenset(variant_keys(options.blocked_phrases))
        own = [*options.protected, *options.synonyms.values()]
        self.own_spellings = dict(
            zip(variant_keys([*own, *options.synonyms]), [*own, *options.synonyms.values()], strict=True)
        )
        names = [*options.renamed.values()]
        renames = dict(zip(variant_keys([*names, *options.renamed]), names * 2, strict=True))
        final = respell([*self.own_spellings.values()], renames)
        self.own_spellings = dict(zip(self.own_spellings, final, strict=True)) | renames
        self._own = frozenset(self.own_spellings.values())

    def choose(self, scored: Scored, profile: Profile) -> list[list[Keyword]]:
        """Returns the keywords of each document of a batch, best first."""
        is_title_tag = title_tags(scored.terms, profile)
        scored = scored._replace(weights=np.maximum(scored.weights, GOOD_WEIGHT * is_title_tag))
        is_default = self._options.method == Options.method
        vectors = vectors_for(self._options, scored.batch.language.code) if is_default else None
        lists = self._in_turn(scored, self._top + _SPARES, is_title_tag, profile.spellings)
        chosen = self._distinct(lists, vectors)
        # Where even the spares were not enough, all of a document's terms are spelled.
        top = self._top
        is_short = [len(kept) < top <= len(own) - _SPARES for kept, own in zip(chosen, lists, strict=True)]
        if any(is_short):
            wanted = scored._replace(weights=scored.weights * np.repeat(is_short, np.diff(scored.bounds)))
            lists = self._in_turn(wanted, len(scored.terms), is_title_tag, profile.spellings)
            for document, kept in compress(enumerate(self._distinct(lists, vectors)), is_short):
                chosen[document] = kept
        return [sorted(kept[:top], key=_WEIGHT, reverse=True) for kept in chosen]

    def spell(self, batch: Batch, terms: Array, spellings: Spellings) -> list[str]:
        texts = batch.language.spell(batch, terms)
        respelled = respell_terms(batch, terms, texts, spellings)
        if self.own_spellings:
            for place in np.flatnonzero(batch.tokens["role"][terms["example"]] == ALONE).tolist():
                respelled[place] = texts[place]
            return respell(respelled, self.own_spellings)
        return respelled

    def spell_subjects(self, subjects: Sequence[str], spellings: Spellings) -> list[str]:
        return respell(respell(subjects, spellings), self.own_spellings)

    def listed(self, tags: Sequence[str]) -> list[str | None]:
        """Returns tags from elsewhere as the owner's lists have them: renamed, or None if blocked."""
        renamed = respell(tags, self.own_spellings)
        refused = self._refused(renamed)
        return [None if tag in refused else tag for tag in renamed]

    def _in_turn(
        self, scored: Scored, most: int, is_title_tag: Array, spellings: Spellings
    ) -> list[list[Keyword]]:
        """Returns each document's title tags, and then its other terms and its subjects by falling weight."""
        places, bounds = best_places(scored, most, self._min_weight, is_title_tag)
        texts = self.spell(scored.batch, scored.terms.take(places), spellings)
        weights = np.clip(scored.weights[places], LEAST_WEIGHT, 1).round(6).tolist()
        # Twice as quick as calling `Keyword`, which matters beside a tenth of a millisecond for an abstract.
        keywords: list[Keyword] = list(map(tuple.__new__, repeat(Keyword), zip(texts, weights, strict=True)))
        lists = [keywords[start:end] for start, end in pairwise(bounds.tolist())]
        if labels := list({text for subjects in scored.subjects for text, _ in subjects}):
            spelled = dict(zip(labels, self.spell_subjects(labels, spellings), strict=True))
            firsts = np.diff(np.append(0, is_title_tag[places].cumsum())[bounds]).tolist()
            for own, first, subjects in zip(lists, firsts, scored.subjects, strict=True):
                if subjects:
                    own += [
                        each if spelled[each[0]] == each[0] else each._replace(text=spelled[each[0]])
                        for each in subjects
                    ]
                    own[first:] = sorted(own[first:], key=_WEIGHT, reverse=True)
        return lists

    def _distinct(self, lists: list[list[Keyword]], vectors: Vectors | None) -> list[list[Keyword]]:
        """Returns the lists without refused tags, and with each tag once, at its greatest weight."""
        texts = list(map(_TEXT, chain.from_iterable(lists)))
        bounds = np.fromiter(accumulate(map(len, lists), initial=0), np.int64)
        changed = {*alike_pairs(texts, bounds)[:, 0].tolist()}
        if refused := self._refused(texts):
            changed.update(at for at, own in enumerate(lists) if not refused.isdisjoint(map(_TEXT, own)))
        kept = list(lists)
        for document in changed:
            weightiest = {keyword.text: keyword for keyword in sorted(lists[document], key=_WEIGHT)}
            in_turn = dict.fromkeys(map(_TEXT, lists[document]))
            kept[document] = [weightiest[text] for text in in_turn if text not in refused]
        if vectors and changed:
            repeats = repeats_in([[*map(_TEXT, kept[document])] for document in changed], vectors)
            for document, own in zip(changed, repeats, strict=True):
                kept[document] = [
                    each for each in kept[document] if each.text not in own or each.text in self._own
                ]
        return kept

    def _refused(self, texts: list[str]) -> set[str]:
        """Returns those that are blocked. A blocked phrase is never proposed, but its other spellings are."""
        refused = {text for text in texts if self._pattern.match(text.lower())} if self._pattern else set()
        if self._blocked:
            keys = variant_keys(texts)
            refused.update(text for text, key in zip(texts, keys, strict=True) if key in self._blocked)
        return refused


def title_tags(terms: Array, profile: Profile) -> Array:
    """Returns which terms are common tags in their title. A facet value should find those documents."""
    is_tag, titled = np.zeros(len(terms), np.bool_), np.flatnonzero(terms["part"] == IN_TITLE)
    if len(profile.phrases.keys):
        rows = profile.phrases.rows_of(terms.take(titled))
        is_tag[titled] = (rows >= 0) & (profile.phrases.uses["is_common_tag"][rows] > 0)
    return is_tag


def best_places(
    scored: Scored, top: int, min_weight: float = 0.0, comes_first: Array | None = None
) -> tuple[Array, Array]:
    """Returns the places of each document's `top` terms, and their bounds. Both parts fall by weight."""
    first = np.zeros(len(scored.terms), np.bool_) if comes_first is None else comes_first
    return _best(scored.weights, scored.bounds, first, top, float(min_weight))


@kernel
def _best(
    weights: Array, bounds: Array, comes_first: Array, top: int, min_weight: float
) -> tuple[Array, Array]:
    places, chosen_bounds = np.empty(len(weights) + 1, np.int64), np.zeros(len(bounds), np.int64)
    for document in range(len(bounds) - 1):
        best, size = places[chosen_bounds[document] :], 0
        for is_first in (True, False):
            fixed = size  # those that came first stay, whatever the others weigh
            for index in range(bounds[document], bounds[document + 1]):
                weight = weights[index]
                if comes_first[index] != is_first or weight <= 0 or weight < min_weight:
                    continue
                place = size
                while place > fixed and weights[best[place - 1]] < weight:
                    best[place], place = best[place - 1], place - 1
                best[place], size = index, min(size + 1, top)
        chosen_bounds[document + 1] = chosen_bounds[document] + size
    return places[: chosen_bounds[-1]], chosen_bounds
