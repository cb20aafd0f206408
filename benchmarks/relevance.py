"""nDCG@10 of our search beside a plain `multi_match`, for judged questions and for short queries."""

import sys
from collections import defaultdict
from collections.abc import Callable
from itertools import chain, product
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.corpora import rows_of
from benchmarks.tagged_index import create_tagged
from swkeys.cli.local.servers import opensearch
from swkeys.cli.output import print_table
from swkeys.cluster.connection import Cluster
from swkeys.search.request import LONGEST_QUERY, SearchRequest
from swkeys.search.searcher import Searcher

COLLECTIONS = ("cranfield", "cacm", "time", "scifact")
WITH_KEYWORDS = ("se-cooking", "se-crypto", "krapivin-abstracts", "blog-18f")
_FEWEST_HOLDERS = 5
ANALYSERS = ("standard", "english")
_DISCOUNTS = 1 / np.log2(np.arange(2, 12))
Search = Callable[[str, str], list[str]]
"""From an index and a query to the ids of the ten best hits."""
Judged = list[tuple[str, dict[str, int]]]
"""Queries, each with the grades of documents by their ids."""


class Trial(NamedTuple):
    index: str
    analyser: str
    documents: list[dict]
    queries: Judged


def plain(cluster: Cluster, kind: str) -> Search:
    def search(index: str, q: str) -> list[str]:
        query = {"multi_match": {"query": q, "fields": ["title", "text"], "type": kind}}
        reply = cluster.client.search(index=index, body={"query": query, "_source": False})
        return [hit["_id"] for hit in reply["hits"]["hits"]]

    return search


def ours(searcher: Searcher, **settings: bool) -> Search:
    return lambda index, q: [
        hit.id for hit in searcher.search(SearchRequest(index=index, q=q, **settings)).hits
    ]


def questions(folder: Path) -> Judged:
    """Those that have a relevant document."""
    grades: dict[str, dict[str, int]] = defaultdict(dict)
    for line in (folder / "qrels.tsv").read_text().splitlines():
        query, document, grade = line.split()
        grades[query][document] = max(0, int(grade))
    asked = (
        (query["text"][:LONGEST_QUERY], grades[query["id"]]) for query in rows_of(folder / "queries.jsonl")
    )
    return [(text, judged) for text, judged in asked if any(judged.values())]


def keyword_queries(documents: list[dict]) -> Judged:
    """Each keyword that authors gave to several documents is a short query, to which those are relevant."""
    holders: dict[str, dict[str, int]] = defaultdict(dict)
    for document in documents:
        for keyword in document["keywords"]:
            holders[keyword][document["id"]] = 1
    return [(keyword, judged) for keyword, judged in holders.items() if len(judged) >= _FEWEST_HOLDERS]


def ndcg(search: Search, index: str, queries: Judged) -> np.ndarray:
    """For each query. Gains are the grades."""
    scores = []
    for text, judged in queries:
        ideal = sorted(judged.values(), reverse=True)[:10]
        found = [judged.get(hit, 0) for hit in search(index, text)]
        scores.append(found @ _DISCOUNTS[: len(found)] / (ideal @ _DISCOUNTS[: len(ideal)]))
    return np.array(scores)


def trials(data: Path) -> dict[str, list[Trial]]:
    """By the name of their group, which has a mean of its own."""
    groups: dict[str, list[Trial]] = defaultdict(list)
    for analyser, name in product(ANALYSERS, COLLECTIONS):
        folder = data / "retrieval" / name
        trial = Trial(f"{name}-{analyser}", analyser, rows_of(folder / "corpus.jsonl"), questions(folder))
        groups[f"questions, {analyser}"].append(trial)
    for name in WITH_KEYWORDS:
        documents = rows_of(data / "keyphrase" / f"{name}.jsonl")
        groups["short queries"].append(Trial(name, "standard", documents, keyword_queries(documents)))
    return groups


def build(cluster: Cluster, trial: Trial) -> None:
    create_tagged(cluster, trial.index, trial.documents, analyser=trial.analyser)
    # Tagging leaves each document's old version behind, which sways scores until a merge.
    cluster.client.indices.forcemerge(index=trial.index, max_num_segments=1)
    cluster.client.indices.refresh(index=trial.index)


def compare(cluster: Cluster, groups: dict[str, list[Trial]]) -> None:
    searcher = Searcher(cluster)
    ways = [
        plain(cluster, "best_fields"),
        plain(cluster, "most_fields"),
        ours(searcher, boost=False),
        ours(searcher),
    ]
    rows: list[list[object]] = []
    for group, members in groups.items():
        gains = []
        for trial in members:
            *others, full = (ndcg(way, trial.index, trial.queries) for way in ways)
            gains.append([full.mean() / other.mean() - 1 for other in others])
            means = [float(scores.mean()) for scores in (*others, full)]
            shown = map("{:+.1%}".format, gains[-1])
            rows.append([trial.index, len(full), *means, *shown, _interval(full, others[0])])
        rows.append([f"mean of {group}", *[None] * 5, *map("{:+.1%}".format, np.mean(gains, axis=0)), None])
    scores = ["plain", "most_fields", "no boost", "swkeys"]
    print_table(["", "queries", *scores, *(f"over {name}" for name in scores[:3]), "95%, over plain"], rows)


def _interval(scores: np.ndarray, baseline: np.ndarray) -> str:
    """Of the gain, by a paired bootstrap over the queries."""
    samples = np.random.default_rng(0).integers(len(scores), size=(10_000, len(scores)))
    low, high = np.quantile(scores[samples].mean(axis=1) / baseline[samples].mean(axis=1) - 1, (0.025, 0.975))
    return f"{low:+.1%} to {high:+.1%}"


def main(data: Path) -> None:
    with opensearch(java_options=()) as node:
        groups = trials(data)
        for trial in chain.from_iterable(groups.values()):
            build(node.cluster, trial)
        compare(node.cluster, groups)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
