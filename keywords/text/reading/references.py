"""A paper's list of references, whose names and journals are not its topic."""

import re
from itertools import islice

from swkeys.keywords.core.types import Document

_REFERENCES = re.compile(
    r"\n(?![a-z])[ \t#=*\d.]{0,8}+"
    r"(?:References?|REFERENCES?|Bibliograph(?:y|ie)|BIBLIOGRAPHY|(?:Works|Literature) [Cc]ited|Sources"
    r"|Références|Referencias|Referências|Literatur(?:verzeichnis)?|参考文献)[ \t:=*]{0,8}(?=\n)"
)
# A citation's year follows a mark or a name. In prose it follows a word, as in "since 2016".
_CITED_YEAR = (
    r"(?:19|20)(?<!\d..)(?<![ \n][a-z]{2} ..)(?<![ \n][a-z]{3} ..)(?<!since ..)(?<!until ..)\d\d(?!\d)"
)
_YEAR = re.compile(_CITED_YEAR)
_LAST_YEAR = re.compile(f".*{_CITED_YEAR}", re.DOTALL)
_NUMBERED_REFERENCE = re.compile(
    r"\n(?![a-zA-Z])[ \t]{0,8}+\[?\d{1,3}[\].] +(?:[A-Z]\. ?[A-Z]|[A-Z][\w'-]{1,30},? [A-Z]{1,2}[.,])"
    rf"(?=(?:[^\n]|\n(?!\W*\d{{1,3}}[\].] )){{0,400}}?(?:{_CITED_YEAR}[a-z]?[).,;:]|et al|pp\.))[^\n]*"
)
_CITATION_MARK = re.compile(r"\.(?<=\b[A-ZА-Я]\.)|, (?=[A-Z\d])|\d[-–:(]\d|\d\)|\n\[\d|https?:|\. (?=\d)")
_PROSE_WORD = re.compile(
    r" (?:is|are|was|were|ha[sd]|have|we|it|she|he|her|his|that|will|can|ist|sind|wurden?|est|sont) "
)
_LONGEST_REFERENCE = 700
_SAMPLE = 1200
_LONG_TEXT = 10_000


def read(text: str) -> Document:
    """Returns the text without each list that reads as citations, from its heading to its last year."""
    # In a long text it comes after the first third.
    resume = len(text) // 3 if len(text) > _LONG_TEXT else 0
    opening, kept, checked = text[:resume], [], resume
    for heading in _REFERENCES.finditer(text, resume):
        if heading.start() < checked:
            continue
        end, years = heading.end(), 0
        while year := (_LAST_YEAR.match if years > 1 else _YEAR.search)(text, end, end + _LONGEST_REFERENCE):
            end, years = year.end(), years + (year.start() > end + 10 or not years)
        checked, cited = end, text[heading.end() : min(end + 10, heading.end() + _SAMPLE)]
        if years > 1 and _reads_as_citations(cited):
            kept.append(text[resume : heading.start()])
            resume = line_end if (line_end := text.find("\n", end, end + _LONGEST_REFERENCE)) >= 0 else end
            if line_end < 0 and len(text) - end < _LONGEST_REFERENCE:
                resume = len(text)
    prose = opening + _NUMBERED_REFERENCE.sub("\n", "\n".join([*kept, text[resume:]]))
    return Document(prose if prose and not prose.isspace() else text)


def _reads_as_citations(text: str) -> bool:
    most_in_prose = len(text) // 120 + 3 * len(_PROSE_WORD.findall(text))
    return any(islice(_CITATION_MARK.finditer(text), most_in_prose, None))
