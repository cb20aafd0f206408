"""Vocabularies, categories and teaching, with the shipped word vectors and with an encoder."""

import json
import time
from pathlib import Path
from statistics import fmean

from benchmarks.corpora import rows_of
from benchmarks.tagged_sets import Tagged, f1, read_tagged, texts_of
from swkeys import Document, Extractor, Options, Vocabulary, fetch_encoder, train
from swkeys.cli.output import print_table
from swkeys.keywords.reports.evaluation import GoldDocument

SETS = ("se-cooking", "se-travel", "companies-yc", "blog-18f")
ENCODER = "Xenova/all-MiniLM-L6-v2"
_FIRST = 2000
_CURVE = (50, 100, 200, 300)


def main(data: Path) -> None:
    for encoder in (None, fetch_encoder(ENCODER)):
        print(f"\nWith {encoder or 'the word vectors'}; speeds are documents a CPU second", flush=True)
        rows = [["F1@5, own tag list", *(own_list(data, name, encoder) for name in SETS)]]
        rows += [
            [f"F1@5, taught {size}", *(taught(data, name, encoder, size) for name in SETS)] for size in _CURVE
        ]
        print_table(["", *SETS, "mean"], [[*row, fmean(row[1:])] for row in rows], decimals=1)
        right, covered, speed = categories(data, encoder)
        print(f"Newsgroups: {right:.1f}% right, {covered:.1f}% sorted by default, {speed:,.0f} a second")
        for name in SETS[:2]:
            own, news = coverage(data, name, encoder)
            print(f"Taught on {name}, it tags {own:.0f}% of its other questions and {news:.0f}% of news")
        print(", ".join(f"{name}: {speed:,.0f}" for name, speed in speeds(data, encoder).items()))


def speeds(data: Path, encoder: str | None) -> dict[str, float]:
    """Returns the speed of each way of tagging se-travel, with the collection's profile already learned."""
    options, tagged = Options(encoder=encoder), teacher_tags(data, "se-travel")
    documents = [document for document, _ in read_tagged(data / "keyphrase/se-travel.jsonl")]
    corpus, taught = Extractor().count(documents), train(tagged, options, own_phrases=True).model
    extractors = {
        "default": Extractor(options),
        "vocabulary": Extractor(options, vocabulary=taught.vocabulary),
        "model, listed tags only": Extractor(options, model=train(tagged, options, taught.vocabulary).model),
        "model with own phrases": Extractor(options, model=taught),
        "model with learned phrases": Extractor(options, model=train(tagged, options).model),
    }
    found = dict.fromkeys(extractors, 0.0)
    for run, (name, extractor) in enumerate([*extractors.items()] * (1 if encoder else 5)):
        # An encoder remembers texts, so each run gets new ones.
        texts = [Document(text, f"{run} {title}") for text, title in documents[: 200 if encoder else None]]
        extractor.extract_many(documents[-5:], corpus)
        started = time.process_time()
        extractor.extract_many(texts, corpus)
        found[name] = max(found[name], len(texts) / (time.process_time() - started))
    return found


def own_list(data: Path, name: str, encoder: str | None) -> float:
    """Returns F1@5 on every fifth of the first documents, with all of the set's tags as the vocabulary."""
    tagged = read_tagged(data / "keyphrase" / f"{name}.jsonl")
    vocabulary = Vocabulary(sorted({tag for _, tags in tagged for tag in tags}))
    test = tagged[:_FIRST:5]
    return f1(
        test, _tags(Extractor(Options(top=5, min_weight=0, encoder=encoder), vocabulary=vocabulary), test), 5
    )


def taught(data: Path, name: str, encoder: str | None, size: int) -> float:
    """Returns F1@5 against the site's own tags, after `train` on a language model's tags."""
    options = Options(top=5, min_weight=0, encoder=encoder)
    model = train(teacher_tags(data, name)[:size], options).model
    test = read_tagged(data / "keyphrase" / f"{name}.jsonl")[:_FIRST:5]
    pairs = zip(test, _tags(Extractor(options, model=model), test), strict=True)
    return 100 * fmean(GoldDocument("", gold).f1(tags, 5) for (_, gold), tags in pairs)


def coverage(data: Path, name: str, encoder: str | None) -> list[float]:
    """Returns the percentages of the set's unread documents, and of news stories, that get any tag."""
    options, tagged = Options(encoder=encoder), teacher_tags(data, name)
    read, extractor = (
        {document for document, _ in tagged},
        Extractor(options, model=train(tagged, options).model),
    )
    own = [each for each in read_tagged(data / "keyphrase" / f"{name}.jsonl") if each[0] not in read]
    news = [(Document(row["text"], row["title"]), []) for row in rows_of(data / "text/wikinews-en.jsonl")]
    return [100 * fmean(map(bool, _tags(extractor, each[:500]))) for each in (own, news)]


def teacher_tags(data: Path, name: str) -> Tagged:
    path = data / "keyphrase" / f"{name}.jsonl"
    ids = [json.loads(line)["id"] for line in path.read_bytes().splitlines()]
    documents = {str(key): document for key, (document, _) in zip(ids, read_tagged(path), strict=True)}
    lines = (line.split("\t") for line in (data / "teacher" / f"{name}.tsv").read_text("utf-8").splitlines())
    return [(documents[key], tags.split("; ")) for key, tags in lines]


def categories(data: Path, encoder: str | None) -> tuple[float, float, float]:
    """Returns the percentages of posts with the right group first and with any by default, and the speed."""
    posts, vocabulary = (
        read_tagged(data / "categories/newsgroups.jsonl"),
        Vocabulary.read(data / "categories/newsgroups.csv"),
    )
    extractor = Extractor(Options(top=1, min_weight=0, encoder=encoder), vocabulary=vocabulary)
    extractor.extract("Solar panels")
    started = time.process_time()
    first = _tags(extractor, posts)
    speed = len(posts) / (time.process_time() - started)
    usual = _tags(Extractor(Options(encoder=encoder), vocabulary=vocabulary), posts)
    return f1(posts, first, 1), 100 * fmean(map(bool, usual)), speed


def _tags(extractor: Extractor, tagged: Tagged) -> list[list[str]]:
    return texts_of(extractor.extract_many([document for document, _ in tagged]))
