"""A full results page over HTTP, beside the bare search with one terms aggregation, on 100,000 documents."""

import http.client
import json
import random
import re
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from urllib.parse import urlencode

from benchmarks.tagged_index import create_tagged, read_jsonl, swkeys_command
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


def queries(data: Path) -> dict[str, list[str]]:
    """People's own keyphrases, and questions. None is used twice, so no cache can answer one."""
    sets = [read_jsonl(data / "keyphrase" / f"{name}.jsonl") for name in ("semeval2010", "citeulike180")]
    phrases = sorted({key for papers in sets for paper in papers for key in paper["keywords"]})
    random.Random(0).shuffle(phrases)
    questions = [query["text"] for query in read_jsonl(data / "retrieval/cranfield/queries.jsonl")]
    return {
        "warm-up": phrases[TIMED : TIMED + WARM_UP],
        "keyphrases": phrases[:TIMED],
        "questions": questions,
    }


def compare(cluster: Cluster, port: int, asked: dict[str, list[str]]) -> None:
    browser = http.client.HTTPConnection(LOOPBACK, port)

    def get(path: str, **parameters: str) -> bytes:
        browser.request("GET", f"{path}?{urlencode(parameters)}")
        reply = browser.getresponse()
        assert reply.status == 200, reply.read()
        return reply.read()

    def bare(q: str) -> object:
        query = {"multi_match": {"query": q, "fields": ["title", "text"], "type": "most_fields"}}
        body = {"query": query, "aggs": {"keywords": {"terms": {"field": "swkeys.terms"}}}}
        return cluster.request("POST", f"/{INDEX}/_search", body)

    ways: dict[str, Callable[[str], object]] = {
        "bare search": bare,
        "page": lambda q: get("/", q=q),
        "page, no boost": lambda q: get("/", q=q, boost="false"),
    }
    rows, chance = [], random.Random(0)
    for kind, texts in asked.items():
        times: dict[str, list[float]] = {way: [] for way in ways}
        for text in texts:
            for way in chance.sample(list(ways), len(ways)):
                # The page's second look at doubtful counts could come from the cluster's request cache.
                cluster.send("POST", f"/{INDEX}/_cache/clear", params={"request": True})
                times[way].append(_milliseconds(ways[way], text))
        if kind != "warm-up":
            rows += [_row(f"{kind}: {way}", taken, times["bare search"]) for way, taken in times.items()]

    some = asked["keyphrases"][:100]
    hits = [hit for q in some[:20] for hit in json.loads(get("/api/search", q=q))["hits"][:3]]
    others = {
        "distinctive keywords": [
            _milliseconds(lambda q: get("/", q=q, order="distinctive"), q) for q in some
        ],
        "no query": [_milliseconds(lambda page: get("/", page=page), str(n)) for n in range(1, 31)],
        "suggestions": [_milliseconds(lambda q: get("/api/suggest", q=q), q[:5]) for q in some],
        "document page": [_milliseconds(lambda i: get("/document", id=i), hit["id"]) for hit in hits],
    }
    rows += [_row(name, taken, []) for name, taken in others.items()]
    print_table(["", "median ms", "mean ms", "p95 ms", "median / bare", "mean / bare"], rows)


def _milliseconds(run: Callable[[str], object], argument: str) -> float:
    start = time.perf_counter()
    run(argument)
    return 1000 * (time.perf_counter() - start)


def _row(name: str, taken: list[float], bare: list[float]) -> list[object]:
    averages = (statistics.median, statistics.mean)
    ratios = [average(taken) / average(bare) if bare else None for average in averages]
    return [name, *(average(taken) for average in averages), statistics.quantiles(taken, n=20)[-1], *ratios]


class _Page(Process):
    def is_ready(self) -> bool:
        return "Serving on" in self.log


def main(data: Path) -> None:
    papers = [
        p for name in ("semeval2010", "citeulike180") for p in read_jsonl(data / f"keyphrase/{name}.jsonl")
    ]
    with opensearch(heap="1g", java_options=()) as node:
        create_tagged(node.cluster, INDEX, abstracts(papers, DOCUMENTS), shards=SHARDS)
        port = free_port()
        with _Page("swkeys serve", swkeys_command(node.cluster, "serve", "--port", str(port))):
            compare(node.cluster, port, queries(data))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
