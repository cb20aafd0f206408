"""Learns corrections from people's decisions, shows their effect, and puts them to use."""

import math
import threading
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean, stdev

from cachetools import LRUCache

from swkeys.cluster import blobs
from swkeys.cluster.decisions import Decided, decisions_for
from swkeys.cluster.reading.sample import sample_documents
from swkeys.cluster.setups import Setup
from swkeys.cluster.tenants import require_one_tenant
from swkeys.ingest.decisions import read_documents
from swkeys.ingest.tagging.documents import lists_of
from swkeys.keywords.core.types import Document, Keyword
from swkeys.keywords.extractor import Extractor
from swkeys.keywords.fitting.corrections import Review, learn_corrections
from swkeys.keywords.taggers.corrections.contents import Contents
from swkeys.keywords.taggers.decided import Choices, Listed, decided_tags, tag_key
from swkeys.keywords.text.reading import read
from swkeys.review import models
from swkeys.review.edits import CORRECTIONS, edit_setup, record
from swkeys.review.errors import Conflict
from swkeys.review.index import ReviewedIndex
from swkeys.review.queue import latest_reviews
from swkeys.search.errors import InvalidRequest

_SAMPLED, _SHIFTS, _EXAMPLES, _TITLE = 1000, 12, 6, 120
_FOLDS, _LEAST_FOR_AGREEMENT, _MOST_FOR_AGREEMENT = 4, 8, 600
_PREVIEWS_KEPT = 8


class Learning:
    """Threads may share it."""

    def __init__(self, index: ReviewedIndex, across_aliases: bool = False) -> None:
        self._index, self._across_aliases = index, across_aliases
        self._previews, self._learning = LRUCache[str, bytes](_PREVIEWS_KEPT), threading.Lock()

    def preview(self) -> models.Effect:
        """Learns from the latest decisions, on top of the setup's tagger. Nothing is stored."""
        index, setup = self._index, self._index.setup()
        require_one_tenant(index.cluster, setup.name, self._across_aliases)
        collection = index.tagger().collection
        with self._learning:
            in_use = collection.extractor()
            below = collection.extractor(
                {n: key for n, key in collection.inputs.items() if n != "corrections"}
            )

            def tagged(documents: Sequence[Document]) -> tuple[dict[Document, list[Keyword]], Contents]:
                found, contents = below.with_contents(
                    documents := [*dict.fromkeys(documents)], collection.counts()
                )
                good = {place: tags for place, tags in enumerate(found) if isinstance(tags, list)}
                return {documents[place]: tags for place, tags in good.items()}, contents.take([*good])

            chosen, sources = self._choices(setup)
            own, reviewed = tagged([*chosen])
            if not (reviews := [Review(tags, chosen[document]) for document, tags in own.items()]):
                raise InvalidRequest("There is nothing to learn from yet. Review some documents first.")
            others, sample = tagged(
                [d for d in sample_documents(index.cluster, setup, _SAMPLED) if d not in chosen]
            )
            found = list(others.values())
            corrections = replace(learn_corrections(reviews, reviewed, sample), sources=sources)
            before = below.corrected(in_use.corrections, sample, found) if in_use.corrections else found
            after = below.corrected(corrections, sample, found)
            key = blobs.key_of(saved := corrections.to_bytes())
            self._previews[key] = saved
            without, with_them = _agreement(below, reviews, reviewed, sample)
        changed = [
            (document, [*dict(old)], [*dict(new)])
            for document, old, new in zip(others, before, after, strict=True)
            if dict(old).keys() != dict(new).keys()
        ]
        return models.Effect(
            key=key,
            learned_from=len(reviews),
            sampled=len(others),
            changed=len(changed),
            shifts=_shifts(before, after),
            examples=[_change(*each) for each in changed[:: max(1, len(changed) // _EXAMPLES)][:_EXAMPLES]],
            agreement_before=fmean(without) if without else None,
            agreement_after=fmean(with_them) if without else None,
            is_worse=_is_lower(with_them, without),
        )

    def install(self, asked: models.Installation) -> models.Done:
        if (saved := self._previews.get(asked.key or "")) is None and asked.key:
            raise Conflict("That preview is no longer held. Learn again, and apply the new one.")
        edits = edit_setup(self._index, lambda _: {CORRECTIONS: asked.key or None}, [saved] if saved else [])
        return models.Done(event=record(self._index, asked.name, edits, action="learning"))

    def _choices(self, setup: Setup) -> tuple[dict[Document, Choices], tuple[str, ...]]:
        """Returns what people decided about each document, under today's lists, and the decisions' keys."""
        index, listed = self._index, lists_of(setup.options)
        documents = read_documents(index.cluster, setup, [d.address for d in latest_reviews(index, setup)])
        people = [decided.person for decided in decisions_for(index.state, setup, documents)]
        chosen = {
            seen.document: _as_listed(choices, listed)
            for seen, person in sorted(zip(documents, people, strict=True), key=lambda pair: pair[0].document)
            for choices in Decided(person).choices()
        }
        return chosen, tuple(sorted({person.key for person in people if person}))


def _as_listed(choices: Choices, listed: Listed) -> Choices:
    kept = zip(listed([*dict(choices.kept)]), dict(choices.kept).values(), strict=True)
    return choices._replace(
        added=tuple(filter(None, listed(choices.added))),
        kept=tuple(Keyword(name, weight) for name, weight in kept if name),
        removed=tuple(filter(None, listed(choices.removed))),
    )


def _agreement(
    below: Extractor, reviews: Sequence[Review], reviewed: Contents, sample: Contents
) -> tuple[list[float], list[float]]:
    """Returns each review's F1 without and with corrections, by cross-validation."""
    if len(reviews := reviews[:_MOST_FOR_AGREEMENT]) < _LEAST_FOR_AGREEMENT:
        return [], []
    before, after = [], []
    for fold in range(_FOLDS):
        places, rest = (
            range(fold, len(reviews), _FOLDS),
            [at for at in range(len(reviews)) if at % _FOLDS != fold],
        )
        corrections = learn_corrections([reviews[at] for at in rest], reviewed.take(rest), sample)
        held = [reviews[at] for at in places]
        corrected = below.corrected(corrections, reviewed.take(places), [[*r.found] for r in held])
        for (found, choices), tags in zip(held, corrected, strict=True):
            wanted = decided_tags(found, [choices], below.options.top, list)
            before.append(_f1(found, wanted))
            after.append(_f1(tags, wanted))
    return before, after


def _is_lower(scores: Sequence[float], others: Sequence[float]) -> bool:
    """Returns whether the mean difference is below 0 by more than two standard errors."""
    gains = [one - other for one, other in zip(scores, others, strict=True)]
    return bool(gains) and fmean(gains) < -2 * stdev(gains) / math.sqrt(len(gains))


def _f1(given: Sequence[Keyword], wanted: Sequence[Keyword]) -> float:
    one, other = ({tag_key(text) for text, _ in tags} for tags in (given, wanted))
    return 2 * len(one & other) / (len(one) + len(other)) if one or other else 1


def _change(document: Document, old: list[str], new: list[str]) -> models.ChangedDocument:
    document = read(document)
    title = " ".join((document.title or document.text[: 2 * _TITLE]).split())
    return models.ChangedDocument(
        title=title if len(title) <= _TITLE else f"{title[:_TITLE]}…",
        kept=[tag for tag in new if tag in old],
        gained=[tag for tag in new if tag not in old],
        lost=[tag for tag in old if tag not in new],
    )


def _shifts(before: Sequence[list[Keyword]], after: Sequence[list[Keyword]]) -> list[models.Shift]:
    old, new = (Counter(text for tags in each for text, _ in tags) for each in (before, after))
    rising, falling = ((one - other).most_common(_SHIFTS // 2) for one, other in ((new, old), (old, new)))
    return [models.Shift(tag=tag, before=old[tag], after=new[tag]) for tag, _ in (*rising, *falling)]
