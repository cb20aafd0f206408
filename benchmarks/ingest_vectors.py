"""Times a backfill of chunks that have vectors, beside one of the same text alone.

Run `python -m benchmarks.ingest_vectors DATA_FOLDER [DOCUMENTS]`. It needs Maven, for the k-NN plugin.
"""

import sys
from pathlib import Path

import numpy as np

from benchmarks.ingest_backfill import timed_backfill
from benchmarks.ingest_rig import Rig, made_up
from swkeys.cli.local.servers import Redis, opensearch
from swkeys.cluster.connection import Cluster, path_of
from swkeys.ingest.remove import remove
from swkeys.ingest.setup import set_up
from tests.support.knn import with_knn

_DIMENSIONS, _AT_ONCE = 384, 500
_VECTOR = {"type": "knn_vector", "dimension": _DIMENSIONS, "method": {"name": "hnsw", "engine": "lucene"}}


def _timed(rig: Rig, name: str, label: str, documents: int) -> None:
    with rig.worker() as worker:
        timed_backfill(rig, worker, name, label, documents, glance=5)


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
        with rig.index("plain", texts) as name:
            _timed(rig, name, "without vectors", documents)
        with_vectors(rig, texts)


if __name__ == "__main__":
    main(Path(sys.argv[1]), *map(int, sys.argv[2:]))
