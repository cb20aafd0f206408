"""Trains a model on tagged documents, and measures how well it does."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from swkeys.errors import SwkeysError
from swkeys.keywords.core.encoder_files import pinned
from swkeys.keywords.core.options import Options
from swkeys.keywords.core.types import Document, TextError
from swkeys.keywords.extractor import Extractor
from swkeys.keywords.fitting.model.examples import Example, are_free_phrases, sample_of
from swkeys.keywords.fitting.model.fitting import Fitter, Progress
from swkeys.keywords.fitting.model.trial import Agreement, Trial
from swkeys.keywords.stages import Stages
from swkeys.keywords.taggers.learned.evidence import TAGGED
from swkeys.keywords.taggers.learned.model import Model
from swkeys.keywords.taggers.vocabulary.concepts import Vocabulary

LEAST_DOCUMENTS = 20
FEW_USES = 5
# The default method gets its frequencies and its profile from about this much.
_DOCUMENTS_COUNTED, _CHARACTERS_COUNTED = 2500, 4_000_000


@dataclass(frozen=True)
class Training:
    """This is a model, and how one made without the `held_back` documents did on those."""

    model: Model
    documents: int
    held_back: int
    tags: int
    """How many distinct ones the documents have."""
    rare_tags: int
    """Those of them that are on fewer than `FEW_USES` documents."""
    learned: Agreement
    untrained: Agreement
    """The default method, or the vocabulary alone if one was given."""
    in_use: Agreement | None
    """None if no tagger was given to compare with."""
    is_worse: bool
    """Than the tagger in use, on the documents that are new to both; with no `in_use`, than `untrained`."""
    unknown_tags: Counter[str]
    """Left out, since the vocabulary lacks them."""
    unreadable: list[TextError]
    unsampled: int


def train(
    tagged: Iterable[tuple[Document | str, Sequence[str]]],
    options: Options | None = None,
    vocabulary: Vocabulary | None = None,
    in_use: Extractor | None = None,
    progress: Progress = lambda step, done: None,
    *,
    own_phrases: bool = False,
    named_only: Collection[str] = (),
) -> Training:
    """Learns from pairs of a document and its tags. The same pairs, in any order, give the same model.

    With a `vocabulary`, tags come from it, and may be given as its ids. `in_use` is a tagger to compare with.
    With `own_phrases`, it also gives a text's best keywords, however few of the tags are such phrases. It
    gives the tags in `named_only` only to a document that mentions them.
    """
    options = replace(options or Options(), method=Options.method)
    options = replace(options, encoder=options.encoder and pinned(options.encoder))
    examples, unsampled = sample_of(tagged)
    unknown: Counter[str] = Counter()
    if vocabulary and not options.free_keywords:
        examples, unknown = _within(examples, vocabulary)
    progress("Reading", 0)
    errors: dict[int, TextError] = {}
    stages = Stages(options)
    texts = list(stages.read((example.document for example in examples), errors))
    examples = [examples[prose.place] for prose in texts]
    texts = [prose._replace(place=place) for place, prose in enumerate(texts)]
    _require_enough(len(examples), unknown, errors)

    counted = np.searchsorted(
        np.cumsum([len(p.text) for p in texts[:_DOCUMENTS_COUNTED]]), _CHARACTERS_COUNTED
    )
    corpus = Extractor(options).count(example.document for example in examples[: counted + 1])
    are_free = options.free_keywords or own_phrases or (vocabulary is None and are_free_phrases(examples))
    fitter = Fitter(
        stages, examples, texts, vocabulary, corpus if are_free else None, named_only, progress, own_phrases
    )
    trial_model, model = fitter.fit()

    progress("Scoring the held-back documents", 0.95)
    trial = Trial(examples[: fitter.held_back], vocabulary, corpus)
    own = trial.tags_by(Extractor(options, model=trial_model))
    learned = trial.agreement(own)
    untrained = trial.agreement(trial.tags_by(Extractor(options, vocabulary=vocabulary)))
    former = trial.fair_tags_by(in_use) if in_use else {}
    rival = trial.agreement(former) if former else None
    uses = model.evidence.uses[:, TAGGED]
    keys = np.array([example.key for example in examples], np.uint64)
    return Training(
        model=replace(model, documents=keys, trial_tags=own),
        documents=len(examples),
        held_back=fitter.held_back,
        tags=int(np.sum(uses > 0)),
        rare_tags=int(np.sum((uses > 0) & (uses < FEW_USES))),
        learned=learned,
        untrained=untrained,
        in_use=rival,
        is_worse=trial.agreement({key: own[key] for key in former}).f1 < rival.f1
        if rival
        else learned.f1 < untrained.f1,
        unknown_tags=unknown,
        unreadable=list(errors.values()),
        unsampled=unsampled,
    )


def _within(examples: Sequence[Example], vocabulary: Vocabulary) -> tuple[list[Example], Counter[str]]:
    uses = Counter(tag for example in examples for tag in example.tags)
    unknown = Counter({tag: count for tag, count in uses.items() if vocabulary.find(tag) is None})
    known = (e._replace(tags=tuple(tag for tag in e.tags if tag not in unknown)) for e in examples)
    return [example for example in known if example.tags], unknown


def _require_enough(count: int, unknown: Counter[str], errors: dict[int, TextError]) -> None:
    if count >= LEAST_DOCUMENTS:
        return
    causes = [f" The vocabulary lacks their tags, such as {next(iter(unknown))!r}."] if unknown else []
    causes += [f" {len(errors):,} can't be read: {next(iter(errors.values()))}"] if errors else []
    raise SwkeysError(
        f"There are too few examples: {count} distinct documents with text and tags, where training needs "
        f"{LEAST_DOCUMENTS}, and does well from a few hundred.{''.join(causes)} "
        "Tag more, or give your tags as a --vocabulary, which needs no training."
    )
