"""Lets extractors that tag the same documents in turn read and analyse them only once."""

import secrets
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

T = TypeVar("T")
SharedWork = dict[Hashable, Any]

_work = ContextVar[SharedWork | None]("shared work", default=None)


@contextmanager
def sharing(work: SharedWork | None) -> Iterator[None]:
    """Has this thread's extractors keep in `work` what no option changes, and take it from there."""
    token = _work.set(work)
    try:
        yield
    finally:
        _work.reset(token)


def shared(function: Callable[..., T], *arguments: Hashable, copy: Callable[[T], T] | None = None) -> T:
    """Returns the function's result, which may be an earlier one. A caller that changes it gives `copy`."""
    if (work := _work.get()) is None:
        return function(*arguments)
    result: T | None = work.get(key := (function, arguments))
    if result is None:
        result = work[key] = function(*arguments)
    return copy(result) if copy else result


def shared_work_key() -> str | None:
    """Returns a name for this thread's shared work, if it has any, by which another process can keep it."""
    return None if _work.get() is None else shared(secrets.token_hex)
