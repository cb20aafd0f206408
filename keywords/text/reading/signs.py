"""Finds which formats a text shows a sign of, at next to no cost for plain text."""

import functools
import re
from collections.abc import Callable, Sequence
from pkgutil import resolve_name

import numpy as np

from swkeys.keywords.core.types import MAX_CHARACTERS, Document
from swkeys.keywords.kernels.arrays import Array
from swkeys.keywords.kernels.compiled import kernel
from swkeys.keywords.text.reading.characters import plain_characters

Mark = tuple[str, ...]
"""Up to three characters in a row, each given as those that it may be. A text starts after `START`."""

START = "\0"
BEYOND_ASCII = "".join(map(chr, range(128, 256)))
_MARK_LENGTH = 3
_LONGEST_MESSAGE = 3000  # in a longer text, one name at the end is no tag
_LETTER = re.compile(r"[^\W\d_]")
_SENTENCE = re.compile(r"(?: [^\W\dA-Z_]++,?){5}|[\u3040-\u9fff]{10}")


class Sign:
    """A text shows it if it holds one of the `marks`, and then `pattern` within `reach` of its start.

    One compiled pass finds every sign's marks. A pattern is searched quickly only if it starts with a fixed
    character, or at the text's start.
    """

    def __init__(self, module: str, pattern: str, *marks: Mark, reach: int = 2 * MAX_CHARACTERS) -> None:
        self.module, self.marks, self._search, self._reach = module, marks, re.compile(pattern).search, reach

    def shows_in(self, text: str) -> object:
        return self._search(text, 0, self._reach)


class EndSign(Sign):
    """A short text shows it if it may end with a name, and has `pattern` in its last `reach` characters."""

    def shows_in(self, text: str) -> object:
        if len(text) > _LONGEST_MESSAGE:
            return False
        return may_end_with_name(end := text.rstrip()[-self._reach :]) and self._search(end)


def may_end_with_name(text: str) -> bool:
    """Returns False if the last word is in small letters, unless thanks come just before it."""
    end = text[-30:]
    last = (end.rsplit(None, 1) or [""])[-1].rstrip(".?!,;:")
    return not (last.isalpha() and last.islower()) or "hanks" in end


class Formats:
    """Reads a text in each format that it shows a sign of, in the order of the signs.

    Taking `markup` out may uncover other signs. The `layouts` only drop words, or mend them.
    """

    def __init__(self, markup: Sequence[Sign], layouts: Sequence[Sign]) -> None:
        self._markup = (1 << sum(len(sign.marks) for sign in markup)) - 1
        # Bit m of row r, column c says that mark m may have character c at place r.
        self._table = np.zeros((_MARK_LENGTH, 256), np.int64)
        # By a mark's bit: its sign, and the bits of all later signs' marks.
        self._signs: dict[int, tuple[Sign, int]] = {}
        for sign in (*markup, *layouts):
            later = -1 << len(self._signs) + len(sign.marks)
            for mark in sign.marks:
                bit = 1 << len(self._signs)
                self._signs[bit] = sign, later
                for row, characters in zip(self._table, (*mark, "", ""), strict=False):
                    row[[*characters.encode("latin-1")] or slice(None)] |= bit

    def without_markup(self, text: str, titles: list[str]) -> tuple[str, int]:
        """Returns plain text with all of its words, and the marks that are left for `read`."""
        prose, utf8 = text, text.encode("utf-8", "replace")
        if (marked := _marks_in(utf8, self._table)) & self._markup:
            prose, marked = self.read(text, titles, marked, self._markup)
        return plain_characters(prose, utf8 if prose is text else b""), marked

    def read(self, text: str, titles: list[str], marked: int, wanted: int = -1) -> tuple[str, int]:
        """Returns the prose and the marks that are left, and adds the titles that it finds to `titles`."""
        tried = None
        while marked & wanted:
            sign, later = self._signs[bit := marked & -marked]
            if sign.module != tried and sign.shows_in(text):
                tried = sign.module
                prose, title = _reader(tried)(text)
                # No layout may take all of a text's sentences.
                if title or bit & self._markup or _LETTER.search(prose) or not _SENTENCE.search(text):
                    titles += [title] if title else []
                    marked = self._marks(prose) if bit & self._markup and prose is not text else marked
                    text = prose
            marked &= later
        return text, marked

    def _marks(self, text: str) -> int:
        return _marks_in(text.encode("utf-8", "replace"), self._table)


@kernel
def _marks_in(text: bytes, table: Array) -> int:
    first, second, third = table[0], table[1], table[2]
    begun, nearly, found = first[ord(START)], 0, 0
    for byte in text:
        found |= nearly & third[byte]
        begun, nearly = first[byte], begun & second[byte]
    return int(found | nearly)


@functools.cache
def _reader(module: str) -> Callable[[str], Document]:
    reader: Callable[[str], Document] = resolve_name(f"{__package__}.{module}:read")
    return reader
