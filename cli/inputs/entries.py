"""What every form of file gives: documents, or the reasons why there are none."""

import codecs
from typing import Any, NamedTuple

from swkeys.errors import SwkeysError
from swkeys.keywords.core.types import MAX_CHARACTERS, Document

MOST_BYTES = 7 * MAX_CHARACTERS  # JSON may write a character as six


class Entry(NamedTuple):
    """A document, or why there is none."""

    id: Any
    document: Document | SwkeysError
    fields: dict[str, Any]
    """The whole object or row, where it came from one."""


def failed(place: str, problem: str) -> Entry:
    return Entry(place, SwkeysError(f"{place} {problem}"), {})


def require_within_limit(place: str, data: bytes) -> None:
    if len(data) > MOST_BYTES:
        raise SwkeysError(f"{place} is over the limit of {MAX_CHARACTERS:,} characters. Split it into parts.")


def decode(place: str, data: bytes) -> str:
    require_within_limit(place, data)
    try:
        return data.removeprefix(codecs.BOM_UTF8).decode()
    except UnicodeDecodeError as error:
        raise SwkeysError(f"{place} is not UTF-8, at byte {error.start}. Save it as UTF-8.") from None


def entry_of(place: str, fields: Any) -> Entry:
    """Returns the entry of an object or row with `text`, and perhaps `id` and `title`."""
    if not isinstance(fields, dict):
        return failed(place, 'is not a JSON object. Write a document as {"id": ..., "text": ...}.')
    name = place if fields.get("id") is None else fields["id"]
    try:
        for key in fields:
            if key.lower() in ("id", "text", "title") and key.lower() not in fields:
                raise SwkeysError(f'{place} has "{key}". Write it as "{key.lower()}".')
        if "text" not in fields:
            raise SwkeysError(f'{place} has no "text". Put the document\'s text under that name.')
        return Entry(name, Document(_text(place, fields, "text"), _text(place, fields, "title")), fields)
    except SwkeysError as error:
        return Entry(name, error, {})


def _text(place: str, fields: dict[str, Any], name: str) -> str:
    value = fields.get(name, "")
    if isinstance(value, str):
        return value
    parts = [] if value is None else value if isinstance(value, list) else [value]
    if not all(isinstance(part, str) for part in parts):
        raise SwkeysError(f'{place} has a "{name}" that is not text. Give a string or a list of strings.')
    return "\n\n".join(parts)
