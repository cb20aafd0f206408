"""F1@10 of the papers' methods and of peers; the paper's small-world table; and how tags work as facets.

The default method is trained on these sets; `python -m training DATA --scores` gives its held-out scores.
"""

import statistics
import sys
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from benchmarks.corpora import ENGLISH_SETS, rows_of, texts_of
from swkeys import Document, Extractor, Options
from swkeys.cli.output import print_table
from swkeys.keywords.evaluation import GoldDocument
from swkeys.keywords.scoring.registry import METHODS

Tagger = Callable[[list[str]], list[list[str]]]


def _ours(method: str) -> Tagger:
    extractor = Extractor(Options(method=method))
    return lambda texts: [
        [k.text for k in found] if isinstance(found, list) else [] for found in extractor.extract_many(texts)
    ]


def _yake(language: str) -> Tagger:
    import yake

    extractor = yake.KeywordExtractor(lan=language, n=3, top=10)
    return lambda texts: [[phrase for phrase, _ in extractor.extract_keywords(text)] for text in texts]


def _nyansasua(algorithm: str) -> Tagger:
    import cire

    extractor = cire.Extractor(language="en", algorithm=algorithm, top_k=10)
    return lambda texts: [[keyword.text for keyword in extractor.extract(text)] for text in texts]


def f1_table(data: Path, names: tuple[str, ...], taggers: dict[str, Tagger]) -> None:
    scores: dict[str, list[float]] = {title: [] for title in taggers}
    for name in names:
        rows = rows_of(data / "keyphrase" / f"{name}.jsonl")
        gold = [GoldDocument(row["text"], row.get("keyword_variants") or row["keywords"]) for row in rows]
        for title, tagger in taggers.items():
            found = tagger([row["text"] for row in rows])
            scores[title].append(100 * statistics.mean(map(GoldDocument.f1, gold, found, [10] * len(rows))))
    print_table(
        ("F1@10", *names, "mean"),
        [(title, *own, statistics.mean(own)) for title, own in scores.items()],
        decimals=1,
    )


def small_world_table(data: Path) -> None:
    extractor = Extractor(Options(method="small-world"))
    graphs = [extractor.explain(text).statistics for text in texts_of(data, "semeval2010")]
    names = ("nodes", "share_of_nodes", "L", "L_rand", "C", "C_rand")
    rows = [
        (summary.__name__, *(float(summary(getattr(graph, name) for graph in graphs)) for name in names))
        for summary in (max, statistics.mean, min)
    ]
    print_table(("semeval2010", *names), rows)


def facets(data: Path) -> None:
    documents = [Document(row["text"], row["title"]) for row in rows_of(data / "text/wikinews-en.jsonl")]
    lists = [
        [k.text for k in found] if isinstance(found, list) else []
        for found in Extractor().extract_many(documents)
    ]
    counts = Counter(tag for tags in lists for tag in tags)
    sharing = statistics.mean(any(counts[tag] > 1 for tag in tags) for tags in lists)
    inside = sum(
        any(tag != other and f" {tag} " in f" {other} " for other in tags) for tags in lists for tag in tags
    )
    print(
        f"wikinews-en: {sharing:.1%} of documents share a tag; "
        f"{inside / counts.total():.1%} of tags are part of another in their list."
    )
    print(", ".join(f"{tag} {count}" for tag, count in counts.most_common(30)))


def main(data: Path) -> None:
    methods = {method: _ours(method) for method in METHODS if method != "blend"}
    peers = {f"nyansasua {algorithm}": _nyansasua(algorithm) for algorithm in ("textrank", "tfidf")}
    f1_table(data, ENGLISH_SETS, methods | peers | {"yake": _yake("en")})
    f1_table(data, ("wikinews-fr",), methods | {"yake": _yake("fr")})
    f1_table(data, ("web-ja",), methods)
    small_world_table(data)
    facets(data)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
