"""Learning an owner's tags: F1@5 and speed beside Annif, a vocabulary alone, and a learning curve.

For Annif's rows, set ANNIF_PYTHON to a Python that has `annif[omikuji]` and NLTK's `punkt_tab`.
"""

import random
import time
from pathlib import Path

from benchmarks.annif_runs import annif_results
from benchmarks.tagged_sets import Tagged, TaggedSet, f1, tagged_set, texts_of
from swkeys import Extractor, Model, Options, Vocabulary, train
from swkeys.cli.output import print_table

SETS = ("se-cooking", "blog-18f", "agrovoc-fao780", "yso-finna-en")
_OTHER_SETS = ("se-crypto", "krapivin-abstracts", "inspec", "termith-fr", "ng-ru", "csl-zh")
_CURVE = (50, 100, 200, 400, 1000, 4000)
_BEST_FIVE = Options(top=5, min_weight=0)


def main(data: Path) -> None:
    sets = [tagged_set(data, name) for name in SETS]
    train(sets[0].train[:100])  # compiles the kernels
    _print(
        "Beside Annif; times are CPU seconds on one thread", {each.name: beside_annif(each) for each in sets}
    )
    _print("F1@5 by the number of training documents", {each.name: curve(each) for each in sets})
    _print("Other sets, with no vocabulary", {name: unaided(tagged_set(data, name)) for name in _OTHER_SETS})


def beside_annif(tagged: TaggedSet) -> dict[str, float]:
    vocabulary, test = _vocabulary(tagged), tagged.test
    started = time.process_time()
    saved = train(tagged.train, vocabulary=vocabulary).model.to_bytes()
    training, model = time.process_time() - started, Model.from_bytes(saved)
    extractor = Extractor(_BEST_FIVE, model=model)
    _tags(extractor, test)
    started = time.process_time()
    best = _tags(extractor, test)
    tagging = time.process_time() - started
    row = {
        "F1@5": f1(test, best, 5),
        "F1 at the default cut": f1(test, _tags(Extractor(model=model), test)),
        "F1@5, vocabulary alone": f1(test, _tags(Extractor(_BEST_FIVE, vocabulary=vocabulary), test), 5),
        "Documents a second": len(test) / tagging,
        "Training": training,
        "Model, MB": len(saved) / 1e6,
    }
    if annif := annif_results(tagged):
        scores = [f1(test, tags, 5) for tags in annif["tags"].values()]
        row |= {
            "Annif: MLLM": scores[-1],
            "Annif: Bonsai": scores[0],
            "Annif: best ensemble": max(scores),
            "Annif: documents a second": len(test) / annif["tagging"],
            "Annif: training": annif["training"],
        }
    return row


def curve(tagged: TaggedSet) -> dict[str, float]:
    vocabulary, shuffled, row = (
        _vocabulary(tagged),
        random.Random(0).sample(tagged.train, len(tagged.train)),
        {},
    )
    for size in (size for size in _CURVE if size <= len(shuffled)):
        model = train(shuffled[:size], vocabulary=vocabulary).model
        row[f"{size:,}"] = f1(tagged.test, _tags(Extractor(_BEST_FIVE, model=model), tagged.test), 5)
    return row


def unaided(tagged: TaggedSet) -> dict[str, float]:
    """The report of `swkeys train`."""
    training = train(tagged.train + tagged.test)
    return {"F1, trained": 100 * training.learned.f1, "F1, default": 100 * training.untrained.f1}


def _vocabulary(tagged: TaggedSet) -> Vocabulary:
    return Vocabulary.read(tagged.vocabulary_file) if tagged.vocabulary_file else Vocabulary(tagged.labels)


def _tags(extractor: Extractor, test: Tagged) -> list[list[str]]:
    return texts_of(extractor.extract_many([document for document, _ in test]))


def _print(title: str, columns: dict[str, dict[str, float]]) -> None:
    print(f"\n{title}", flush=True)
    names = dict.fromkeys(name for column in columns.values() for name in column)
    print_table(
        ["", *columns], [[name, *(c.get(name) for c in columns.values())] for name in names], decimals=1
    )
