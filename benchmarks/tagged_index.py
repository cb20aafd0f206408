"""An index tagged as a user would tag it, for the search benchmarks."""

import json
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path

from opensearchpy.helpers import bulk

from swkeys.cluster.connection import Cluster


def read_jsonl(path: Path) -> list[dict]:
    with path.open(encoding="utf-8-sig") as lines:
        return [json.loads(line) for line in lines if line.strip()]


def swkeys_command(cluster: Cluster, *arguments: str) -> list[str]:
    return [sys.executable, "-m", "swkeys", *arguments, "--url", cluster.settings.url]


def create_tagged(
    cluster: Cluster, name: str, documents: Iterable[dict], *, shards: int = 1, analyser: str = "standard"
) -> None:
    text = {"type": "text", "analyzer": analyser}
    settings = {"number_of_shards": shards, "number_of_replicas": 0}
    mappings = {"dynamic": False, "properties": {"title": text, "text": text}}
    cluster.request("PUT", f"/{name}", {"settings": settings, "mappings": mappings})
    bulk(cluster.client, ({"_index": name, "_id": d["id"], "_source": d} for d in documents))
    cluster.request("POST", f"/{name}/_refresh")
    for arguments in (("setup", name, "--field", "title", "--field", "text"), ("backfill", name, "--inline")):
        subprocess.run(swkeys_command(cluster, *arguments), check=True, stdout=subprocess.DEVNULL)
    # Tagging leaves each document's old version behind, which would sway scores until a merge.
    cluster.request("POST", f"/{name}/_forcemerge", params={"only_expunge_deletes": True}, timeout=600)
    cluster.request("POST", f"/{name}/_refresh")
