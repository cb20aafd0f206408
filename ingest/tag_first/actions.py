"""Bulk actions, as the helpers of opensearch-py and elasticsearch-py take them."""

import copy
import time
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from swkeys.ingest.tag_first.incoming import Incoming

_LONGEST_HELD_SECONDS = 1
_SIZE_OF_A_NUMBER = 8


def snapshots(actions: Iterable[Any]) -> Iterator[tuple[Any, int] | None]:
    """Copies, with their sizes. The helpers serialise each action at once, so writers may reuse one dict."""
    waited = 0.0
    asked = time.monotonic()
    for action in actions:
        waited += time.monotonic() - asked
        try:
            copied = _copy(action)
        except Exception:  # it must then be passed on before the next is asked for
            copied, waited = (action, 0), _LONGEST_HELD_SECONDS
        yield copied
        if waited >= _LONGEST_HELD_SECONDS:
            waited = 0
            yield None
        asked = time.monotonic()


def _copy(value: Any) -> tuple[Any, int]:
    kind = type(value)
    if kind is str or kind is bytes:
        return value, len(value)
    if kind is dict:
        parts = {key: _copy(part) for key, part in value.items()}
        return {key: part for key, (part, _) in parts.items()}, sum(size for _, size in parts.values())
    if kind is list:
        if all(type(part) is float for part in value):  # a vector
            return value.copy(), len(value) * _SIZE_OF_A_NUMBER
        copies = [_copy(part) for part in value]
        return [part for part, _ in copies], sum(size for _, size in copies)
    return copy.deepcopy(value), _SIZE_OF_A_NUMBER


def source_key(action: Mapping[str, Any]) -> str | None:
    """Where an action keeps its document. None if the document's fields stand beside its own."""
    return "doc" if action.get("_op_type") == "update" else "_source" if "_source" in action else None


def incoming_of(action: Any) -> Incoming | None:
    """None for an action that carries no document."""
    if not isinstance(action, Mapping):
        return Incoming(action)
    operation, key = action.get("_op_type", "index"), source_key(action)
    source = action.get(key) if key else action
    if operation in ("index", "create"):
        return Incoming(source, action.get("_index"))
    if operation == "update" and isinstance(source, Mapping):
        return Incoming(source, action.get("_index"), is_update=True)
    return None


def with_source(action: Any, source: Any) -> Any:
    key = source_key(action) if isinstance(action, Mapping) else None
    return {**action, key: source} if key else source
