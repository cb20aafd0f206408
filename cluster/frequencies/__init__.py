"""Document frequencies from the cluster."""

from swkeys.cluster.frequencies.collection import ClusterFrequencies

__all__ = ["ClusterFrequencies"]
