"""The formats that a text may be in, and the quick signs of each.

A format is a module here with a function `read(text) -> Document`. It takes out what belongs to its format,
and gives the title if it finds one. A sign is only a hint, so it must leave any other text as it is. Formats
combine, as in a mail in HTML that holds a stack trace. A module and its parser load at the first sign.
"""

import functools
import re
from collections.abc import Callable
from pkgutil import resolve_name

from swkeys.keywords.types import MAX_CHARACTERS, Document

GAP = " | "
"""Stands where words were taken out of a sentence, so that those on either side don't form a phrase."""

_OPENING = 3000


Sign = tuple[str, str, re.Pattern[str], int]


def _sign(module: str, mark: str, pattern: str, reach: int = 2 * MAX_CHARACTERS) -> Sign:
    """A text shows the sign if it holds the character `mark`, and `pattern` within `reach` of its start.

    Most text lacks the mark, which costs next to nothing to see. A pattern is searched quickly only if it
    starts with a fixed character or at the text's start.
    """
    return module, mark, re.compile(pattern), reach


_HTML = _sign("html", "<", r"<(?:/[a-zA-Z]|[bBhH][rR]\b|[pP]>|li>|!|(?:img|div|p) )")
_FORMULAS = _sign("formulas", "$", r"\$(?![\d,.]++ [a-z]{2})[^$]{1,2000}\$(?!\d)")
_SOCIAL = (
    _sign("social", "#", r"#(?<!\w#)[^\W\d]", _OPENING),
    _sign("social", "@", r"@(?<![^\s(.]@)\w", _OPENING),
)

MARKUP = (
    _sign("mime", ":", r"\n(?:Content-[Tt]ype|M[Ii][Mm][Ee]-Version|Received|Message-I[Dd]):", _OPENING),
    _sign("front_matter", "\n", r"\n(?:---|\+\+\+)[ \t]*(?:\n|\Z)", _OPENING),
    _sign("subtitles", ">", r">(?<=-->) *\d+:\d", _OPENING),
    _sign("wiki", "{", r"\{(?:code|noformat|quote|panel|color)[:}]"),
    _sign("wiki", "[", r"\[(?:/(?i:code|quote|url|b)\]|~\w|[^\[\]|\n]{1,80}\|http)", _OPENING),
    _sign("markdown", "`", r"`[^`']{1,200}`|```"),
    _sign("markdown", "]", r"\](?:\([^\s()]*[/.#]|: +<?(?:http|[./]))"),
    _sign("markdown", "#", r"#(?<![^\n]#)#{0,5} +[^\sa-z]"),
    _sign("markdown", "*", r"\*\*\w[^*\n]{1,200}\*\*", _OPENING),
    _sign("markdown", "~", r"~(?<![^\n]~)~~\w"),
    _sign("escaped_html", "&", r"&lt;/(?:p|div|li|a|b|strong)&gt;", _OPENING),
    _HTML,
)
LAYOUTS = (
    _sign("mail", ",", r"\A\s*(?:H(?:i|ello|ey|allo|ola)|Dear|Good|Bonjour|Sehr|Subject:)\W"),
    _sign(
        "mail",
        "\n",
        r"\n(?=[A-Z>-]|thank|regards|cheers)(?:>|-- ?\n|-+ ?(?:Orig|Forw)|Sent\b|Get Outlook"
        r"|On .{9,200}wrote:"
        r"|(?:To|Date|Subject|From|Betreff|Objet|Asunto) ?:|This (?:e-?mail|message)|CONFIDENTIAL|DISCLAIMER"
        r"|(?i:(?:\w+ ){0,2}(?:regards|thank|cheers|sincerely|wishes|grüßen?|cordial|saludo|atenciosa|groet)"
        r"|best,|yours |thx|rgds|disclaimer|(?:phone|tel|mobile|cell|[mtp])[.:] ?[+(\d]))",
        _OPENING,
    ),
    _sign("code", ":", r":(?:\d\d:\d\d|(?<=[a-z]:)\d+[:)]|(?<=last\):)|(?<=Error:)|(?<=Exception:))"),
    _sign("code", "\n", r"\n(?<=[;{}]\n)[ \t]*+(?:\}|[^\n]{1,200}[;{]\n)|\n\[?(?:ERROR|WARN|INFO)", _OPENING),
    _sign("transcript", ":", r":(?:(?<=\d:)\d\d\]?\s|[^\n]{1,2000}\n+[A-Z][\w .'-]{0,30}: )", _OPENING),
    _sign("transcript", "[", r"\[(?i:music|applause|laugh|inaudible|crosstalk)", _OPENING),
    _sign("transcript", " ", r"u(?<!\wu)[hm][ ,]", 300),
    _FORMULAS,
    *_SOCIAL,
    _sign("hyphenation", "-", r"-(?<=[^\W\d]-)(?:\s++[^\W\dA-Z]| *\n)"),
    _sign(
        "references",
        "\n",
        r"\n(?![a-z])(?:[ \t]*+\[?\d{1,3}[\].] |[ \t#=*\d.]{0,8}+(?:R[eEé][fF]|B[iI][bB]|Works|Lit"
        r"|Sources|参考))",
    ),
)
TITLE_FORMATS = (
    _sign("subject", ":", r"\A\W*(?i:re|fwd?|aw|wg|sv|tr) ?:|\A\["),
    _HTML,
    _FORMULAS,
    *_SOCIAL,
)


def read_formats(text: str, signs: tuple[Sign, ...], titles: list[str]) -> str:
    """Reads the text in each format that it shows a sign of, and adds the titles found to `titles`."""
    done = None
    for name, mark, pattern, reach in signs:
        if mark in text and name != done and pattern.search(text, 0, reach):
            (text, title), done = _reader(name)(text), name
            if title:
                titles.append(title)
    return text


@functools.cache
def _reader(name: str) -> Callable[[str], Document]:
    reader: Callable[[str], Document] = resolve_name(f"{__package__}.{name}:read")
    return reader
