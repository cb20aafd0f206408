"""Extraction on one thread, beside its peers: raw text in, keywords out, df and language detection included.

Extractors keep nothing between calls, so every timed run starts with cold word tables.
"""

import statistics
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import networkx as nx
import numpy as np

from benchmarks.corpora import texts_of
from swkeys import Extractor, Options
from swkeys.cli.output import print_table
from swkeys.keywords.graph.contribution import contributions
from swkeys.keywords.scoring.registry import METHODS
from swkeys.keywords.warmup import warm_up
from tests.keywords import reference

_ROUNDS = 5


def cpu_seconds(*jobs: Callable[[], object], rounds: int = _ROUNDS) -> list[float]:
    """Each job's median. They take turns, so that a drift in the machine's speed falls on all."""
    times: list[list[float]] = [[] for _ in jobs]
    for _ in range(rounds):
        for own, job in zip(times, jobs, strict=True):
            start = time.process_time()
            job()
            own.append(time.process_time() - start)
    return [statistics.median(own) for own in times]


def _each(function: Callable[[str], object], texts: list[str]) -> Callable[[], object]:
    return lambda: [function(text) for text in texts]


def default_method(data: Path) -> None:
    import cire

    ours, rows = Extractor(), []
    peers = [
        cire.Extractor(language="en", algorithm=name, top_k=10).extract for name in ("textrank", "tfidf")
    ]
    for name in ("semeval2010", "citeulike180", "inspec", "kdd", "kpcrowd", "wikinews-en"):
        texts = texts_of(data, name)
        jobs = [
            partial(ours.extract_many, texts),
            _each(lambda text: ours.extract_many([text]), texts),
            *(_each(peer, texts) for peer in peers),
        ]
        batched, singly, textrank, tfidf = cpu_seconds(*jobs)
        rows.append(
            (
                name,
                round(len(texts) / batched),
                textrank / batched,
                tfidf / batched,
                round(len(texts) / singly),
            )
        )
    print_table(
        ("default method", "documents/s", "x textrank", "x tfidf", "one at a time/s"), rows, decimals=2
    )


def japanese(data: Path) -> None:
    import fugashi
    import ipadic

    tagger, rows = fugashi.GenericTagger(ipadic.MECAB_ARGS), []
    for name in ("web-ja", "wikinews-ja"):
        texts = texts_of(data, name)
        words = _each(lambda text: [word.surface for word in tagger(text)], texts)
        ours, bare = cpu_seconds(partial(Extractor().extract_many, texts), words)
        rows.append((name, round(len(texts) / ours), ours / bare))
    print_table(("Japanese", "documents/s", "time / bare fugashi's"), rows, decimals=2)


def contribution(data: Path) -> None:
    """On papers of about each size. The whole method starts from raw text; networkx from the graph."""
    extractor, papers, rows = Extractor(Options(method="small-world")), texts_of(data, "semeval2010"), []
    explained = [(extractor.explain(paper), paper) for paper in papers[::3]]
    for size in (200, 250, 300, 500, 700):
        explanation, paper = min(explained, key=lambda pair: abs(len(pair[0].nodes) - size))
        nodes, links = len(explanation.nodes), np.array(explanation.links)
        graph = nx.empty_graph(nodes)
        graph.add_edges_from(explanation.links)
        start = time.process_time()
        expected = reference.contributions(graph)
        plain = time.process_time() - start
        if contributions(nodes, links).tolist() != list(expected.values()):
            sys.exit(f"The kernel differs from the definition on a graph of {nodes} nodes.")
        kernel, whole = cpu_seconds(
            partial(contributions, nodes, links), partial(extractor.extract, paper), rounds=21
        )
        rows.append((nodes, plain, 1000 * kernel, round(plain / kernel), 1000 * whole, round(plain / whole)))
    print_table(("nodes", "networkx s", "kernel ms", "x", "whole method ms", "x"), rows, decimals=2)


def every_method(data: Path) -> None:
    corpora, rows = [texts_of(data, name) for name in ("semeval2010", "inspec")], []
    for method in METHODS:
        seconds = cpu_seconds(
            *(partial(Extractor(Options(method=method)).extract_many, texts) for texts in corpora), rounds=3
        )
        rows.append((method, *(round(len(texts) / own) for texts, own in zip(corpora, seconds, strict=True))))
    print_table(("method", "papers/s", "abstracts/s"), rows)


def growth(data: Path) -> None:
    """One text of distinct papers run together, at three lengths."""
    text, rows = "\n\n".join(texts_of(data, "semeval2010")), []
    for size in (100_000, 1_000_000, 10_000_000):
        jobs = [
            partial(Extractor(Options(method=method)).extract, text[:size])
            for method in ("blend", "small-world")
        ]
        rows.append((size, *(1e9 * seconds / size for seconds in cpu_seconds(*jobs, rounds=3))))
    print_table(("characters", "blend, ms per million", "small-world, ms per million"), rows, decimals=0)


def main(data: Path) -> None:
    warm_up()
    for benchmark in (default_method, japanese, contribution, every_method, growth):
        benchmark(data)
        print(flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
