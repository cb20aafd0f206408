"""The connection to a cluster, and the errors that a request can raise. Imports nothing heavy."""

from swkeys.cluster.connection.client import Cluster, path_of
from swkeys.cluster.connection.errors import (
    ClusterError,
    Conflict,
    Denied,
    NotFound,
    ReplyTooLarge,
    Unavailable,
)
from swkeys.cluster.connection.settings import ConnectionSettings

__all__ = [
    "Cluster",
    "ClusterError",
    "Conflict",
    "ConnectionSettings",
    "Denied",
    "NotFound",
    "ReplyTooLarge",
    "Unavailable",
    "path_of",
]
