"""A full results page over HTTP, beside the bare search with one terms aggregation, on 100,000 documents."""

import http.client
import random
import re
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from pathlib import Path
from statistics import median, quantiles
from urllib.parse import urlencode

from benchmarks.corpora import rows_of
from benchmarks.tagged_index import create_tagged
from swkeys.cli.local.process import LOOPBACK, Process, free_port
from swkeys.cli.local.servers import opensearch
from swkeys.cli.output import print_table
from swkeys.cluster.connection import Cluster

INDEX, DOCUMENTS, SHARDS = "abstracts", 100_000, 3
WARM_UP, TIMED = 1500, 300


def abstracts(papers: list[dict], count: int) -> Iterator[dict[str, str]]:
    """Each is seven random sentences of one paper, so all differ and each keeps to one topic."""
    chance = random.Random(0)
    sentences = [
        found
        for paper in papers
        if len(found := re.findall(r"[A-Z][^.]{40,300}\.", " ".join(paper["text"].split()))) > 50
    ]
    for number in range(count):
        title, *text = chance.sample(chance.choice(sentences), 7)
        yield {"id": str(number), "title": " ".join(title.split()[:10]), "text": " ".join(text)}


def keyphrases(data: Path) -> list[str]:
    """The papers' own, as queries."""
    phrases = sorted({key for paper in _papers(data) for key in paper["keywords"]})
    random.Random(0).shuffle(phrases)
    return phrases


def compare(cluster: Cluster, port: int, data: Path, warm_up: int = WARM_UP, timed: int = TIMED) -> None:
    """The page never sees a query twice, so the cluster's request cache can't answer for it."""
    browser = http.client.HTTPConnection(LOOPBACK, port)
    unused, chance = iter(keyphrases(data)), random.Random(0)

    def get(path: str, name: str, **fixed: str) -> Callable[[str], None]:
        def fetch(value: str) -> None:
            browser.request("GET", f"{path}?{urlencode({name: value, **fixed})}")
            reply = browser.getresponse()
            content = reply.read()
            assert reply.status == 200, content

        return fetch

    def bare(q: str) -> None:
        query = {"multi_match": {"query": q, "fields": ["title", "text"], "type": "most_fields"}}
        body = {"query": query, "aggs": {"keywords": {"terms": {"field": "swkeys.terms"}}}}
        cluster.request("POST", f"/{INDEX}/_search", body)

    def row(name: str, ways: list[Callable[[str], None]], values: Iterable[str]) -> list[object]:
        times: dict[object, list[float]] = {way: [] for way in ways}
        for value in values:
            for way in chance.sample(ways, len(ways)):
                start = time.perf_counter()
                way(value)
                times[way].append(1000 * (time.perf_counter() - start))
        ours = times[ways[0]]
        figures = [name, median(ours), quantiles(ours, n=20)[-1]]
        if theirs := times.get(bare):
            return [*figures, median(theirs), median(ours) / median(theirs), sum(ours) / sum(theirs)]
        return [*figures, None, None, None]

    page = get("/", "q")
    questions = [query["text"] for query in rows_of(data / "retrieval/cranfield/queries.jsonl")]
    row("warm-up", [page, bare], islice(unused, warm_up))
    rows = [
        row("page, keyphrases", [page, bare], islice(unused, timed)),
        row("page, long questions", [page, bare], questions[:timed]),
        row("page, keyphrases, no boost", [get("/", "q", boost="false"), bare], islice(unused, timed)),
        row("API, keyphrases", [get("/api/search", "q"), bare], islice(unused, timed)),
        row("page, distinctive", [get("/", "q", order="distinctive"), bare], islice(unused, timed // 3)),
        row("suggestions", [get("/api/suggest", "q")], sorted({q[:4] for q in islice(unused, timed // 3)})),
        row("document page", [get("/document", "id")], map(str, range(timed // 3))),
    ]
    print_table(["", "median ms", "p95 ms", "bare median ms", "ratio of medians", "ratio of means"], rows)


def _papers(data: Path) -> list[dict]:
    return [p for name in ("semeval2010", "citeulike180") for p in rows_of(data / f"keyphrase/{name}.jsonl")]


class _Page(Process):
    def is_ready(self) -> bool:
        return "Serving on" in self.log


def main(data: Path) -> None:
    with opensearch(heap="1g", java_options=()) as node:
        create_tagged(node.cluster, INDEX, abstracts(_papers(data), DOCUMENTS), shards=SHARDS)
        port = free_port()
        command = [sys.executable, "-m", "swkeys", "serve", "--port", str(port), "--url", node.url]
        with _Page("swkeys serve", command):
            compare(node.cluster, port, data)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
