"""nDCG@10 on Cranfield with and without keyword boosting.

Settings are chosen on the odd-numbered queries and reported on the even-numbered ones.
"""

import sys
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.corpora import rows_of
from benchmarks.tagged_index import create_tagged
from swkeys.cli.local.servers import opensearch
from swkeys.cli.output import print_table
from swkeys.cluster.connection import Cluster
from swkeys.search.boosting import DEFAULT_BOOSTING, Boosting
from swkeys.search.request import SearchRequest
from swkeys.search.searcher import Searcher
from swkeys.search.text.words import telling_words

ANALYSERS = ("english", "standard")
_OFF = Boosting(query_tags=0, top_words=0)
APPROACHES = {
    "the query's tags": [replace(_OFF, query_tags=strength) for strength in (0.25, 0.5, 1, 2)],
    "words of top hits' tags": [
        replace(_OFF, top_words=strength, hits=hits) for strength in (1, 1.4, 2) for hits in (5, 8)
    ],
    "default": [DEFAULT_BOOSTING],
}
_DISCOUNTS = 1 / np.log2(np.arange(2, 12))


class Judge:
    def __init__(self, cluster: Cluster, folder: Path) -> None:
        self._cluster = cluster
        self._grades: dict[str, dict[str, int]] = defaultdict(dict)
        for line in (folder / "qrels.tsv").read_text().splitlines():
            query, document, grade = line.split()
            self._grades[query][document] = int(grade)

    def ndcg(self, queries: dict[str, str], boosting: Boosting | None) -> np.ndarray:
        """A row for each analyser and a column for each query. Gains are the grades."""
        searcher = Searcher(self._cluster, boosting=boosting or _OFF)

        def score(analyser: str, query: str) -> float:
            request = SearchRequest(index=f"cranfield-{analyser}", q=queries[query], boost=bool(boosting))
            grades = self._grades[query]
            found = [grades.get(hit.id, 0) for hit in searcher.search(request).hits]
            ideal = sorted(grades.values(), reverse=True)[:10]
            return found @ _DISCOUNTS[: len(found)] / (ideal @ _DISCOUNTS[: len(ideal)])

        return np.array([[score(analyser, query) for query in queries] for analyser in ANALYSERS])


def shortened(queries: dict[str, str], corpus: list[dict]) -> dict[str, str]:
    """Cranfield's queries are long questions, and people type few words: here, each one's two rarest."""
    counts = Counter(word for document in corpus for word in set(telling_words(document["title"])))
    return {
        query: " ".join(
            sorted({w for w in telling_words(text) if counts[w] > 1}, key=lambda w: (counts[w], w))[:2]
        )
        or text
        for query, text in queries.items()
    }


def _rows(name: str, scores: np.ndarray, plain: np.ndarray) -> list[list[object]]:
    samples = np.random.default_rng(0).integers(scores.shape[1], size=(10_000, scores.shape[1]))
    rows: list[list[object]] = []
    for analyser, ours, theirs in zip(ANALYSERS, scores, plain, strict=True):
        low, high = np.quantile(ours[samples].mean(axis=1) / theirs[samples].mean(axis=1) - 1, (0.025, 0.975))
        gain = f"{ours.mean() / theirs.mean() - 1:+.1%} ({low:+.1%} to {high:+.1%})"
        changed = f"{np.sum(ours > theirs)} / {np.sum(ours < theirs)}"
        rows.append([name, analyser, float(theirs.mean()), float(ours.mean()), gain, changed])
    return rows


def compare(cluster: Cluster, folder: Path) -> None:
    judge = Judge(cluster, folder)
    queries = {query["id"]: query["text"] for query in rows_of(folder / "queries.jsonl")}
    tuning, held_out = ({q: text for q, text in queries.items() if int(q) % 2 == half} for half in (1, 0))
    rows, plain = [], judge.ndcg(held_out, None)
    for name, candidates in APPROACHES.items():
        best = max(candidates, key=lambda boosting: judge.ndcg(tuning, boosting).mean())
        print(f"{name}: {best}")
        rows += _rows(name, judge.ndcg(held_out, best), plain)
    others = {
        "default, two-word queries": shortened(held_out, rows_of(folder / "corpus.jsonl")),
        "default, on the tuning half": tuning,
    }
    for name, asked in others.items():
        rows += _rows(name, judge.ndcg(asked, DEFAULT_BOOSTING), judge.ndcg(asked, None))
    print_table(["boost", "analyser", "without", "with", "gain (95% interval)", "better / worse"], rows)


def main(data: Path) -> None:
    folder = data / "retrieval" / "cranfield"
    with opensearch(java_options=()) as node:
        for analyser in ANALYSERS:
            corpus = rows_of(folder / "corpus.jsonl")
            create_tagged(node.cluster, f"cranfield-{analyser}", corpus, analyser=analyser)
        # Tagging leaves each document's old version behind, which sways scores until a merge.
        node.cluster.request("POST", "/cranfield-*/_forcemerge", params={"only_expunge_deletes": True})
        node.cluster.request("POST", "/cranfield-*/_refresh")
        compare(node.cluster, folder)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
