"""German."""

import re

from swkeys.keywords.analysis.records import CAPITAL, INSEPARABLE, LOWER, MODIFIER, NAME, NOUN, OTHER, Batch
from swkeys.keywords.compiled import Array
from swkeys.keywords.languages.spaced import dictionary_lemma
from swkeys.keywords.languages.spelling import spell_terms
from swkeys.keywords.languages.tagged import Germanic

_ADJECTIVE_ENDING = re.compile(r"e[nrsm]?$")


class German(Germanic):
    name_particles = "von"
    stop_words = "vgl bzw ca usw ggf etc"
    nouns = "mensch menschen recht ordnung mittel weg"
    vague = (
        "montag dienstag mittwoch donnerstag freitag samstag sonntag januar februar märz april mai juni juli "
        "august september oktober november dezember jahr jahre jahren tag tage monat woche uhr prozent zeit "
        "fall teil ende beispiel rahmen art form abb abbildung frage möglichkeit beitrag"
    )
    inflections = ("e", "n", "r", "s")
    endings = ((r"(?<=\w{3})(?:e[nrsm]?|ern|s)\n", "\n"), ("ä", "a"), ("ö", "o"), ("ü", "u"), ("ß", "ss"))

    def form_phrases(self, batch: Batch) -> None:
        tokens = batch.tokens
        # A noun without its capital is a slip of the tagger, unless the writer uses none.
        if (tokens["shape"] == CAPITAL).any():
            is_known = (batch.words["usage"] > 0)[tokens["word"]]
            tokens["role"][(tokens["role"] == NOUN) & (tokens["shape"] == LOWER) & is_known] = OTHER
        super().form_phrases(batch)

    def spell(self, batch: Batch, terms: Array) -> list[str]:
        spelled, tokens = super().spell(batch, terms), batch.tokens
        last = tokens[terms["example"] + terms["length"] - 1]
        is_name = (last["bound"] == INSEPARABLE) | (last["role"] == NAME)
        named = (is_name & (tokens["role"][terms["example"]] == MODIFIER)).nonzero()[0]
        for place, text in zip(named.tolist(), spell_terms(batch, terms[named]), strict=True):
            *adjectives, noun = text.split(" ")
            spelled[place] = " ".join([*map(_weak_adjective, adjectives), noun])
        return spelled

    def dictionary_form(self, phrase: str) -> str:
        *modifiers, noun = phrase.split(" ")
        return " ".join([*map(_weak_adjective, modifiers), self.singular(noun)])


def _weak_adjective(word: str) -> str:
    """The form after an article, "erneuerbare", which suits every gender. A first name stays as it is."""
    is_inflected = _ADJECTIVE_ENDING.search(word) and dictionary_lemma(word, "de") != word
    is_adjective = dictionary_lemma(word, "de") or word[:-1].endswith(("ische", "liche", "ige", "ale", "te"))
    return _ADJECTIVE_ENDING.sub("e", word) if is_inflected and is_adjective else word
