"""Prints results. Users' text stays text: no control character reaches the terminal, no formula a sheet."""

import csv
import json
import re
import sys
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import click

# Controls, line separators, marks that reorder a line, and halves of surrogate pairs.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_FORMULA_STARTS = ("=", "+", "-", "@")


def format_option(*formats: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Adds `--format`, passed as `output_format`. The first is the default; text and json unless given."""
    formats = formats or ("text", "json")
    choice = click.Choice(formats, case_sensitive=False)
    return click.option("--format", "output_format", type=choice, default=formats[0], help="How to print.")


def _escape(match: re.Match[str]) -> str:
    return f"\\u{ord(match[0]):04x}"


def printable(text: str) -> str:
    """Returns it as one line: line breaks and tabs become spaces, and other control characters visible
    escapes.
    """
    if text.isprintable():  # nearly always, and quick to tell
        return text
    return _UNSAFE.sub(lambda match: " " if match[0] in "\t\n\r" else _escape(match), text)


def echo(text: str = "", *, err: bool = False) -> None:
    """Prints one line, made printable."""
    click.echo(printable(text), err=err)


def echo_lines(lines: Iterable[str]) -> None:
    click.echo("\n".join(map(printable, lines)))


def _json_line(line: str) -> bytes:
    """Returns the line as bytes, since JSON is UTF-8 whatever the locale."""
    return f"{line if line.isprintable() else _UNSAFE.sub(_escape, line)}\n".encode()


def print_json(value: Any) -> None:
    lines = json.dumps(value, ensure_ascii=False, indent=2).split("\n")
    click.echo(b"".join(map(_json_line, lines)), nl=False)


def print_jsonl(values: Iterable[Any]) -> None:
    import msgspec  # which `--help` need not wait for

    def encoded(value: Any) -> str:
        try:
            return msgspec.json.format(msgspec.json.encode(value), indent=0).decode()
        except UnicodeEncodeError:  # half of a surrogate pair
            return json.dumps(value, ensure_ascii=False)

    sys.stdout.flush()
    sys.stdout.buffer.writelines(map(_json_line, map(encoded, values)))
    sys.stdout.buffer.flush()


def _cell(value: object, decimals: int) -> str:
    if isinstance(value, float):
        return f"{value:.{decimals}f}"
    return "" if value is None else printable(str(value))


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(1 + (unicodedata.east_asian_width(c) in "WF") for c in text if not unicodedata.combining(c))


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]], *, decimals: int = 3) -> None:
    """Prints aligned columns. Numbers go to the right, and None is blank."""
    values = list(rows)
    numeric = [any(isinstance(row[i], int | float) for row in values) for i in range(len(header))]
    lines = [[_cell(value, decimals) for value in row] for row in (header, *values)]
    widths = [max(map(_width, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        gaps = [" " * (width - _width(cell)) for cell, width in zip(line, widths, strict=True)]
        cells = [gap + c if right else c + gap for c, gap, right in zip(line, gaps, numeric, strict=True)]
        click.echo("  ".join(cells).rstrip())


def _sheet_cell(value: object) -> object:
    if not isinstance(value, str):
        return value
    text = printable(value)
    return f"'{text}" if text.lstrip().startswith(_FORMULA_STARTS) else text


def print_csv(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(map(_sheet_cell, header))
    writer.writerows(map(_sheet_cell, row) for row in rows)
