"""The list of documents that could not be tagged, each with its reason."""

import hashlib
from collections.abc import Sequence
from contextlib import suppress

import msgspec

from swkeys.cluster.connection import Cluster, ClusterError
from swkeys.cluster.reading.feed import Revision, latest_seq_nos
from swkeys.cluster.reading.indices import Index, resolve
from swkeys.cluster.state import Record, State


class Failure(Record, kw_only=True, tag="failure"):
    """Of one version of a document: it lapses when the document changes."""

    identity: str
    document: str
    routing: str | None
    shard: int
    seq_no: int
    reason: str
    poison: str | None = None
    """The fingerprint of a text that crashed or hung extraction, which is not tried again unasked."""

    @property
    def key(self) -> str:
        described = msgspec.json.encode([self.identity, self.shard, self.seq_no, self.document])
        return hashlib.blake2b(described, digest_size=16).hexdigest()


def failures_of(state: State, identity: str, shard: int, hits: Sequence[Revision]) -> list[Failure]:
    """Those recorded for these versions of the documents, or earlier ones."""
    seq_nos = {hit.id: hit.seq_no for hit in hits}
    found = state.find(Failure, {"term": {"identity": identity}}, {"terms": {"document": [*seq_nos]}})
    return [f for f in found if f.shard == shard and f.seq_no <= seq_nos[f.document]]


def replace_failures(state: State, old: Sequence[Failure], new: Sequence[Failure]) -> list[Failure]:
    """Returns those that were not listed yet."""
    before, after = ({failure.key: failure for failure in failures} for failures in (old, new))
    added = {key: failure for key, failure in after.items() if before.get(key) != failure}
    state.put(added)
    state.delete(Failure, before.keys() - after.keys())
    return list(added.values())


def still_true(state: State, name: str, failures: Sequence[Failure]) -> list[Failure]:
    """Leaves out those whose document has since been edited or deleted."""
    latest = latest_seq_nos(state.cluster, name, [(f.document, f.routing) for f in failures])
    return [failure for failure, seq_no in zip(failures, latest, strict=True) if failure.seq_no == seq_no]


def standing_failures(state: State, index: Index, most: int) -> tuple[list[Failure], int]:
    """At least `most` of those that still hold, if there are so many, and how many more are unchecked.

    Those that have lapsed are deleted on the way, if this user may.
    """
    of_index = {"term": {"identity": index.identity}}
    unchecked, standing = state.count(Failure, of_index), list[Failure]()
    for listed in state.pages(Failure, of_index) if unchecked else ():
        standing += (held := still_true(state, index.name, listed))
        unchecked -= len(listed)
        with suppress(ClusterError):
            state.delete(Failure, {failure.key for failure in listed} - {failure.key for failure in held})
        if len(standing) >= most:
            return standing, max(0, unchecked)
    return standing, 0


def count_failures(cluster: Cluster, name: str) -> int:
    """How many documents are listed for these indices. It includes any deleted since the last check."""
    identities = [index.identity for index in resolve(cluster, name).values()]
    return State(cluster).count(Failure, {"terms": {"identity": identities}})


def indices_with_failures(state: State) -> set[str]:
    """Their identities."""
    return state.values(Failure, "identity")
