"""What French, Spanish and Portuguese share: a phrase starts with its head, and plurals end in s or x."""

import functools

import numpy as np

from swkeys.keywords.analysis.records import LOWER, NAME, NOUN, OTHER
from swkeys.keywords.compiled import Array
from swkeys.keywords.languages.european import NEVER_NOUN, VERB_CUE, European, has_capital


class Romance(European):
    @functools.cached_property
    def _never_nouns(self) -> tuple[str, ...]:
        return tuple(self.grammar.never_nouns.split())

    def kinds_by_ending(self, word: str) -> int:
        return NEVER_NOUN * word.endswith(self._never_nouns)

    def content_roles(self, tokens: Array, kinds: Array, kinds_before: Array) -> Array:
        is_verb = (tokens["shape"] == LOWER) & ((kinds & NEVER_NOUN > 0) | (kinds_before & VERB_CUE > 0))
        return np.where(is_verb, OTHER, np.where(has_capital(tokens), NAME, NOUN))

    def dictionary_form(self, phrase: str) -> str:
        words, links = phrase.split(" "), self.grammar.links.split()
        head = next((at for at, word in enumerate(words) if word in links or word[:2] in links), len(words))
        return " ".join([*map(self._singular, words[:head]), *words[head:]])

    def _singular(self, word: str) -> str:
        if word[-1] not in "sx" or not self.is_known(word) or (lemma := self.lemma(word)) == word:
            return word
        singulars = [
            word.removesuffix(plural) + ending
            for plural, ending in (rule.split(">") for rule in self.grammar.plurals.split())
            if word.endswith(plural)
        ]
        if lemma in singulars:
            return lemma
        # A feminine adjective keeps its gender: "présidentielles", not "présidentiel".
        return next(
            (form for form in singulars if self.is_known(form) and self.lemma(form)[:4] == lemma[:4]), word
        )
