"""The index's owner: adds, edits and deletes throughout, and remembers what it last sent."""

import json
import random
import threading
import time
from dataclasses import dataclass
from itertools import compress

from swkeys.cluster.connection import Unavailable, path_of
from tests.support.prose import article
from tests.support.waiting import wait_until

# Any decoding and encoding on the way would alter these.
FRAGILE_NUMBERS = "[1.10, 0.12345678901234567890123, 123456789012345678901234567890, 1e2]"
_BATCHES_A_SECOND = 10
_RECENT = 150
MAPPING = {"properties": {"numbers": {"type": "double"}, "keywords": {"type": "keyword"}}}
DIMENSIONS = 8
_VECTOR = {"type": "knn_vector", "dimension": DIMENSIONS, "method": {"name": "hnsw", "engine": "lucene"}}
VECTOR_MAPPING = {"properties": MAPPING["properties"] | {"vector": _VECTOR}}
CHUNK_MAPPING = {
    "properties": MAPPING["properties"] | {"page": {"type": "keyword"}, "parts": {"type": "nested"}}
}
_IDS_TO_A_PAGE = 4


@dataclass
class Sent:
    version: int
    source: str | None
    """None once deleted."""


class Writer:
    """With `external`, it numbers versions itself and drops a write that conflicts, as Kafka Connect does."""

    _VERB = "index"

    def __init__(
        self, cluster, index, *, rate, seed, external=False, routed=False, vectors=False, chunks=False
    ):
        self.cluster, self.index, self.rate, self.external = cluster, index, rate, external
        self._routing = lambda name: {"routing": f"tenant {name[-1]}"} if routed else {}
        self._has_vectors, self._has_chunks = vectors, chunks
        self.ledger: dict[str, Sent] = {}
        self.writes, self.rejected = 0, []
        self._random, self._ids = random.Random(seed), []
        self._lock, self._stopping = threading.Lock(), threading.Event()
        self._thread, self._error = threading.Thread(target=self._run, daemon=True), None

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._stopping.set()
        self._thread.join()
        if self._error:
            raise self._error

    def add(self, count, prefix="kept"):
        """Adds documents that are never touched again, and returns their ids."""
        with self._lock:
            ids = [f"{prefix}-{len(self.ledger) + number}" for number in range(count)]
            items = [self._replace(name) for name in ids]
        self._send(items)
        return ids

    def _run(self):
        try:
            due = time.monotonic()
            while not self._stopping.wait(due - time.monotonic()):
                due = max(due, time.monotonic() - 1) + 1 / _BATCHES_A_SECOND
                with self._lock:
                    names = dict.fromkeys(self._pick() for _ in range(self.rate // _BATCHES_A_SECOND))
                    items = [self._change(name) for name in names]
                self._send(items)
        except BaseException as error:
            self._error = error

    def _pick(self):
        """Mostly documents that are being tagged right now, so that the two writers race."""
        draw = self._random.random()
        if draw < 0.5 or not self._ids:
            self._ids.append(f"doc-{len(self._ids)}")
            return self._ids[-1]
        return self._random.choice(self._ids[-_RECENT:] if draw < 0.85 else self._ids)

    def _change(self, name):
        draw = self._random.random()
        if name not in self.ledger or self.ledger[name].source is None or draw < 0.4:
            return self._replace(name)
        if draw < 0.7 or self.external:
            return self._item("delete", name, None, "")
        # A partial update keeps our old tags beside the new text, and has the cluster rewrite the numbers.
        changed = json.dumps(json.loads(self._source(name)) | {"numbers": [2.5]})
        return self._item("update", name, changed, f'{{"doc": {changed}}}\n', retry_on_conflict=10)

    def _source(self, name):
        source = article(self._random) | {"keywords": [name], "@timestamp": "2024-01-01"}
        if self._has_chunks:  # an edit may move it to the next page
            page = int(name.rpartition("-")[2]) // _IDS_TO_A_PAGE + (self._random.random() < 0.1)
            parts = [{"text": article(self._random)["text"]} for _ in range(self._random.randrange(3))]
            source |= {"page": f"page {page}", "parts": parts}
        fields = json.dumps(source)
        if self._has_vectors:  # a derived source is printed by the server, so these print the same either way
            vector = [self._random.randrange(1, 1024) / 16 for _ in range(DIMENSIONS)]
            return f'{fields[:-1]}, "vector": {vector}, "numbers": [2.5]}}'
        return f'{fields[:-1]}, "numbers": {FRAGILE_NUMBERS}}}'

    def _replace(self, name):
        return self._item(self._VERB, name, source := self._source(name), f"{source}\n")

    def _item(self, verb, name, source, body, **details):
        # A first version from a log's offset, and then counting up: one stray increment rejects the next.
        version = self.ledger[name].version + 1 if name in self.ledger else 1000 + self.writes
        self.ledger[name] = Sent(version, source)
        self.writes += 1
        if self.external:
            details |= {"version": version, "version_type": "external"}
        return f"{json.dumps({verb: {'_id': name, **self._routing(name), **details}})}\n{body}"

    def _send(self, items):
        """Until each is acknowledged. A repeat changes nothing, since a batch has an id only once."""

        def all_acknowledged():
            nonlocal items
            try:
                body = "".join(items).encode()
                reply = self.cluster.request("POST", path_of(self.index, "_bulk"), body, timeout=150)
                outcomes = [outcome for item in reply["items"] for outcome in item.values()]
                self.rejected += [o for o in outcomes if o["status"] == 409 and not self._is_stored(o["_id"])]
            except Unavailable:
                return False
            statuses = [outcome["status"] for outcome in outcomes]
            assert 400 not in statuses, reply
            again = [status in (403, 429) or status >= 500 for status in statuses]
            items = list(compress(items, again))
            return not items

        wait_until(all_acknowledged, "the cluster to take the writer's batch", seconds=300)

    def _is_stored(self, name):
        """A write conflicts with itself when we repeat it, or when the cluster does after a failover."""
        stored = self.cluster.request(
            "GET", path_of(self.index, "_doc", name), params=self._routing(name), ignore=(404,)
        )
        return stored.get("_source", {}).get("text") == json.loads(self.ledger[name].source or "{}").get(
            "text"
        )


class StreamWriter(Writer):
    """A data stream takes only new documents, so an edit is a delete from a backing index and a new one."""

    _VERB = "create"

    def _change(self, name):
        if name not in self.ledger or self.ledger[name].source is None:
            return self._replace(name)
        streams = self.cluster.request("GET", path_of("_data_stream", self.index))["data_streams"]
        backing = [index["index_name"] for index in streams[0]["indices"]]
        deletes = "".join(self._item("delete", name, None, "", _index=index) for index in backing)
        return deletes + (self._replace(name) if self._random.random() < 0.6 else "")
