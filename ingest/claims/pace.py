"""A rate limit that all the workers of a backfill share."""

import time

from swkeys.cluster.state import Record, State

# Time left unused for longer than this is not made up for.
_CREDIT_SECONDS = 1


class Pace(Record, kw_only=True, tag="pace"):
    free_at: float


def reserve(state: State, key: str, seconds: float) -> float | None:
    """Takes that much of the allowance, or else says when to ask again."""
    busy_until = None

    def take(pace: Pace | None) -> Pace | None:
        nonlocal busy_until
        now = time.time()
        free_at = pace.free_at if pace else now
        busy_until = free_at if free_at > now else None
        return None if busy_until else Pace(free_at=max(free_at, now - _CREDIT_SECONDS) + seconds)

    state.update(Pace, key, take)
    return busy_until


def refund(state: State, key: str, seconds: float) -> None:
    if seconds:
        state.update(Pace, key, lambda pace: pace and Pace(free_at=pace.free_at - seconds))
