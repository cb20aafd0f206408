"""The names of our queues, which differ for each cluster and state index that share a broker."""

import hashlib
from typing import NamedTuple, Self

from swkeys.cluster.connection import Cluster, ClusterError, Unavailable

_SECONDS_TO_ANSWER = 5
_NOT_FORMED = "_na_"


class Queues(NamedTuple):
    """Live work and sweeps have a queue each, so that neither waits behind the whole of the other.

    Workers that disagree on the names share less of the work, and lose none: the one that polls takes
    messages from the queues that it sends to.
    """

    live: str
    sweeps: str

    @classmethod
    def named(cls, *parts: str) -> Self:
        return cls(*(".".join((*parts, lane)) for lane in cls._fields))

    @classmethod
    def of(cls, cluster: Cluster) -> Self:
        """Raises `Unavailable` while the cluster is down."""
        try:
            uuid = cluster.request("GET", "/", timeout=_SECONDS_TO_ANSWER).get("cluster_uuid")
        except Unavailable:
            raise
        except ClusterError:  # it takes a cluster privilege, which tagging does without
            uuid = None
        if uuid == _NOT_FORMED:
            raise Unavailable(f"The cluster at {cluster.address} has not formed yet.")
        return cls.named(cluster.settings.state_index, uuid) if uuid else cls.by_address(cluster)

    @classmethod
    def by_address(cls, cluster: Cluster) -> Self:
        nodes = ",".join(sorted(map(str, cluster.settings.nodes)))
        return cls.named(
            cluster.settings.state_index, hashlib.blake2b(nodes.encode(), digest_size=8).hexdigest()
        )
