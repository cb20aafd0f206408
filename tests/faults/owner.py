"""The owner's housekeeping: by-query requests, `_reindex` and snapshots, round after round."""

import threading
import time
from collections import Counter
from contextlib import suppress
from types import SimpleNamespace

from swkeys.cluster.connection import ClusterError, path_of
from swkeys.cluster.reading.indices import describe
from tests.faults.audit import audit
from tests.faults.writer import MAPPING
from tests.support.waiting import wait_until

_MOST_COPIED, _MOST_FIELDS = 300, 40
_LEAST_REST, _REST_PER_SECOND_WORKED = 3, 4
_ON_THE_FIRST_NODE = {"index.number_of_replicas": 0, "index.routing.allocation.require._name": "first"}


class Owner:
    """A request may fail because of a fault. One that the cluster finds malformed (400) is a complaint."""

    def __init__(self, writer, repository):
        self.writer, self.cluster, self.repository = writer, writer.cluster, repository
        self.done, self.complaints = Counter(), []
        self._name, self._stopping = f"copy-of-{writer.index}", threading.Event()
        self._thread = threading.Thread(target=self._run, daemon=True)

    def __enter__(self):
        body = {"type": "fs", "settings": {"location": str(self.repository / self._name)}}
        self.cluster.request("PUT", path_of("_snapshot", self._name), body)
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._stopping.set()
        self._thread.join()

    def _run(self):
        worked = 0
        while not self._stopping.wait(max(_LEAST_REST, worked * _REST_PER_SECOND_WORKED)):
            began = time.monotonic()
            for chore in (self.update_by_query, self.delete_by_query, self.reindex, self.snapshot):
                try:
                    failures = chore().get("failures", [])
                    self.done[chore.__name__] += not failures
                    self.complaints += [failure for failure in failures if failure.get("status") == 400]
                except ClusterError as error:
                    if (
                        error.status == 400 and "snapshot" not in error.kind
                    ):  # an earlier one is still running
                        self.complaints.append(str(error))
            worked = time.monotonic() - began

    def _by_query(self, endpoint, query):
        path = path_of(self.writer.index, endpoint)
        return self.cluster.request("POST", path, {"query": query, "max_docs": 200, "conflicts": "proceed"})

    def update_by_query(self):
        """Indexes documents again as they are, with whatever tags they have at that moment."""
        word = {"query_string": {"query": "garden AND *", "fields": ["text^2", "*"]}}
        return self._by_query("_update_by_query", word)

    def delete_by_query(self):
        """Of documents that are being tagged. One that is left or comes back fails the final audit."""
        self.writer.add(5, prefix="doomed")
        self.cluster.request("POST", path_of(self.writer.index, "_refresh"))
        return self._delete_the_doomed()

    def _delete_the_doomed(self):
        return self._by_query("_delete_by_query", {"prefix": {"keywords": "doomed"}})

    def reindex(self):
        self.cluster.request("DELETE", path_of(self._name), ignore=(404,))
        self.cluster.request(
            "PUT", path_of(self._name), {"settings": _ON_THE_FIRST_NODE, "mappings": MAPPING}
        )
        body = {
            "source": {"index": self.writer.index},
            "dest": {"index": self._name},
            "max_docs": _MOST_COPIED,
        }
        reply = self.cluster.request("POST", "/_reindex", body, ignore=(400,))
        if (fields := len(describe(self.cluster, self._name)[1].fields())) > _MOST_FIELDS or "error" in reply:
            self.complaints.append(f"The copy has {fields} fields: {reply}")
        return reply

    def snapshot(self, name="latest"):
        path = path_of("_snapshot", self._name, name)
        self.cluster.request("DELETE", path, ignore=(404,))
        body = {"indices": f"{self.writer.index},{self.cluster.settings.state_index}"}
        return self._until_complete("PUT", path, body)["snapshot"]

    def _until_complete(self, method, path, body):
        return self.cluster.request(method, path, body, params={"wait_for_completion": True}, timeout=300)

    def tidy_up(self):
        """Once the writers have stopped: deletes what faults and conflicts left of the doomed."""

        def none_is_left():
            with suppress(ClusterError):
                self.cluster.request("POST", path_of(self.writer.index, "_refresh"))
                return self._delete_the_doomed()["total"] == 0

        wait_until(none_is_left, "the owner's deletes")
        for name, sent in self.writer.ledger.items():
            sent.source = None if name.startswith("doomed") else sent.source

    def audit_a_restored_snapshot(self):
        self.snapshot("final")
        restored = f"restored-{self.writer.index}"
        body = {"indices": self.writer.index, "rename_pattern": ".+", "rename_replacement": restored}
        path = path_of("_snapshot", self._name, "final", "_restore")
        self._until_complete("POST", path, body | {"index_settings": _ON_THE_FIRST_NODE})
        return audit(SimpleNamespace(cluster=self.cluster, index=restored, ledger=self.writer.ledger))
