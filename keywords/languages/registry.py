"""Every language that can be read. A language's module and data load when it first appears."""

import functools
from pkgutil import resolve_name
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from swkeys.keywords.languages.language import Language

_WITH_STOP_LIST = (
    "af ar bg bn br ca cs da el eo et eu fa fi ga gl gu ha he hi hr hu hy id is ku la lt lv mk mr ms no "
    "pl ro sk sl so st sv sw ta tl tr uk ur vi yo zu"
)
_CLASSES = {
    "en": "english.language:English",
    "ja": "japanese:Japanese",
    "zh": "chinese:Chinese",
    "ko": "korean:Korean",
    "fr": "french:French",
    "de": "german:German",
    "es": "spanish:Spanish",
    "pt": "portuguese:Portuguese",
    "it": "italian:Italian",
    "nl": "dutch:Dutch",
    "ru": "russian:Russian",
    **dict.fromkeys(_WITH_STOP_LIST.split(), "listed:Listed"),
}
CODES = tuple(_CLASSES)


@functools.cache
def language_of(code: str) -> "Language":
    language: Language = resolve_name(f"{__package__}.{_CLASSES[code]}")(code)
    return language
