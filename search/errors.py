"""The ways a search can fail that a reader has to tell apart, besides the cluster's own errors."""

from swkeys.errors import SwkeysError


class InvalidRequest(SwkeysError):
    """The request is malformed, or past a limit."""


class Missing(SwkeysError):
    """No such index is set up, or it holds no such document."""
