"""Stack traces, logs and source code pasted into prose. An error's name and message stay."""

import re
from itertools import islice

from swkeys.keywords.core.types import Document
from swkeys.keywords.text.reading.formats import GAP

_NAME = re.compile(r"[@#$.]?[^\W\d][\w.+#-]{1,40}(?:\(\)|(?: [^\W\d][\w-]*){1,2})?")
_SYNTAX = re.compile(r"[=_{}\[\]<>|\\/$#@*^]|\w\(|;\n| -\w| --\w")
_SENTENCE_END = re.compile(r"[^\W\d][.?!](?:\s|\Z)|[。！？]")

_LEVEL = r"(?:TRACE|DEBUG|INFO|NOTICE|WARN(?:ING)?|ERROR|ERR!?|SEVERE|FATAL|CRITICAL)"
_TIME = (
    r"\[?(?:\d{4}[-/]\d\d[-/]\d\d[ T]|[A-Z][a-z]{2} +\d\d? )?\d\d:\d\d:\d\d(?:[.,]\d+)?(?:Z"
    r"| ?[+-]\d\d:?\d\d| UTC)?\]?"
)
_FRAME = (
    r"at (?:async |new )?[\w$<>/`\[\]]*+[.:][^\s(]*+ ?\(.*\)(?: in .*| ~?\[.*\])?"  # Java, .NET
    r"|at (?:\S++ ){0,3}\S+[a-z>]:\d++:\d++\)?"  # JavaScript
    r"|File \"[^\"\n]+\", line \d+.*(?:\n    .*)?(?:\n *[~^]+)?"  # Python
    r"|Traceback \(most recent call last\):|During handling of the above exception.*"
    r"|The above exception was .*"
    r"|\.\.\. \d+ (?:more|common frames omitted)|goroutine \d+ \[.*|#\d+ +(?:0x|/).*"
    r"|(?:from )?[\w.~-]*+/\S+\.\w+:\d+(?::in .*| \+0x\w+)?|[\w./*()-]+\((?:0x[^\n]*|\.\.\.)?\)"
    r"|\S+ - \S+ \[\d\d/\w{3}/\d{4}:.*"  # a web server's access log
)
_FRAMES = re.compile(rf"\n[ \t]*+(?:{_FRAME})[ \t]*(?=\n)")
# What stands before a log line's message: its time, host, level, thread and logger.
_LOG_FIELD = (
    rf"(?:{_LEVEL}\b:?|\[[^\[\]\n]{{1,60}}\]:?|[\w$-]++(?>(?:[.:][\w$-]++)+):?"
    r"|[\w/.-]++\[\d+\]:|\d++|[-:|]++)"
)
_LOG_LINE = re.compile(
    rf"\n[ \t]*+(?:{_TIME}(?: \S++(?= [\w/.-]++(?:\[\d+\])?:))?(?=[^\n]{{0,60}}(?:{_LEVEL}|\]:"
    r"|(?i:\[(?:error|warn|info)|level=)))"
    rf"|(?:npm )?\[?{_LEVEL}\]?:?(?= ))((?:[ \t]++{_LOG_FIELD}(?=\s)){{0,12}})(.*)"
)
_ROUTINE = re.compile(r"\b(?:TRACE|DEBUG|INFO|info|debug)\b")
_SETTING = re.compile(
    r"(?<!\S)(?!msg=|message=|error=)[\w.-]++=(?:\"[^\"\n]*\"|\S*)|(?<!\S)(?:msg|message|error)="
)
_PACKAGE = re.compile(
    r"(?:Caused by: |Exception in thread \"[^\"\n]*\" )?(?<![\w.])(?>(?:[a-zA-Z]\w*+\.)+)(?=[A-Z]\w*"
    r"(?:Error|Exception)\b)"
)
_STATEMENT = (
    r"[ \t]*+(?:[})\]]++[;,]?|\"[\w.-]+\": [^\n]{1,200}|//[^\n]*"
    r"|(?=[^\n]*+(?<=[;{ \t]))(?:(?=[^\n=(_]*+[=(_])[^\n]{1,200}[;{]|[^\n]{1,60}\{))[ \t]*\n"
)
_STATEMENTS = re.compile(rf"\n(?:{_STATEMENT}){{3,}}")


def is_name(code: str) -> bool:
    """Returns whether inline code names a thing, as `Promise.all` and `git rebase` do."""
    return bool(_NAME.fullmatch(code))


def is_prose(block: str) -> bool:
    """Returns whether what is marked as code is sentences after all."""
    sample = block[:2000]
    words = max(len(sample.split()), len(sample.encode("utf-8", "replace")) // 12)
    marks = len([*islice(_SYNTAX.finditer(sample), words // 8 + 1)])  # more would change nothing
    return words > 4 and marks < words / 8 and (marks == 0 or bool(_SENTENCE_END.search(sample)))


def read(text: str) -> Document:
    lines = _LOG_LINE.sub(_message, _FRAMES.sub("\n", f"\n{text}\n"))
    if _names_error(lines):
        lines = "\n".join(
            [_PACKAGE.sub("", line) if _names_error(line) else line for line in lines.split("\n")]
        )
    if "}" in lines or ");" in lines:
        lines = _STATEMENTS.sub(lambda run: run[0] if is_prose(run[0]) else "\n\n", lines)
    return Document(lines[1:-1] if lines.endswith("\n") and lines.startswith("\n") else lines)


def _names_error(text: str) -> bool:
    return "Error" in text or "Exception" in text


def _message(line: re.Match[str]) -> str:
    """Returns the error's message, since only that says what a ticket is about."""
    is_routine = _ROUTINE.search(line[0], 0, line.start(2) - line.start() + 12)
    return "\n" if is_routine else f"\n\n{_SETTING.sub(GAP, line[2])}\n"
