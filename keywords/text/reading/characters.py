"""One way to write each character and line end, however the text was saved."""

import functools
import html
import re
from collections.abc import Iterator
from unicodedata import category, normalize

_TERMINAL_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_ENTITY = re.compile(r"&#?\w{1,31};")

# NFKC would turn the trade marks into letters of the word before them.
# Joiners stay in Persian and Indic words, which are spelled with them.
_INVISIBLE = re.compile(
    "[\u00ad\u200b-\u200f\u202a-\u202e\u2066-\u2069\u2060\ufeff™℠](?<![\u0600-\u0dff][\u200c\u200d])"
)
# The commonest characters beyond ASCII have one form: accented and Russian letters, kana, Han and Hangul.
_MAY_CHANGE = re.compile("[^À-ÿА-я、。ぁ-ゖァ-ー一-鿿가-힣]+")
_ASCII = bytes(range(128))
_FEW = 2000
# Normalising takes quadratic time on a run of accents, so it is given pieces, which end between words.
_PIECE_LENGTH = 1000
_PIECE = re.compile(rf".{{1,{_PIECE_LENGTH}}}[^\s。]{{0,300}}", re.DOTALL)


def plain_lines(text: str) -> str:
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    if "\x1b" in text:
        text = _TERMINAL_COLOUR.sub("", text)
    return text.removeprefix("\ufeff")


def plain_characters(text: str, utf8: bytes = b"") -> str:
    """Returns the text in plain characters. A caller that has its `utf8` saves encoding it again."""
    if "&" in text and _ENTITY.search(text):
        text, utf8 = _ENTITY.sub(lambda entity: html.unescape(entity[0]), text), b""
    if text.isascii():
        return text
    # Most text has few characters beyond ASCII, and none that combine, so each can be replaced by itself.
    others = (utf8 or text.encode("utf-8", "replace")).translate(None, _ASCII)
    if len(others) < _FEW + len(text) // 4:
        forms = {each: _plain_form(each) for each in {*"".join(_MAY_CHANGE.findall(others.decode()))}}
        if (
            None not in forms.values()
            and len(changed := [each for each in forms if forms[each] != each]) < 50
        ):
            for character in changed:
                text = text.replace(character, forms[character] or "")
            return text
    return "".join(_normalised_parts(text))


@functools.lru_cache(maxsize=10_000)
def _plain_form(character: str) -> str | None:
    """Returns a character's plain form, or None if that depends on its neighbours."""
    form = normalize("NFKC", _INVISIBLE.sub("", character))
    is_jamo = "\u1100" <= form[:1] <= "\u11ff"
    return None if is_jamo or character in "\u200c\u200d" or category((form or " ")[0])[0] == "M" else form


def _normalised_parts(text: str) -> Iterator[str]:
    """Yields the text in normalised parts.

    Only the lines with more than ASCII need work, and bytes are the quickest way to find them.
    """
    marked, done = text.encode("ascii", "replace") + b"\n", 0
    while (at := marked.find(b"?", done)) >= 0:
        start, end = marked.rfind(b"\n", 0, at) + 1, marked.find(b"\n", at)
        yield text[done:start]
        line, done = _INVISIBLE.sub("", text[start:end]), end
        for piece in _PIECE.findall(line) if len(line) > _PIECE_LENGTH else (line,):
            yield normalize("NFKC", piece)
    yield text[done:]
