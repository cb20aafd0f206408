"""Takes out of raw text what is not prose: markup, typesetting leftovers and reference lists."""

import html
import re
from collections.abc import Iterator
from unicodedata import normalize

from swkeys.keywords.languages.english.lexicon import is_english

_BLOCKS = (
    "p|div|br|hr|h[1-6]|li|ul|ol|dl|dt|dd|table|tr|td|th|thead|tbody|section|article|header|main|aside|blockquote|"
    "pre|figure|figcaption|title|html|head|body|form|option|button"
)
_INLINE = "a|b|i|u|em|strong|span|img|code|sup|sub|small|font|meta|link|mark|script|style"
# Only known tags show that a text is HTML: "a <x and y> b" and "List<String>" are not.
_HTML = re.compile(rf"<(?:/?(?:{_BLOCKS}|{_INLINE})(?:\s*/?>|\s+[\w:-]+\s*=)|!--)", re.IGNORECASE)
_UNSEEN = re.compile(
    r"<!--.*?(?:-->|\Z)"
    r"|<(script|style|svg|nav|footer|noscript|template)[\s>][^<]*(?:<(?!/?\1)[^<]*)*</\1\s*>",
    re.IGNORECASE | re.DOTALL,
)
_BLOCK_TAG = re.compile(rf"</?(?:{_BLOCKS})\b[^<>]*>", re.IGNORECASE)
_TAG = re.compile(r"<[a-zA-Z/!?][^<>]*>")
_TERMINAL_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_ENTITY = re.compile(r"&#?\w{1,31};")

# NFKC would turn the trade marks into letters of the word before them.
_INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u2060\ufeff™℠]")
# Normalising takes quadratic time on a run of accents, so it is given pieces, which end between words.
_PIECE_LENGTH = 1000
_PIECE = re.compile(rf".{{1,{_PIECE_LENGTH}}}[^\s。]{{0,300}}", re.DOTALL)
_BROKEN_WORD = re.compile(r"-(?<=[^\W\d]-)[ \t]*\n[ \t]*([^\W\d_]{1,40})")
_LAST_WORD = re.compile(r"[^\W\d_]*$")

_REFERENCES = re.compile(
    r"\n(?![a-z])[ \t#=*\d.]{0,8}+"
    r"(?:References?|REFERENCES?|Bibliograph(?:y|ie)|BIBLIOGRAPHY|(?:Works|Literature) [Cc]ited|Sources"
    r"|Références|Referencias|Referências|Literatur(?:verzeichnis)?|参考文献)[ \t:=*]{0,8}(?=\n)"
)
_NUMBERED_REFERENCE = re.compile(
    r"\n(?![a-zA-Z])[ \t]{0,8}+\[?\d{1,3}[\].] +(?:[A-Z]\. ?[A-Z]|[A-Z][\w'-]{1,30},? [A-Z]{1,2}[.,])[^\n]*"
)
_YEAR = re.compile(r"(?:19|20)\d\d(?!\d)")
_LONGEST_REFERENCE = 700


def clean(text: str) -> str:
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    if "<" in text and _HTML.search(text):
        text = _TAG.sub("", _BLOCK_TAG.sub("\n\n", _UNSEEN.sub("\n\n", text)))
    if "\x1b" in text:
        text = _TERMINAL_COLOUR.sub("", text)
    if "&" in text:
        text = _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
    if not text.isascii():
        text = "".join(_normalised_parts(text))
    return _without_references(_BROKEN_WORD.sub(_mend_word, text)) if "\n" in text else text


def _normalised_parts(text: str) -> Iterator[str]:
    """Only the lines with more than ASCII need work, and bytes are the quickest way to find them."""
    marked, done = text.encode("ascii", "replace") + b"\n", 0
    while (at := marked.find(b"?", done)) >= 0:
        start, end = marked.rfind(b"\n", 0, at) + 1, marked.find(b"\n", at)
        yield text[done:start]
        line, done = _INVISIBLE.sub("", text[start:end]), end
        for piece in _PIECE.findall(line) if len(line) > _PIECE_LENGTH else (line,):
            yield normalize("NFKC", piece)
    yield text[done:]


def _mend_word(match: re.Match[str]) -> str:
    """A hyphen at a line's end stays if it joins two words ("end-of"), and goes if it splits one."""
    tail = match[1]
    last_word = _LAST_WORD.search(match.string, max(match.start() - 30, 0), match.start())
    head = last_word[0] if last_word else ""
    is_compound = tail[0].isupper() or (not is_english(head + tail) and is_english(head) and is_english(tail))
    return "-" * is_compound + tail


def _without_references(text: str) -> str:
    """A reference list runs from its heading for as long as years keep coming."""
    if "19" not in text and "20" not in text:
        return text
    kept, resume = [], 0
    for heading in _REFERENCES.finditer(text):
        if heading.start() < resume:
            continue
        end, years = heading.end(), 0
        while year := _YEAR.search(text, end, end + _LONGEST_REFERENCE):
            end, years = year.end(), years + 1
        if years > 1:
            kept.append(text[resume : heading.start()])
            resume = line_end if (line_end := text.find("\n", end, end + _LONGEST_REFERENCE)) >= 0 else end
            if line_end < 0 and len(text) - end < _LONGEST_REFERENCE:
                resume = len(text)
    prose = _NUMBERED_REFERENCE.sub("\n", "\n".join([*kept, text[resume:]]))
    return prose if prose and not prose.isspace() else text
