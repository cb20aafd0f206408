"""Takes out the rest of a code block, at the start of a chunk that was cut from a longer page.

Markdown would take that code for prose, and the prose after its closing fence for code.
"""

import re

from swkeys.keywords.core.types import Document

_FENCE = re.compile(r"^[ \t]*+(?:`{3,}+|~{3,}+)([^`\n]*)$", re.M)
_STARTS_AS_CODE = re.compile(
    r"[ \t]*+(?:[\"'][^\"'\n]++[\"'] ?:|//|/\*|#>|\$ |[})\]]|[\w.$\[\]]++ ?(?:[-+:]?=|<-) ?\S"
    r"|[\w.$:]++\(|(?!!?\[|http)(?=\S++$)\S*[_)]"
    r"|[a-z][\w.-]*+:(?: \S++)?$|(?:def|class|import|return|const|let|var) .*[^.]$)"
)
_ENDS_AS_CODE = re.compile(r"(?:[{}(\[]|[}\])\"'][,;]|[=_].*;|%>%)[ \t]*$")
_SENTENCE = re.compile(
    r"(?:(?<!\S)[^\W\d_]++,? ){5}|"
    r"(?<!\w)[^\W\d]++(?:,? [^\W\d]++){3}[.?!](?:\s|\Z)|[。！？]|\A[A-Z].* .* .*:$"
)
_STRING = re.compile(r'(?:^[ \t]*+|[=(,:] ?)"[^"]*+"(?=[,;)\]]|$)')
_COMMENT = re.compile(r"[ \t]*+(?://|/?\*|#)")
_OPENS_AS_PROSE = re.compile(
    r"[\s#]*+[^\W\da-z_][^\n=(_{;]*+(?:\n|\Z)"
    r"|(?:[^\W\d_]++,? ){2}[^\W\d_]++:?\n(?! )|\s*+(?:\{\{|---|\+\+\+|<)"
)
_LEAST_LINES, _LONGEST_CHUNK, _LONGEST_LINE = 3, 20_000, 300
_PROSE = -1


def read(text: str) -> Document:
    return Document(text[end:] if (end := _end_of_code(text)) else text)


def _end_of_code(text: str) -> int:
    """Returns where the code that the text starts in ends, or 0 if it starts in prose."""
    fences = _FENCE.finditer(text, 0, _LONGEST_CHUNK if "```" in text or "~~~" in text else 0)
    first, second = next(fences, None), next(fences, None)
    if not first:
        may_be = len(text) < _LONGEST_CHUNK and text.count("\n") + 1 >= _LEAST_LINES
        return len(text) if may_be and not _OPENS_AS_PROSE.match(text) and _code_share(text) > 0.5 else 0
    before, after = text[: first.start()], text[first.end() : second.start() if second else _LONGEST_CHUNK]
    # Only an opening fence names a language, or is announced by a colon.
    if first[1].strip() or before.rstrip().endswith(":") or (share := _code_share(before)) == _PROSE:
        return 0
    if (second and second[1].strip()) or not after.strip():
        return first.end() if first[0].strip()[0] == "`" or share else 0
    return first.end() if share > max(0, _code_share(after)) and not _OPENS_AS_PROSE.match(before) else 0


def _code_share(text: str) -> float:
    """Returns the share of lines that look like code, or `_PROSE` if a sentence is outside its comments."""
    lines = [line[:_LONGEST_LINE] for line in text.split("\n") if line.strip()]
    others = [line for line in lines if not _STARTS_AS_CODE.match(line)]
    if any(_SENTENCE.search(_STRING.sub("", line)) for line in others if not _COMMENT.match(line)):
        return _PROSE
    return 1 - sum(not _ENDS_AS_CODE.search(line) for line in others) / len(lines) if lines else 0
