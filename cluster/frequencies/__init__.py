"""Document frequencies from the cluster."""

from swkeys.cluster.frequencies.shards import ClusterFrequencies

__all__ = ["ClusterFrequencies"]
