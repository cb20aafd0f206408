"""When we refresh an index in order to see its changes."""

from swkeys.cluster.reading.indices import Index

_LEAST_SECONDS, _USUAL_SECONDS, _MOST_SECONDS = 0.25, 0.5, 30.0
QUIET_SECONDS = 5.0
LONGEST_LOAD_SECONDS = 3600.0


def is_refresh_due(
    index: Index, *, since_refresh: float, since_change: float, lag: float, is_working: bool = True
) -> bool:
    """An owner who chose a refresh interval waits that long for us too, up to a limit.

    One who turned refreshing off is loading in bulk, and is left alone until the writes pause. With no choice
    made, we refresh sooner when the last batches are done, since that also shows their tags.
    """
    if not index.is_refresh_off:
        ours = _USUAL_SECONDS if is_working else _LEAST_SECONDS
        return since_refresh >= min(index.seconds("refresh_interval", str(ours)), _MOST_SECONDS)
    overdue = min(lag, since_refresh) >= LONGEST_LOAD_SECONDS
    return overdue or min(since_change, since_refresh) >= QUIET_SECONDS
