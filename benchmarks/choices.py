"""This compares the README's four ways to tag, on sets that have a site's own tags and a language model's.

python -m benchmarks.choices DATA FOLDER    # prints speeds, and writes sheets for `benchmarks.judging score`
"""

import json
import random
import sys
from functools import partial
from pathlib import Path

from benchmarks.extraction import cpu_seconds
from benchmarks.judging import write_sheet
from benchmarks.meaning import teacher_tags
from benchmarks.tagged_sets import read_tagged, texts_of
from swkeys import Extractor, Vocabulary, train
from swkeys.cli.output import print_table

_SETS = {
    "se-cooking": "questions on a cooking site",
    "se-travel": "questions on a travel site",
    "companies-yc": "descriptions in a directory of start-ups",
    "blog-18f": "posts on the blog of 18F",
}
_FIRST, _JUDGED, _LONGEST = 2000, 20, 5000


def main(data: Path, folder: Path) -> None:
    given, speeds = {}, []
    for name, description in _SETS.items():
        tagged = read_tagged(data / "keyphrase" / f"{name}.jsonl")[:_FIRST]
        documents = [document for document, _ in tagged]
        taggers = {
            "default": Extractor(),
            "list": Extractor(vocabulary=Vocabulary(sorted({tag for _, tags in tagged for tag in tags}))),
            "taught": Extractor(model=train(teacher_tags(data, name), own_phrases=True).model),
            "trained": Extractor(model=train([each for at, each in enumerate(tagged) if at % 5]).model),
        }
        # Neither model has seen every fifth document.
        unseen = [at for at in range(0, len(documents), 5) if len(documents[at].text) <= _LONGEST]
        drawn = {at: documents[at] for at in sorted(random.Random(1).sample(unseen, _JUDGED))}
        corpus = Extractor().count(documents)
        found = {way: texts_of(each.extract_many(drawn.values(), corpus)) for way, each in taggers.items()}
        given |= write_sheet(folder, name, description, drawn, found)
        seconds = cpu_seconds(*(partial(each.extract_many, documents, corpus) for each in taggers.values()))
        speeds.append((name, *(round(len(documents) / each) for each in seconds)))
    (folder / "given.json").write_text(json.dumps(given))
    print_table(("documents a CPU second", *taggers), speeds)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
