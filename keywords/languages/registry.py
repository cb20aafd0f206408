"""Every language that can be read. A language's module and data load when it first appears."""

import functools
from pkgutil import resolve_name
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from swkeys.keywords.languages.language import Language

_CLASSES = {
    "en": "english.language:English",
    "ja": "japanese:Japanese",
    "fr": "french:French",
    "de": "german:German",
    "es": "spanish:Spanish",
    "pt": "portuguese:Portuguese",
}
CODES = tuple(_CLASSES)


@functools.cache
def language_of(code: str) -> "Language":
    language: Language = resolve_name(f"{__package__}.{_CLASSES[code]}")(code)
    return language
