"""The first stage: a document as it was saved, to its title and prose."""

from swkeys.keywords.core.types import Document
from swkeys.keywords.text.reading.bot_checks import is_bot_check
from swkeys.keywords.text.reading.characters import plain_characters, plain_lines
from swkeys.keywords.text.reading.formats import IN_TEXT, IN_TITLES
from swkeys.keywords.text.reading.secrets import without_secrets


def read(document: Document) -> Document:
    """Returns the title and prose of a document in any format. Paragraphs are parted by a blank line.

    A title found in the text, such as a mail's subject, stands in where none was given.
    """
    return Document(*read_parts(*document))


def read_parts(text: str, title: str) -> tuple[str, str]:
    """Returns the prose and the title, as `read` does."""
    found: list[str] = []
    title = title and _read_title(title)
    plain, marked = IN_TEXT.without_markup(plain_lines(text), found)
    # One part may repeat what another announces as a password. A mask with no spaces keeps a URL whole.
    title, *found, plain = without_secrets([title, *found, plain], "|")
    prose, _ = IN_TEXT.read(plain, found, marked)
    for other in found:
        prose, title = with_found_title(prose, title, _read_title(other))
    return ("", "") if is_bot_check(text, title, prose) else (prose, title)


def with_found_title(text: str, title: str, found: str) -> tuple[str, str]:
    """Returns the text and title. A found title fills a missing one, or else opens the text if it is new."""
    if not title:
        return text, found
    return (text if found.casefold() in title.casefold() else f"{found}\n\n{text}"), title


def clean(phrase: str) -> str:
    """Returns a query or a list's entry in the characters that `read` gives. It has no format."""
    return plain_characters(plain_lines(phrase))


def _read_title(title: str) -> str:
    found: list[str] = []
    plain, marked = IN_TITLES.without_markup(plain_lines(title), found)
    text, _ = IN_TITLES.read(plain, found, marked)
    return ("\n\n".join([*map(clean, found), text]) if found else text).strip()
