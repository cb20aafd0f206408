"""JSON Lines, a JSON array, and objects written over several lines."""

import codecs
import json
import re
from collections.abc import Iterator
from typing import IO

from swkeys.cli.inputs.entries import MOST_BYTES, Entry, decode, entry_of, failed
from swkeys.errors import SwkeysError

_ARRAY = re.compile(rb'\[\s*(?:\{\s*"|\]\s*\Z)')
_LINE = re.compile(rb'(?:.*\n)?\{\s*"')  # also after a comment or a code fence
# Its first line leaves it open, and the next starts no object of its own.
_OVER_SEVERAL_LINES = re.compile(rb'\{(?:[^\n]*[,:\[{])?[ \t\r]*\n(?:\s*"|[ \t]+\S)')
_SPACE = re.compile(r"\s*")


def is_json(opening: bytes) -> bool:
    return bool(_ARRAY.match(opening) or _LINE.match(opening))


def json_entries(place: str, stream: IO[bytes], opening: bytes) -> Iterator[Entry]:
    is_whole = _ARRAY.match(opening) or _OVER_SEVERAL_LINES.match(opening)
    return _values(place, stream) if is_whole else _lines(place, stream)


def _lines(path: str, stream: IO[bytes]) -> Iterator[Entry]:
    number = 0
    while line := stream.readline(MOST_BYTES + 1):
        number += 1
        place = f"{path}:{number}"
        if line.removeprefix(codecs.BOM_UTF8).strip():
            try:
                yield entry_of(place, json.loads(decode(place, line)))
            except SwkeysError as error:
                yield Entry(place, error, {})
            except (ValueError, RecursionError) as error:
                yield failed(place, f"is not JSON ({_reason(error)}). Write one whole object on each line.")
        while len(line) > MOST_BYTES and not line.endswith(b"\n"):
            line = stream.readline(MOST_BYTES + 1)


def _values(path: str, stream: IO[bytes]) -> Iterator[Entry]:
    """Arrays and objects, one after another. A document with no id is named by its place among them."""
    saved = stream.read(MOST_BYTES + 1)
    if len(saved) > MOST_BYTES:
        fix = "Write one object on each line, as jq -c '.[]' does; such a file may have any size."
        raise SwkeysError(f"{path} is over {MOST_BYTES // 10**6} MB. {fix}")
    text, decoder, at, number = decode(path, saved), json.JSONDecoder(), 0, 0
    while (space := _SPACE.match(text, at)) and (at := space.end()) < len(text):
        try:
            value, at = decoder.raw_decode(text, at)
        except (ValueError, RecursionError) as error:
            line = getattr(error, "lineno", text.count("\n", 0, at) + 1)
            raise SwkeysError(
                f"{path} is not JSON at line {line} ({_reason(error)}). Correct it there."
            ) from None
        for fields in value if isinstance(value, list) else [value]:
            number += 1
            yield entry_of(f"{path}:{number}", fields)


def _reason(error: Exception) -> str:
    return getattr(error, "msg", "too deep or too long a value")
