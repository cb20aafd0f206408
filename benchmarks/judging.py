"""This prepares a blind judging of tags on five collections that nothing is trained on, and scores it.

python -m benchmarks.judging prepare DATA FOLDER [--earlier SWKEYS] [--encoder NAME]
python -m benchmarks.judging score FOLDER

The judge gets FOLDER/sheets/ alone. Each document has all the methods' tags in one alphabetical list.
"""

import json
import random
import subprocess
from collections import defaultdict
from pathlib import Path

import click

from benchmarks.corpora import rows_of
from benchmarks.tagged_sets import texts_of
from swkeys import Document, Extractor, Options
from swkeys.cli.output import print_table
from swkeys.encoders import fetch_encoder

_COLLECTIONS = {
    "text/hadoop-tickets": "tickets in the issue tracker of Apache Hadoop",
    "text/legal-terms": "terms and policies of online services",
    "text/health-topics": "pages of a health library",
    "text/products-outdoor": "product descriptions of an outdoor clothing shop",
    "categories/newsgroups": "posts to newsgroups",
}
_DOCUMENTS, _LONGEST = 20, 7000
_INSTRUCTIONS = """Each .txt file here has documents of one collection, with numbered candidate tags.
The collection's owner wants tags that readers can filter and browse by. Judge each tag by itself.

A tag is acceptable if it is well formed and names something that the document is about. It may be a phrase
from the text, or a broader subject that the text does not name. It is not acceptable if it is wrong, a
fragment, too generic to filter by, only mentioned in passing, template text, or the collection's own name.

Write verdicts.tsv in this folder, with one line for each document: its id, a tab, and the numbers of its
acceptable tags parted by spaces.
"""


@click.group()
def main() -> None:
    pass


@main.command()
@click.argument("data", type=Path)
@click.argument("folder", type=Path)
@click.option("--earlier", help="The swkeys command of an earlier release, to compare with.")
@click.option("--encoder", help="A sentence encoder, to compare with.")
@click.option("--seed", default=1)
def prepare(data: Path, folder: Path, earlier: str | None, encoder: str | None, seed: int) -> None:
    methods = {"default": Options(), "no subjects": Options(subjects=False)}
    methods |= {f"least weight {least}": Options(min_weight=least) for least in (0.3, 0.5, 0.6)}
    methods |= {"encoder": Options(encoder=fetch_encoder(encoder))} if encoder else {}
    tf_idf = Extractor(Options(method="tf-idf", top=5))
    given = {}
    for name, description in _COLLECTIONS.items():
        rows, short = rows_of(path := data / f"{name}.jsonl"), name.partition("/")[2]
        documents = [Document(row["text"], row["title"]) for row in rows]
        fitting = [at for at, row in enumerate(rows) if 0 < len(row["text"]) <= _LONGEST]
        drawn = sorted(random.Random(seed).sample(fitting, _DOCUMENTS))
        sample, corpus = [documents[at] for at in drawn], Extractor().count(documents)
        found = {
            method: texts_of(Extractor(each).extract_many(sample, corpus)) for method, each in methods.items()
        }
        found["tf-idf, best 5"] = texts_of(tf_idf.extract_many(sample, tf_idf.count(documents)))
        if earlier:
            found["earlier release"] = list(map(_tags_by(earlier, path).__getitem__, drawn))
        given |= write_sheet(folder, short, description, dict(zip(drawn, sample, strict=True)), found)
    (folder / "given.json").write_text(json.dumps(given))


def write_sheet(
    folder: Path,
    name: str,
    description: str,
    documents: dict[int, Document],
    found: dict[str, list[list[str]]],
) -> dict[str, dict[str, list[str]]]:
    """Writes one collection's sheet. Returns each document's tags by method, for `given.json`."""
    (sheets := folder / "sheets").mkdir(parents=True, exist_ok=True)
    (sheets / "README.md").write_text(_INSTRUCTIONS)
    parts, given = [f"These are {description}."], {}
    for place, (at, (text, title)) in enumerate(documents.items()):
        given[f"{name}:{at}"] = own = {method: lists[place] for method, lists in found.items()}
        numbered = "; ".join(f"{number} {tag}" for number, tag in enumerate(_pooled(own), 1))
        parts.append(f"ID: {name}:{at}\nTITLE: {title}\nTEXT: {' '.join(text.split())}\nTAGS: {numbered}")
    (sheets / f"{name}.txt").write_text("\n\n".join(parts) + "\n", "utf-8")
    return given


def _tags_by(command: str, path: Path) -> list[list[str]]:
    lines = subprocess.run(
        [command, "extract", path, "--format", "jsonl"], capture_output=True
    ).stdout.splitlines()
    return [[keyword["text"] for keyword in json.loads(line).get("keywords", ())] for line in lines]


def _pooled(lists: dict[str, list[str]]) -> list[str]:
    return sorted({tag for tags in lists.values() for tag in tags}, key=lambda tag: (tag.lower(), tag))


@main.command()
@click.argument("folder", type=Path)
def score(folder: Path) -> None:
    given = json.loads((folder / "given.json").read_text())
    verdicts: dict[str, dict[str, list[list[bool]]]] = defaultdict(lambda: defaultdict(list))
    for line in (folder / "sheets/verdicts.tsv").read_text().splitlines():
        key, *numbers = line.split()
        accepted = {_pooled(given[key])[int(number) - 1] for number in numbers}
        lists = given[key]
        if "no subjects" in lists:
            lists = lists | {"subjects alone": {*lists["default"]} - {*lists["no subjects"]}}
        for method, tags in lists.items():
            for collection in (key.partition(":")[0], "all"):
                verdicts[method][collection].append([tag in accepted for tag in tags])
    names = sorted(verdicts["default"], key="all".__eq__)
    rows = [(method, *(_cell(own[name]) for name in names)) for method, own in verdicts.items()]
    print_table(("acceptable; good tags a document", *names), rows)


def _cell(documents: list[list[bool]]) -> str:
    good = sum(map(sum, documents))
    return f"{good / max(sum(map(len, documents)), 1):.0%}; {good / len(documents):.2f}"


if __name__ == "__main__":
    main()
