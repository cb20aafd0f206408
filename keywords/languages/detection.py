"""Which language a document is in."""

import re

import pycld2

from swkeys.keywords.languages.english.lexicon import is_english
from swkeys.keywords.options import LANGUAGES
from swkeys.keywords.types import UnsupportedLanguageError

_WINDOWS, _WIDTH = 7, 200
_REFUSED_BY_CLD2 = re.compile(
    "[\x00-\x08\x0b\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufdd0-\ufdef\ufffe\uffff\U00010000-\U0010ffff]"
)
_KANA = re.compile("[ぁ-ヺ]")
_HAN = re.compile("[一-鿿]")
_LATIN_WORD = re.compile("[A-Za-zÀ-ɏ]+")
_OTHER_LETTER = re.compile(r"[^\W\d_A-Za-zÀ-ɏ]")


def detect_language(text: str) -> str:
    # Most text is plainly English, which its commonest words show in a tenth of the library's time.
    centre, reach = len(text) // 2, 400 if len(text) < 3000 else 1000
    middle = text[max(centre - reach, 0) : centre + reach]
    enough = max(2, len(middle) / 130)
    if (seen := middle.count(" the ")) > enough or seen + middle.count(" of ") + middle.count(
        " and "
    ) > enough:
        return "en"
    sample = _sample(text)
    if _KANA.search(sample) and len(_KANA.findall(sample)) > len(_LATIN_WORD.findall(sample)) / 2:
        return "ja"
    _, code = _ask_library(sample)
    if code in LANGUAGES:
        return code
    latin = _LATIN_WORD.findall(sample)
    if len(_OTHER_LETTER.findall(sample)) <= sum(map(len, latin)):
        sample = _OTHER_LETTER.sub(" ", sample)  # symbols in formulae, or a name in its own script
        _, code = _ask_library(sample)
        # Names and jargon can look like any language, so the words themselves have the last say.
        lower_case = [word for word in latin if word.islower() and len(word) > 3]
        if code in LANGUAGES:
            return code
        if code == "un" or len(lower_case) < 3 or sum(map(is_english, lower_case)) > 0.7 * len(lower_case):
            return "en"
    name, code = _ask_library(sample, best_effort=True)
    described = name.title() if code != "un" else "an unknown language"
    raise UnsupportedLanguageError(
        f"The text is in {described}, which swkeys can't split into terms. "
        f"If it is really in one of {', '.join(LANGUAGES[1:])}, set the language."
    )


def query_languages(query: str) -> list[str]:
    """A few words can't be told apart safely, so a query is read in each language that it may be in."""
    if _KANA.search(query) or _HAN.search(query):
        return ["ja"]
    _, code = _ask_library(query, best_effort=True)
    return ["en", code] if code in LANGUAGES and code != "en" else ["en"]


def _sample(text: str) -> str:
    if len(text) <= _WINDOWS * _WIDTH:
        return text
    starts = [len(text) * (2 * window + 1) // (2 * _WINDOWS) - _WIDTH // 2 for window in range(_WINDOWS)]
    return " ".join([text[start : start + _WIDTH] for start in starts])


def _ask_library(sample: str, best_effort: bool = False) -> tuple[str, str]:
    _, _, ((name, code, _, _), *_) = pycld2.detect(
        _REFUSED_BY_CLD2.sub(" ", sample), isPlainText=True, bestEffort=best_effort
    )
    return name, code
