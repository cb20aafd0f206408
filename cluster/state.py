"""Our own small index: settings, cursors, leases and failures, changed by compare-and-set."""

import random
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, TypeVar

import msgspec

from swkeys import mappings
from swkeys.cluster.connection import Cluster, ClusterError, NotFound, Unavailable, path_of
from swkeys.cluster.connection.retries import with_brief_retries
from swkeys.cluster.reading.queries import all_of, search
from swkeys.cluster.writing.bulk import Outcome, action, bulk
from swkeys.errors import SwkeysError

FORMAT = 1
_ATTEMPTS = 30
MOST_LISTED = 10_000


class Record(msgspec.Struct, kw_only=True, tag_field="kind"):
    """A stored document. Each subclass has a `tag`, stored as its `kind`."""

    format: int = FORMAT


R = TypeVar("R", bound=Record)


def _kind(record_type: type[Record]) -> str:
    return str(record_type.__struct_config__.tag)


def _id(record_type: type[Record], key: str) -> str:
    return f"{_kind(record_type)}:{key}"


class State:
    def __init__(self, cluster: Cluster) -> None:
        self.cluster = cluster
        self.name = cluster.settings.state_index

    def get(self, record_type: type[R], key: str) -> R | None:
        return self.get_many(record_type, [key])[0]

    def get_many(self, record_type: type[R], keys: Sequence[str]) -> list[R | None]:
        """The latest of each, refreshed or not."""
        found = self._fetch([_id(record_type, key) for key in keys])
        return [self._decoded(record_type, hit) if hit else None for hit in found]

    def find(self, record_type: type[R], *queries: Mapping[str, Any], limit: int = MOST_LISTED) -> list[R]:
        hits = self._search(record_type, queries, size=limit)["hits"]
        return [self._decoded(record_type, hit) for hit in hits]

    def pages(self, record_type: type[R], *queries: Mapping[str, Any]) -> Iterator[list[R]]:
        """All that match now. Those written meanwhile are left out, so the caller may rewrite them."""
        newest = self._search(record_type, queries, size=1, sort=[{"_seq_no": "desc"}])["hits"]
        after, upto = -1, newest[0]["sort"][0] if newest else -1
        while after < upto:
            rest = {"range": {"_seq_no": {"gt": after, "lte": upto}}}
            if not (hits := self._search(record_type, [*queries, rest], size=1000, sort=["_seq_no"])["hits"]):
                return
            yield [self._decoded(record_type, hit) for hit in hits]
            after = hits[-1]["sort"][0]

    def count(self, record_type: type[Record], *queries: Mapping[str, Any]) -> int:
        return int(self._search(record_type, queries, size=0, track_total_hits=True)["total"]["value"])

    def update(
        self, record_type: type[R], key: str, change: Callable[[R | None], R | None], *, refresh: bool = False
    ) -> R | None:
        """Stores what `change` makes of the latest record, and returns it. None leaves the record alone.

        `change` runs again whenever someone else wrote first.
        """
        name = _id(record_type, key)
        for attempt in range(_ATTEMPTS):
            [hit] = self._fetch([name])
            if (changed := change(self._decoded(record_type, hit) if hit else None)) is None:
                return None
            verb, details = "create", {"_id": name}
            if hit:
                verb = "index"
                details |= {"if_seq_no": hit["_seq_no"], "if_primary_term": hit["_primary_term"]}
            [outcome] = self._write([action(verb, details, msgspec.json.encode(changed))], refresh)
            if outcome.status != 409:
                return changed
            time.sleep(random.uniform(0, 0.005 * attempt))
        raise Unavailable(f"Too many workers are changing {name} at once. Try again shortly.")

    def put(self, records: Mapping[str, Record], *, refresh: bool = True) -> None:
        actions = [
            action("index", {"_id": _id(type(record), key)}, msgspec.json.encode(record))
            for key, record in records.items()
        ]
        self._write(actions, refresh)

    def delete(self, record_type: type[Record], keys: Iterable[str]) -> None:
        self._write([action("delete", {"_id": _id(record_type, key)}) for key in keys], refresh=True)

    def delete_found(self, record_type: type[Record], *queries: Mapping[str, Any]) -> None:
        self.cluster.send("POST", path_of(self.name, "_refresh"), ignore=(404,))
        while hits := self._search(record_type, queries, size=MOST_LISTED, _source=False)["hits"]:
            self._write([action("delete", {"_id": hit["_id"]}) for hit in hits], refresh=True)

    def _decoded(self, record_type: type[R], hit: Mapping[str, Any]) -> R:
        if hit["_source"].get("format", FORMAT) > FORMAT:
            raise SwkeysError(f"A newer swkeys wrote the state in {self.name}. Upgrade this one.")
        return msgspec.convert(hit["_source"], record_type)

    def _fetch(self, ids: Sequence[str]) -> list[dict[str, Any] | None]:
        return with_brief_retries(lambda: self._fetch_once(ids)) if ids else []

    def _fetch_once(self, ids: Sequence[str]) -> list[dict[str, Any] | None]:
        hits = self.cluster.request("POST", path_of(self.name, "_mget"), {"ids": ids})["docs"]
        for error in (hit["error"] for hit in hits if "error" in hit):
            if error["type"] != "index_not_found_exception":
                raise Unavailable(f"Can't read {self.name}: {error['reason']}. Check that index.", 503)
        return [hit if hit.get("found") else None for hit in hits]

    def _search(self, record_type: type[Record], queries: Iterable[Mapping[str, Any]], **body: Any) -> Any:
        query = all_of({"term": {"kind": _kind(record_type)}}, *queries)
        try:
            return with_brief_retries(lambda: search(self.cluster, self.name, {"query": query, **body}))[
                "hits"
            ]
        except NotFound:
            return {"hits": [], "total": {"value": 0}}

    def _write(self, actions: Sequence[bytes], refresh: bool) -> list[Outcome]:
        try:
            outcomes = bulk(self.cluster, self.name, actions, refresh=refresh)
        except NotFound:
            self.create()
            outcomes = bulk(self.cluster, self.name, actions, refresh=refresh)
        for outcome in outcomes:
            if outcome.error and outcome.status != 409:
                error = Unavailable if outcome.may_pass else ClusterError
                raise error(
                    f"Can't write to {self.name}: {outcome.reason}. Check that index.", outcome.status
                )
        return outcomes

    def create(self) -> None:
        """Comes before the first write, which would otherwise meet the pipeline of a matching template."""
        if (
            self.cluster.send("GET", path_of(self.name, "_settings"), params={"ignore_unavailable": True})
            != b"{}"
        ):
            return
        try:
            self.cluster.request("PUT", path_of(self.name), mappings.load("state"))
        except ClusterError as error:
            if error.kind != "resource_already_exists_exception":
                raise
