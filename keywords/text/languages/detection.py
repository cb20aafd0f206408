"""Which languages a document is in.

Scripts and common words tell the larger languages, even from a few words. CLD3 is asked about the rest.
"""

import functools
import re
import threading
import unicodedata
from collections import defaultdict
from itertools import compress
from typing import Any, NamedTuple

from swkeys.keywords.core.registry import CODES
from swkeys.keywords.core.types import UnsupportedLanguageError
from swkeys.keywords.text.analysis.records import to_code_points
from swkeys.keywords.text.languages.english.recognising import is_plainly_english
from swkeys.keywords.text.languages.evidence import COUNTED, SCORED, survey, table

_DOUBT = 24  # a lead of less than one common word settles nothing
_LEAST_KNOWN_SHARE, _FEWEST_WORDS = 0.7, 8
_SAMPLE = 400
_CLD3_CODES = {"iw": "he", "fil": "tl", "bs": "hr", "xh": "zu"}
_KANA, _HAN_RUN = re.compile("[ぁ-ヺ]"), re.compile("[一-鿿]+")
_NOT_LATIN = re.compile(r"[^\W\d_\0-\u036f\u1e00-\u1eff]")
# No word speaks for these, so they are as likely as any where no word speaks clearly for another.
_LATIN_WITHOUT_LIST = frozenset(CODES) - {*SCORED, "gu", "hy", "mr"}
_COUNTED = frozenset(COUNTED)
_MOST_QUERY_LANGUAGES = 3
_LEAST_FIELD_LEAD = 0.2

_per_thread = threading.local()


class Detected(NamedTuple):
    code: str
    """The main language."""
    plausible: frozenset[str] = frozenset()
    """If the text is too short to tell, every language that it may be in."""
    spans: dict[str, list[slice]] | None = None
    """If it is in several languages, where each of those that can be read is."""


_ENGLISH = Detected("en")


def detect(text: str) -> Detected:
    """Raises `UnsupportedLanguageError` if no part of the text is in a language that can be read."""
    if is_plainly_english(text.encode("utf-8", "replace")):
        return _ENGLISH
    scores, number, second, runs, words, known, other_script = survey(to_code_points(text), *table())
    main = code = SCORED[number]
    best, english = scores.item(number), scores.item(0)
    is_latin = 2 * other_script <= words
    if runs is not None and (several := _of_several(text, runs.tolist())):
        return several
    if main == "" and english >= 0.4 * best:  # a listing with a long name in Thai
        return _ENGLISH
    if main == "" or (known < _LEAST_KNOWN_SHARE * words and (words >= _FEWEST_WORDS or not is_latin)):
        code = _second_opinion(text, main, known / max(words, 1), is_latin)
    if main == "zh":
        return _of_han(text)
    if code != main or second < best - _DOUBT:
        return Detected(code)
    plausible = frozenset(compress(SCORED, (scores >= best - _DOUBT).tolist()))
    if is_latin and main in COUNTED:
        # Names and loan words are in many lists, so it takes more to rule English out.
        is_english = english >= best - _DOUBT and (text.isascii() or english >= best - _DOUBT / 2)
        unlisted = _LATIN_WITHOUT_LIST if best <= _DOUBT else frozenset[str]()
        return Detected("en" if is_english else code, plausible & _COUNTED | unlisted)
    return Detected(code, plausible - {"en", ""})


def language_of_values(values: list[str], usual: str) -> str:
    """Returns the language of a field, whose values may each be too short to tell.

    It takes clear signs to leave `usual`.
    """
    text = "\n\n".join(values)
    try:
        code = detect(text).code
    except UnsupportedLanguageError:
        return ""
    if code in COUNTED and usual in COUNTED:
        totals = survey(to_code_points(text), *table())[0]
        own, lead = totals[SCORED.index(code)], totals[SCORED.index(code)] - totals[SCORED.index(usual)]
        return code if lead >= max(2 * _DOUBT, _LEAST_FIELD_LEAD * own) else usual
    return code


def query_languages(query: str, usual: str = "") -> list[str]:
    """Returns every language that a query may be in, since a few words can't be told apart safely."""
    if _KANA.search(query):
        return ["ja"]
    if _HAN_RUN.search(query):
        code, plausible, _ = _of_han(query)
        return [usual] if usual in plausible else sorted(plausible) or [code]
    totals: list[float] = survey(to_code_points(query), *table())[0].tolist()
    ranked = sorted(zip(totals, SCORED, strict=True), key=lambda pair: -pair[0])[:_MOST_QUERY_LANGUAGES]
    # Where the collection's language is known, only clear signs of another are worth its loading.
    least = totals[0] + _DOUBT * bool(usual)
    likely = [code for total, code in ranked if code and total > least and total >= ranked[0][0] - _DOUBT / 4]
    if not likely and _NOT_LATIN.search(query) and (code := _ask_library(query)[0]) in CODES:
        likely = [code]
    return list(dict.fromkeys([usual or "en", *likely, "en"]))


def _of_several(text: str, runs: list[list[int]]) -> Detected | None:
    """Returns the languages of a mixed text, or None if too little of it can be read."""
    spans: dict[str, list[slice]] = defaultdict(list)
    for (start, number), (end, _) in zip(runs, [*runs[1:], [len(text), 0]], strict=True):
        spans[SCORED[number]].append(slice(start, end))
    spans.pop("", None)
    sizes = {code: sum(span.stop - span.start for span in own) for code, own in spans.items()}
    is_readable = sum(sizes.values()) >= len(text) / 4
    return Detected(max(sizes, key=sizes.__getitem__), spans=spans) if is_readable else None


def _of_han(text: str) -> Detected:
    """Returns the language of Han text.

    With no kana, the forms of its characters may still show that a short text is Japanese.
    """
    characters = "".join(_HAN_RUN.findall(text, 0, _SAMPLE))
    if len(characters) > 40 or not _is_in_set(characters, "shift_jis"):
        return Detected("zh")
    if _is_in_set(characters, "gb2312") or _is_in_set(characters, "big5"):
        return Detected("zh", frozenset(("zh", "ja")))
    return Detected("ja")


def _is_in_set(characters: str, character_set: str) -> bool:
    return b"?" not in characters.encode(character_set, "replace")


def _second_opinion(text: str, guess: str, known_share: float, is_latin: bool) -> str:
    """Returns the language where few words are in any list: it is a smaller language, or jargon and names,
    which CLD3 takes for one.
    """
    if is_latin and guess == "en" and known_share > 0.4:
        return guess
    code, is_sure = _ask_library(text) if guess else ("", False)
    if is_latin and guess:
        return code if is_sure and code in CODES and _has_stop_words(text, code) else guess
    if code in CODES and (is_sure or not known_share):
        return code
    if guess and known_share > 0.2 and not is_sure:
        return guess
    letter = _NOT_LATIN.search(text)
    script = unicodedata.name(letter[0] if letter else "a", "unknown").split()[0].title()
    raise UnsupportedLanguageError(
        f"The text is in a language of the {script} script that swkeys can't split into terms. "
        "If it is really in one that `--language` lists, set that."
    )


def _has_stop_words(text: str, code: str) -> bool:
    words = text[: 4 * _SAMPLE].split()
    return sum(len(word) > 1 and word in _stop_words(code) for word in words) >= max(2, 0.08 * len(words))


@functools.cache
def _stop_words(code: str) -> set[str]:
    from swkeys.keywords.text.languages.word_lists import library_stop_words

    return library_stop_words(code)


def _ask_library(text: str) -> tuple[str, bool]:
    if not hasattr(_per_thread, "identifier"):
        import gcld3

        _per_thread.identifier = gcld3.NNetLanguageIdentifier(0, 3 * _SAMPLE)
    start = max(len(text) - _SAMPLE, 0) // 2
    found: Any = _per_thread.identifier.FindLanguage(text[start : start + _SAMPLE].encode("utf-8", "replace"))
    return _CLD3_CODES.get(found.language, found.language), found.is_reliable
