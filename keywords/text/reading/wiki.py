"""The markup of Jira, Confluence and forums."""

import re

from swkeys.keywords.core.types import Document
from swkeys.keywords.text.reading.code import is_prose
from swkeys.keywords.text.reading.formats import GAP

_CODE_FENCE = re.compile(r"\{(?:code|noformat)(?::[^{}\n]*)?\}|\[/?code(?:=\w+)?\]", re.I)
_BLOCK_MARK = re.compile(
    r"\{(?i:quote|panel)(?::[^{}\n]*)?\}|\[/?(?i:quote|list|\*)(?:=[^\[\]\n]*)?\]"
    r"|h(?<!.h)[1-6]\. |H(?<!.H)[1-6]\. "
)
_STYLE = re.compile(r"\{color(?::[^{}\n]*)?\}|\[/?(?:[biu]|url|color|size)(?:=[^\[\]\n]*)?\]|\{\{|\}\}", re.I)
_LINK = re.compile(r"\[([^\[\]|\n]+)\|[^\[\]\n]+\]")
_PERSON_OR_PICTURE = re.compile(r"\[~[^\[\]\n]+\]|![\w -]{1,80}\.(?:png|jpe?g|gif)(?:\|[^!\n]{0,80})?!", re.I)
_HEADING = re.compile(r"h(?<!.h)[1-6]\. .*")


def read(text: str) -> Document:
    parts = _CODE_FENCE.split(text)
    kept = (part for at, part in enumerate(parts) if at % 2 == 0 or at == len(parts) - 1 or is_prose(part))
    text = _BLOCK_MARK.sub("\n\n", _HEADING.sub("\\g<0>\n", "\n\n".join(kept)))
    return Document(_PERSON_OR_PICTURE.sub(GAP, _LINK.sub(r"\1", _STYLE.sub("", text))))
