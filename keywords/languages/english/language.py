"""English as a `Language`."""

import functools
from collections.abc import Sequence

import numpy as np

from swkeys.keywords.analysis.characters import are_among, hashes_of
from swkeys.keywords.analysis.keys import key_by_singular, key_by_stem
from swkeys.keywords.analysis.records import Batch
from swkeys.keywords.analysis.roles import allow_content_words
from swkeys.keywords.analysis.tokens import tokenise
from swkeys.keywords.compiled import Array
from swkeys.keywords.languages.english.lexicon import describe_words, english_lexicon, smart_stop_words
from swkeys.keywords.languages.english.tagger import assign_roles, tagger_weights
from swkeys.keywords.languages.language import Language, TermWords
from swkeys.keywords.languages.spelling import spell_terms


class English(Language):
    ranker = "en"
    least_linked_uses = 2

    def analyse(self, texts: Sequence[str], term_words: TermWords) -> Batch:
        batch = tokenise(self, texts)
        describe_words(batch.words, batch.letters, *english_lexicon()[:2])
        if term_words is TermWords.CONTENT_WORDS:
            allow_content_words(batch, are_among(batch.words, _smart_stop_hashes()))
            key_by_stem(batch, "porter")
        else:
            assign_roles(batch.tokens, batch.words, batch.letters, tagger_weights())
            key_by_singular(batch)
        return batch

    def spell(self, batch: Batch, terms: Array) -> list[str]:
        return spell_terms(batch, terms)


@functools.cache
def _smart_stop_hashes() -> Array:
    return np.sort(hashes_of(smart_stop_words()))
