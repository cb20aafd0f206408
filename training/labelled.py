"""This reads a labelled set as the ranker sees it: candidates, their signals, and which of them are right."""

import functools
import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from swkeys.keywords.core.options import Options
from swkeys.keywords.core.types import Document, Keyword
from swkeys.keywords.kernels.arrays import Array
from swkeys.keywords.profiling import learn_phrases, learn_tags
from swkeys.keywords.reports.evaluation import GoldDocument, match_key
from swkeys.keywords.stages import Prose, Stages
from swkeys.keywords.taggers.blend.ranker import BlendRanker
from swkeys.keywords.taggers.blend.scorer import Blend, signal_table
from swkeys.keywords.taggers.blend.signals import SignalTable
from swkeys.keywords.taggers.choosing.tags import Chooser
from swkeys.keywords.taggers.subjects.candidates import SubjectCandidates
from swkeys.keywords.taggers.subjects.listing import shipped_subjects
from swkeys.keywords.terms.corpus import Corpus
from swkeys.keywords.terms.profile.profile import Profile
from swkeys.keywords.text.analysis.language import Batch
from training import everyday
from training.cues import cue_table

TOP = 10
_MOST_DOCUMENTS = 1000
_NON_COMMERCIAL = re.compile(rb"(?i)non-?commercial")
_LABELS = Path(__file__).with_name("labels")
# Some documents are learned from as they are tagged in a new index: with no others, or among few.
_SHARE_ALONE, _SHARE_AMONG_FEW, _FEW = 0.15, 0.15, 25


class Source(NamedTuple):
    name: str
    kind: str
    """Sets of one kind are held out together."""
    labels: str = "keys"
    """Is "keys" for the set's own. A model gave the others: the "best" phrases, or every "accepted" tag."""
    language: str = "en"
    ships: bool = True
    """Says whether its terms let a shipped ranker learn from it. Other sets are only scored."""
    is_alone: bool = False
    """Says whether its documents are unrelated, and so are each tagged alone."""


@dataclass(frozen=True)
class View:
    """A view is some documents of a set, described as one collection."""

    table: SignalTable
    profile: Profile
    places: Array
    """Has each document's place in the set."""
    is_gold: Array
    subjects: SubjectCandidates | None
    is_gold_subject: Array

    @functools.cached_property
    def document_of(self) -> Array:
        """Returns the place in the set of each candidate's document."""
        return self.places.repeat(np.diff(self.table.shortlist.bounds))

    @functools.cached_property
    def cues(self) -> sparse.csr_matrix:
        return cue_table(self.table.shortlist)


@dataclass(frozen=True)
class LabelledSet:
    source: Source
    documents: list[Document]
    gold: dict[int, GoldDocument]
    whole: View
    examples: list[tuple[View, Array]]
    """Has the views to learn from, and which of the set's documents in each. None is in two."""

    @property
    def size(self) -> int:
        return len(self.documents)

    def keywords(self, ranker: BlendRanker, **settings: Any) -> list[list[Keyword]]:
        """Returns what `Extractor.extract_many` would give with this ranker and these options."""
        options = Options(**{"language": self.source.language} | settings)
        stages, blend, (table, profile) = (
            Stages(options),
            Blend(options),
            (self.whole.table, self.whole.profile),
        )
        scored = blend.weigh(table, blend.subject_candidates(table, profile), ranker, profile.documents)
        profile = learn_tags(stages, profile, [table.shortlist.found], [scored], {})
        return Chooser(options, stages.min_weight).choose(scored, profile)

    def f1_by_document(self, ranker: BlendRanker, **settings: Any) -> dict[int, float]:
        found = self.keywords(ranker, min_weight=0, **settings)
        return {at: 100 * gold.f1([k.text for k in found[at]], TOP) for at, gold in self.gold.items()}


def rows_of(name: str, data: Path, corpora: Path) -> list[dict[str, Any]]:
    """Returns a collection's first documents. `corpora` is the folder of NLTK's."""
    if name in everyday.READERS:
        return everyday.rows_of(name, corpora)
    path = own if (own := _LABELS / f"{name}.jsonl").exists() else next(data.glob(f"*/{name}.jsonl"))
    lines = path.read_bytes().splitlines()
    if name == "citeulike180":  # one of its papers may not be learned from
        lines = [line for line in lines if not _NON_COMMERCIAL.search(line)]
    return list(map(json.loads, lines if path.parent.name == "text" else lines[:_MOST_DOCUMENTS]))


def read_set(data: Path, corpora: Path, source: Source, seed: int) -> LabelledSet:
    rows = rows_of(source.name, data, corpora)
    gold, stages = _gold_of(source, rows), Stages(Options(language=source.language))
    documents = [Document(row["text"], row.get("title", "")) for row in rows]
    prose = list(stages.read(documents, {}))
    whole = _view(stages, prose, gold, source.is_alone)
    labelled = np.random.default_rng(seed).permutation(list(gold))
    first_few, first_rest = (
        round(share * len(gold)) for share in (_SHARE_ALONE, _SHARE_ALONE + _SHARE_AMONG_FEW)
    )
    if source.is_alone or not source.ships:
        first_few = first_rest = 0
    examples = [(whole, labelled[first_rest:])]
    if len(alone := labelled[:first_few]):
        examples.append((_view(stages, [prose[at] for at in alone], gold, is_alone=True), alone))
    for start in range(first_few, first_rest, _FEW):
        own = labelled[start : min(start + _FEW, first_rest)]
        among = np.append(own, np.setdiff1d(np.arange(len(prose)), own)[: _FEW - len(own)])
        examples.append((_view(stages, [prose[at] for at in among], gold), own))
    masks = [(view, np.isin(np.arange(len(rows)), own)) for view, own in examples]
    return LabelledSet(source, documents, gold, whole, masks)


def _gold_of(source: Source, rows: Sequence[dict[str, Any]]) -> dict[int, GoldDocument]:
    path = _LABELS / source.labels / f"{source.name}.tsv"
    if not path.exists():
        return {
            at: GoldDocument(row["text"], row.get("keyword_variants") or row["keywords"])
            for at, row in enumerate(rows)
        }
    lines = (line.split("\t") for line in path.read_text("utf-8").splitlines())
    return {int(place): GoldDocument(rows[int(place)]["text"], tags) for place, *tags in lines}


def _view(
    stages: Stages, documents: Sequence[Prose], gold: dict[int, GoldDocument], is_alone: bool = False
) -> View:
    places, batch = stages.analyse_together(documents)
    corpus = Corpus()
    if is_alone:
        profile, found = Profile(), stages.propose(batch)
    else:
        stages.count(batch, corpus)
        profile, (found,) = learn_phrases(stages, [batch])
    table = signal_table(found, corpus, profile, TOP)
    subjects = Blend(stages.options).subject_candidates(table, profile)
    document_of = np.repeat(places, np.diff(table.shortlist.bounds)).tolist()
    is_gold = [
        at in gold and any(match_key(form) in gold[at].accepted for form in own)
        for at, own in zip(document_of, _forms(found.batch, table.shortlist.candidates), strict=True)
    ]
    is_gold_subject = [
        at in gold and match_key(shipped_subjects().labels[subject]) in gold[at].accepted
        for at, own in zip(places, subjects.subjects.tolist() if subjects else (), strict=False)
        for subject in own
    ]
    return View(
        table, profile, np.array(places), np.array(is_gold, bool), subjects, np.array(is_gold_subject, bool)
    )


def _forms(batch: Batch, candidates: Array) -> list[tuple[str, ...]]:
    """Returns each candidate's spelling, and its acronym, since it is gold also where that is."""
    acronyms = ["", *batch.spellings()]
    return [
        (tag, acronyms[word]) if word else (tag,)
        for tag, word in zip(
            batch.language.spell(batch, candidates), candidates["acronym"].tolist(), strict=True
        )
    ]
