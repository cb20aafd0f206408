"""Times a backfill with a second tag field, and one of chunks that have vectors.

Run `python -m benchmarks.ingest_fields DATA_FOLDER [DOCUMENTS]`. It needs Maven, for the k-NN plugin.
"""

import sys
from pathlib import Path

import numpy as np

from benchmarks.ingest_backfill import timed_backfill
from benchmarks.ingest_rig import Rig, made_up
from swkeys import Vocabulary
from swkeys.cli.local.servers import Redis, opensearch
from swkeys.cluster.connection import Cluster, path_of
from swkeys.ingest.inputs import with_inputs
from swkeys.ingest.remove import remove
from swkeys.ingest.setup import carry_out, of_target, plan, revised, set_up
from tests.support.knn import with_knn

_DIMENSIONS, _AT_ONCE, _ROUNDS = 384, 500, 2
_VECTOR = {"type": "knn_vector", "dimension": _DIMENSIONS, "method": {"name": "hnsw", "engine": "lucene"}}


def _timed(rig: Rig, name: str, label: str, documents: int) -> float:
    with rig.worker() as worker:
        return timed_backfill(rig, worker, name, label, documents, glance=5)


def second_fields(rig: Rig, data: Path, texts: list[str]) -> None:
    categories = Vocabulary.read(data / "categories/newsgroups.csv").to_bytes()
    kinds = {
        "one field": None,
        "with 20 categories": ({}, {"vocabulary": categories}),
        "with small-world": ({"method": "small-world"}, {}),
    }

    def rate(label: str) -> float:
        with rig.index("fields", texts) as name:
            if second := kinds[label]:
                chosen, inputs = second
                change = of_target("more", lambda stored: with_inputs(revised(name, stored, chosen), inputs))
                carry_out(rig.cluster, plan(rig.cluster, name, change, inputs.values()))
            return _timed(rig, name, label, len(texts))

    best = np.max([[rate(label) for label in kinds] for _ in range(_ROUNDS)], axis=0)
    for label, own in zip(kinds, best, strict=True):
        print(f"  {label}: {own:,.0f} documents/s at best, in {best[0] / own:.2f} times the time of one")


def with_vectors(rig: Rig, texts: list[str]) -> None:
    """The vectors span 12 dimensions, since wholly random ones are unlike embeddings."""
    chance, name = np.random.default_rng(0), "chunks"
    basis = chance.normal(size=(12, _DIMENSIONS))
    settings = {"number_of_shards": 3, "number_of_replicas": 0, "knn": True}
    mappings = {"properties": {"text": {"type": "text"}, "vector": _VECTOR}}
    rig.cluster.request("PUT", path_of(name), {"settings": settings, "mappings": mappings})
    for start in range(0, len(texts), _AT_ONCE):
        batch = texts[start : start + _AT_ONCE]
        vectors = (chance.normal(size=(len(batch), len(basis))) @ basis / 70).round(8).tolist()
        rig.write(name, [(str(start + n), {"text": t, "vector": vectors[n]}) for n, t in enumerate(batch)])
    rig.cluster.request("POST", path_of(name, "_flush"), timeout=900)
    set_up(rig.cluster, name, {}, fields=("text",))
    rig.settle(rig.cluster_pid)
    _timed(rig, name, f"with vectors of {_DIMENSIONS} numbers", len(texts))
    remove(rig.cluster, name, fields=False)
    rig.cluster.request("DELETE", path_of(name), timeout=300)


def main(data: Path, documents: int = 100_000) -> None:
    texts = list(made_up(data, documents, 1000))
    vector_api = ("--add-modules=jdk.incubator.vector",)
    with opensearch(heap="2g", java_options=vector_api, extend=with_knn) as node, Redis() as redis:
        rig = Rig(Cluster(node.url), redis.url, node.pid)
        with rig.index("warm-up", texts[:30_000]) as name:
            _timed(rig, name, "warming up", len(texts[:30_000]))
        second_fields(rig, data, texts[:40_000])
        with rig.index("plain", texts) as name:
            _timed(rig, name, "without vectors", documents)
        with_vectors(rig, texts)


if __name__ == "__main__":
    main(Path(sys.argv[1]), *map(int, sys.argv[2:]))
