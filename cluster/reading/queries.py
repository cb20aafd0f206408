"""Searches that are answered by every shard asked, or fail."""

from collections.abc import Mapping
from typing import Any

from swkeys.cluster.connection import Cluster, Unavailable, path_of

WHOLE: dict[str, Any] = {"allow_partial_search_results": False}


def require_whole(index: str, shards: Mapping[str, Any], timed_out: bool) -> None:
    if timed_out or shards["failed"] or shards["successful"] < shards["total"]:
        raise Unavailable(f"Some shards of {index} did not answer. Check the cluster's health.")


def search(cluster: Cluster, index: str, body: Mapping[str, Any], **params: Any) -> Any:
    reply = cluster.request("POST", path_of(index, "_search"), body, params=WHOLE | params)
    require_whole(index, reply["_shards"], reply["timed_out"])
    return reply


def all_of(*queries: Mapping[str, Any] | None) -> dict[str, Any]:
    return {"bool": {"filter": [query for query in queries if query]}}


def count(cluster: Cluster, index: str, *queries: Mapping[str, Any] | None, **params: Any) -> int:
    body = {"size": 0, "track_total_hits": True, "query": all_of(*queries)}
    return int(search(cluster, index, body, **params)["hits"]["total"]["value"])
