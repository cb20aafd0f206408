"""nDCG@10 of our search beside a plain `multi_match`, on four judged collections and two analysers."""

import sys
from collections import defaultdict
from collections.abc import Callable
from itertools import product
from pathlib import Path

import numpy as np

from benchmarks.corpora import rows_of
from benchmarks.tagged_index import create_tagged
from swkeys.cli.local.servers import opensearch
from swkeys.cli.output import print_table
from swkeys.cluster.connection import Cluster
from swkeys.search.request import LONGEST_QUERY, SearchRequest
from swkeys.search.searcher import Searcher

COLLECTIONS = ("cranfield", "cacm", "time", "scifact")
ANALYSERS = ("standard", "english")
_DISCOUNTS = 1 / np.log2(np.arange(2, 12))
Search = Callable[[str, str], list[str]]
"""From an index and a query to the ids of the ten best hits."""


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


def ndcg(search: Search, index: str, folder: Path) -> np.ndarray:
    """For each query that has a relevant document. Gains are the grades."""
    grades: dict[str, dict[str, int]] = defaultdict(dict)
    for line in (folder / "qrels.tsv").read_text().splitlines():
        query, document, grade = line.split()
        grades[query][document] = max(0, int(grade))
    scores = []
    for query in rows_of(folder / "queries.jsonl"):
        judged = grades[query["id"]]
        if any(ideal := sorted(judged.values(), reverse=True)[:10]):
            found = [judged.get(hit, 0) for hit in search(index, query["text"][:LONGEST_QUERY])]
            scores.append(found @ _DISCOUNTS[: len(found)] / (ideal @ _DISCOUNTS[: len(ideal)]))
    return np.array(scores)


def build(cluster: Cluster, data: Path) -> None:
    for name, analyser in product(COLLECTIONS, ANALYSERS):
        index = f"{name}-{analyser}"
        create_tagged(cluster, index, rows_of(data / "retrieval" / name / "corpus.jsonl"), analyser=analyser)
        # Tagging leaves each document's old version behind, which sways scores until a merge.
        cluster.client.indices.forcemerge(index=index, max_num_segments=1)
        cluster.client.indices.refresh(index=index)


def compare(cluster: Cluster, data: Path) -> None:
    searcher = Searcher(cluster)
    ways = [
        plain(cluster, "best_fields"),
        plain(cluster, "most_fields"),
        ours(searcher, boost=False),
        ours(searcher),
    ]
    rows: list[list[object]] = []
    for analyser in ANALYSERS:
        gains = []
        for name in COLLECTIONS:
            *others, full = (ndcg(way, f"{name}-{analyser}", data / "retrieval" / name) for way in ways)
            gains.append([full.mean() / other.mean() - 1 for other in others])
            means = [float(scores.mean()) for scores in (*others, full)]
            rows.append(
                [name, analyser, *means, *map("{:+.1%}".format, gains[-1]), _interval(full, others[0])]
            )
        rows.append(["mean", analyser, *[None] * 4, *map("{:+.1%}".format, np.mean(gains, axis=0)), None])
    scores = ["plain", "most_fields", "no boost", "swkeys"]
    print_table(["", "analyser", *scores, *(f"over {name}" for name in scores[:3]), "95%, over plain"], rows)


def _interval(scores: np.ndarray, baseline: np.ndarray) -> str:
    """Of the gain, by a paired bootstrap over the queries."""
    samples = np.random.default_rng(0).integers(len(scores), size=(10_000, len(scores)))
    low, high = np.quantile(scores[samples].mean(axis=1) / baseline[samples].mean(axis=1) - 1, (0.025, 0.975))
    return f"{low:+.1%} to {high:+.1%}"


def main(data: Path) -> None:
    with opensearch(java_options=()) as node:
        build(node.cluster, data)
        compare(node.cluster, data)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
