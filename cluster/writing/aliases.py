"""Moves an alias from one index to another in one step."""

import time
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from swkeys.cluster.connection import Cluster, Unavailable
from swkeys.cluster.reading.indices import Index, Schema, resolve
from swkeys.errors import SwkeysError

_LONGEST_WAIT_FOR_WRITES = 30
_NOT_IN_NAMES = frozenset('\\/*?"<>| ,#:')


def require_plain_name(name: str) -> None:
    if not name or name[0] in "-_+" or _NOT_IN_NAMES.intersection(name):
        raise SwkeysError(f"{name!r} can't name an index or alias. Use letters, digits, - and _.")


@dataclass(frozen=True)
class AliasMove:
    alias: str
    source: str
    properties: Mapping[str, Any]
    """Its filter, routing and the like, which move with it."""
    existed: bool
    is_alone: bool
    """Whether it will stand for the new index and no other."""

    @classmethod
    def plan(cls, cluster: Cluster, alias: str, source: Index, schema: Schema) -> Self:
        require_plain_name(alias)
        members = resolve(cluster, alias).keys()
        if alias in members:
            raise SwkeysError(f"{alias} is an index, and we delete none. Give the alias another name.")
        if members and source.name not in members:
            raise SwkeysError(f"{alias} points at {min(members)}, not at {source.name}. Reindex that one.")
        return cls(alias, source.name, schema.aliases.get(alias, {}), bool(members), len(members) <= 1)

    def make(self, cluster: Cluster, dest: str) -> None:
        """Safe to repeat."""
        actions = [{"add": {"index": dest, "alias": self.alias, **self.properties}}]
        if self.source in resolve(cluster, self.alias):
            actions.insert(0, {"remove": {"index": self.source, "alias": self.alias}})
        if not cluster.client.indices.update_aliases(body={"actions": actions})["acknowledged"]:
            raise Unavailable(f"Not every node confirmed the move of {self.alias}.")


def writes_in_flight_end(cluster: Cluster) -> bool:
    """Waits for the writes that are now under way, which may have resolved an alias before it moved."""
    deadline, waiting = time.monotonic() + _LONGEST_WAIT_FOR_WRITES, None
    while time.monotonic() < deadline:
        params = {"actions": "indices:data/write/bulk*,indices:data/write/update*", "group_by": "none"}
        reply = cluster.client.tasks.list(**params)
        if not reply.get("node_failures"):
            running = {(task["node"], task["id"]) for task in reply.get("tasks", [])}
            if not (waiting := running if waiting is None else waiting & running):
                return True
        time.sleep(0.05)
    return False
