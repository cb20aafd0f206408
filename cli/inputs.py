"""Reads documents from text files, folders, JSON Lines and standard input."""

import codecs
import json
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import IO, Any, NamedTuple

from swkeys.errors import SwkeysError
from swkeys.keywords.types import MAX_CHARACTERS, Document

STANDARD_INPUT = Path("-")

_JSON_LINES = (".jsonl", ".ndjson")
_TEXT = (".txt", ".text", ".md", ".markdown", ".rst", ".html", ".htm")
_JSON_ARRAY = re.compile(rb'\[\s*\{\s*"')
_JSON_LINE = re.compile(rb'\A(?:.*\n)?\{ ?"')  # also after a comment or a code fence
_MOST_BYTES = 7 * MAX_CHARACTERS  # JSON may write a character as six
_TOO_LARGE = f"is over the limit of {MAX_CHARACTERS:,} characters. Split it into parts."


class Entry(NamedTuple):
    """A document, or why there is none."""

    id: Any
    document: Document | SwkeysError
    fields: dict[str, Any]
    """The whole JSON object, where it came from one."""


class Inputs:
    """Can be read more than once, so a large corpus is counted first and tagged afterwards."""

    def __init__(self, paths: Sequence[Path]) -> None:
        self._files = [file for path in paths or [STANDARD_INPUT] for file in _files_in(path)]
        self._piped: dict[Path, IO[bytes]] = {}

    def __iter__(self) -> Iterator[Entry]:
        for path in self._files:
            try:
                with self._open(path) as stream:
                    yield from _entries(path, stream)
            except OSError as error:
                yield Entry(str(path), SwkeysError(f"{path} can't be read: {error.strerror}."), {})

    def documents(self) -> Iterator[Document]:
        return (entry.document for entry in self if isinstance(entry.document, Document))

    def _open(self, path: Path) -> AbstractContextManager[IO[bytes]]:
        if path != STANDARD_INPUT and path.is_file():
            return path.open("rb")
        if path not in self._piped:  # a pipe can be read only once, so it is kept
            self._piped[path] = tempfile.SpooledTemporaryFile(max_size=1 << 24)  # noqa: SIM115
            with nullcontext(sys.stdin.buffer) if path == STANDARD_INPUT else path.open("rb") as pipe:
                shutil.copyfileobj(pipe, self._piped[path])
        self._piped[path].seek(0)
        return nullcontext(self._piped[path])


def _files_in(path: Path) -> list[Path]:
    if path != STANDARD_INPUT and not path.exists():
        raise SwkeysError(
            f"There is no {path}. Give text files, folders, JSON Lines files, or - for standard input."
        )
    if path == STANDARD_INPUT or not path.is_dir():
        return [path]
    files: list[Path] = []
    for folder, subfolders, names in os.walk(path):
        subfolders[:] = [name for name in subfolders if not name.startswith(".")]
        files += (
            Path(folder, name)
            for name in names
            if name[0] != "." and name.lower().endswith(_JSON_LINES + _TEXT)
        )
    if not files:
        raise SwkeysError(
            f"{path} has no file ending in {', '.join(_TEXT + _JSON_LINES)}. Name other files themselves."
        )
    return sorted(files)


def _entries(path: Path, stream: IO[bytes]) -> Iterator[Entry]:
    start = stream.read(4096)
    stream.seek(0)
    suffix, opening = path.suffix.lower(), start.removeprefix(codecs.BOM_UTF8).lstrip()
    if b"\0" in start:
        yield Entry(
            str(path), SwkeysError(f"{path} is UTF-16 or not text at all. Save it as UTF-8 text."), {}
        )
    elif suffix not in _TEXT and _JSON_ARRAY.match(opening):
        fix = "Write one object on each line, as jq -c '.[]' does."
        yield Entry(str(path), SwkeysError(f"{path} is a JSON array. {fix}"), {})
    elif suffix in (*_JSON_LINES, ".json") or (suffix not in _TEXT and _JSON_LINE.search(opening)):
        number = 0
        while line := stream.readline(_MOST_BYTES + 1):
            number += 1
            if line.removeprefix(codecs.BOM_UTF8).strip():
                yield _json_entry(f"{path}:{number}", line)
            while len(line) > _MOST_BYTES and not line.endswith(b"\n"):
                line = stream.readline(_MOST_BYTES + 1)
    else:
        try:
            yield Entry(str(path), Document(_decode(str(path), stream.read(_MOST_BYTES + 1))), {})
        except SwkeysError as error:
            yield Entry(str(path), error, {})


def _decode(place: str, data: bytes) -> str:
    if len(data) > _MOST_BYTES:
        raise SwkeysError(f"{place} {_TOO_LARGE}")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise SwkeysError(f"{place} is not UTF-8, at byte {error.start}. Save it as UTF-8.") from None


def _json_entry(place: str, line: bytes) -> Entry:
    name: Any = place
    try:
        try:
            fields = json.loads(_decode(place, line))
        except (ValueError, RecursionError) as error:
            reason = getattr(error, "msg", "too deep or too long a value")
            raise SwkeysError(
                f"{place} is not JSON ({reason}). Write one whole object on each line."
            ) from None
        if not isinstance(fields, dict):
            raise SwkeysError(f'{place} is not a JSON object. Write a line as {{"id": ..., "text": ...}}.')
        name = place if fields.get("id") is None else fields["id"]
        miscased = next(
            (
                key
                for key in fields
                if key != key.lower() and key.lower() in {"id", "text", "title"} - {*fields}
            ),
            None,
        )
        if miscased:
            raise SwkeysError(f'{place} has "{miscased}". Write it as "{miscased.lower()}".')
        if "text" not in fields:
            raise SwkeysError(f'{place} has no "text". Put the document\'s text under that name.')
        return Entry(name, Document(_text(place, fields, "text"), _text(place, fields, "title")), fields)
    except SwkeysError as error:
        return Entry(name, error, {})


def _text(place: str, fields: dict[str, Any], name: str) -> str:
    value = fields.get(name)
    parts = [] if value is None else value if isinstance(value, list) else [value]
    if not all(isinstance(part, str) for part in parts):
        raise SwkeysError(f'{place} has a "{name}" that is not text. Give a string or a list of strings.')
    return "\n\n".join(parts)
