"""German, whose nouns show by their capitals."""

import numpy as np

from swkeys.keywords.analysis.records import LOWER, MODIFIER, NOUN, OTHER
from swkeys.keywords.compiled import Array
from swkeys.keywords.languages.european import ADJECTIVE, STOP_WORD, European, Grammar

_ADJECTIVE_ENDINGS = ("e", "en", "er", "es", "em")


class German(European):
    stemmer = "german"
    grammar = Grammar(
        articles="der die das den dem des ein eine einen einem einer eines im am zum zur vom beim",
        links="",
        verb_cues="",
        stop_words="sowie beim bereits seit mehr immer wurde wurden worden jedoch dabei zwei drei viele "
        "neue neuen",
        nouns="",
        vague="montag dienstag mittwoch donnerstag freitag samstag sonntag januar februar märz april "
        "mai juni juli august september oktober november dezember jahr jahre jahren tag tage "
        "monat woche uhr prozent zeit fall teil ende",
        never_nouns="",
        plurals="",
    )

    def kinds_by_ending(self, word: str) -> int:
        return ADJECTIVE * word.endswith(_ADJECTIVE_ENDINGS)

    def content_roles(self, tokens: Array, kinds: Array, kinds_before: Array) -> Array:
        """A word before a noun is its adjective, unless it is a verb after another noun."""
        is_lower = tokens["shape"] == LOWER
        after_noun = np.roll(~is_lower & (kinds & STOP_WORD == 0), 1) & (tokens["opens"] == 0)
        return np.where(is_lower, np.where((kinds & ADJECTIVE > 0) & ~after_noun, MODIFIER, OTHER), NOUN)

    def dictionary_form(self, phrase: str) -> str:
        *modifiers, noun = phrase.split(" ")
        return " ".join([*map(self._adjective, modifiers), self.lemma(noun.capitalize())])

    def _adjective(self, word: str) -> str:
        """The form after an article, "erneuerbare"; a first name stays as it is."""
        ending = next((ending for ending in _ADJECTIVE_ENDINGS[1:] if word.endswith(ending)), "")
        is_inflected = ending and self.is_known(word) and self.lemma(word) != word
        return word.removesuffix(ending) + "e" if is_inflected else word
