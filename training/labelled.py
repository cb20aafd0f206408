"""A keyphrase set as the ranker sees it: each document's candidates, their signals, and which are gold."""

import json
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np

from swkeys.keywords.compiled import Array
from swkeys.keywords.corpus import Corpus
from swkeys.keywords.evaluation import GoldDocument, match_key
from swkeys.keywords.extractor import Extractor
from swkeys.keywords.languages.registry import language_of
from swkeys.keywords.options import Options
from swkeys.keywords.reading.cleaning import clean
from swkeys.keywords.scoring.blend import scorer as blend
from swkeys.keywords.scoring.blend.model import Model
from swkeys.keywords.scoring.blend.signals import Described

SETS = {
    "en": ("semeval2010", "inspec", "kpcrowd", "kdd", "fao30", "citeulike180"),
    "ja": ("web-ja",),
    "fr": ("wikinews-fr",),
}
TOP = 10


@dataclass(frozen=True)
class LabelledSet:
    name: str
    gold: list[GoldDocument]
    described: Described
    alone: Array
    """The signals again, as they are when there is no corpus to give df."""
    tags: list[str]
    is_gold: Array
    document_of: Array

    def f1_by_document(self, model: Model) -> Array:
        ranked = blend.select(self.described, blend.probabilities(self.described, model), TOP)
        chosen = [self.tags[place] for place in ranked.places]
        return 100 * np.array(
            [
                gold.f1(chosen[start:end], TOP)
                for gold, (start, end) in zip(self.gold, pairwise(ranked.bounds), strict=True)
            ]
        )


def read_set(data: Path, name: str, language: str) -> LabelledSet:
    rows = [json.loads(line) for line in (data / "keyphrase" / f"{name}.jsonl").read_bytes().splitlines()]
    gold = [GoldDocument(row["text"], row.get("keyword_variants") or row["keywords"]) for row in rows]
    extractor = Extractor(Options())
    found = extractor._propose(
        extractor._analyse(language_of(language), [clean(row["text"]) for row in rows])
    )
    corpus = Corpus()
    corpus.add(found, by_term=not found.batch.language.has_indexed_words)
    described = blend.describe_candidates(found, corpus)
    spelled = found.batch.language.spell(found.batch, described.shortlist.candidates)
    document_of = np.repeat(np.arange(len(rows)), np.diff(described.shortlist.bounds))
    is_gold = np.array(
        [
            match_key(tag) in gold[document].accepted
            for tag, document in zip(spelled, document_of, strict=True)
        ]
    )
    return LabelledSet(
        name,
        gold,
        described,
        blend.describe_candidates(found, Corpus()).signals,
        spelled,
        is_gold,
        document_of,
    )
