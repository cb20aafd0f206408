"""An index tagged as a user would tag it, for the search benchmarks."""

from collections.abc import Iterable

from opensearchpy import OpenSearch
from opensearchpy.helpers import bulk

from swkeys.cluster.connection import Cluster
from swkeys.ingest.backfill import Backfill
from swkeys.ingest.setup import revised, set_up


def create_tagged(
    cluster: Cluster, name: str, documents: Iterable[dict], *, shards: int = 1, analyser: str = "standard"
) -> None:
    text = {"type": "text", "analyzer": analyser}
    settings = {"number_of_shards": shards, "number_of_replicas": 0}
    mappings = {"dynamic": False, "properties": {"title": text, "text": text}}
    cluster.request("PUT", f"/{name}", {"settings": settings, "mappings": mappings})
    bulk(
        OpenSearch(cluster.settings.url), ({"_index": name, "_id": d["id"], "_source": d} for d in documents)
    )
    cluster.request("POST", f"/{name}/_refresh")
    set_up(cluster, revised(name, None, {}, fields=("title", "text")))
    Backfill(cluster, name, processes=2).run()
