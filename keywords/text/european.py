"""French, German, Spanish and Portuguese: roles from stop lists and capitals, and singular tags."""

import functools
from typing import NamedTuple

import numpy as np

from swkeys.keywords.text.records import (
    LETTERS,
    LINK,
    LOWER,
    MODIFIER,
    NAME,
    NOUN,
    OTHER,
    STOP,
    UNCASED,
    VAGUE,
    Batch,
)


class _Grammar(NamedTuple):
    articles: str
    """Articles and prepositions: the word after one is very likely a noun."""
    links: str
    verb_cues: str
    """Pronouns and auxiliaries: the word after one is very likely a verb."""
    stop_words: str
    """Missing from the library's list."""
    nouns: str
    """In the library's list, but nouns."""
    vague: str
    never_nouns: str
    """Endings of adverbs and verbs."""
    plurals: str
    """Each as the plural's ending, ">" and the singular's."""


_GRAMMARS = {
    "fr": _Grammar(
        articles="le la les l' un une des du de d' au aux ce cet cette ces son sa ses leur leurs notre "
        "nos en à par sur dans avec",
        links="de du des d' l' la",
        verb_cues="il elle ils elles on nous vous je j' se s' ne n' qui a ont avait avaient été aurait "
        "auraient avoir pas lui y",
        stop_words="lorsqu' puisqu' jusqu' aujourd'hui ainsi également déjà celui celle ceux celles toute "
        "trois quatre cinq lorsque notamment cependant toutefois toujours afin près alors "
        "certains certaines premier première dernier dernière nombreux nombreuses beaucoup hier "
        "environ jamais souvent pourrait peuvent va vont",
        nouns="force mine mot nom parole pièce point sujet valeur voie essai droite dos",
        vague="lundi mardi mercredi jeudi vendredi samedi dimanche janvier février mars avril mai "
        "juin juillet août septembre octobre novembre décembre an ans année années jour jours "
        "mois heure heures semaine temps cas partie suite lieu",
        never_nouns="aient èrent eront erait amment emment iquement llement alement ivement",
        plurals="aux>al aux>ail x> s>",
    ),
    "es": _Grammar(
        articles="el la los las un una unos unas del de al su sus este esta estos estas en con por sobre "
        "entre",
        links="de del la",
        verb_cues="se que no ha han había habían fue fueron le les nos él ella ellos sido",
        stop_words="ayer según",
        nouns="trabajo estado estados poder valor empleo uso tiempo general país",
        vague="lunes martes miércoles jueves viernes sábado domingo enero febrero marzo abril mayo "
        "junio julio agosto septiembre octubre noviembre diciembre año años día días mes meses "
        "hora horas semana caso parte tiempo",
        never_nouns="mente aron ieron aban ó ará arán iendo",
        plurals="ones>ón ces>z eses>és ágenes>agen s> es>",
    ),
    "pt": _Grammar(
        articles="o a os as um uma uns umas do da dos das de no na nos nas ao aos à às seu sua seus suas "
        "em com por pelo pela sobre",
        links="de do da dos das",
        verb_cues="se que não foi foram tem têm ele ela eles elas sido vai vão",
        stop_words="ontem ainda assim todo toda todas outros outra outras três vai vão pois sido sendo podem",
        nouns="trabalho estado povo valor tempo caminho corrente direita nome verdade",
        vague="segunda-feira terça-feira quarta-feira quinta-feira sexta-feira sábado domingo janeiro "
        "fevereiro março abril maio junho julho agosto setembro outubro novembro dezembro ano "
        "anos dia dias mês meses semana caso tempo",
        never_nouns="mente aram eram iram avam ou ará",
        plurals="ões>ão ães>ão ais>al éis>el eis>el óis>ol is>il ns>m eses>ês s> es>",
    ),
    "de": _Grammar(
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
    ),
}

_ARTICLE, _LINK, _VERB_CUE, _STOP, _VAGUE, _NEVER_NOUN, _ADJECTIVE = (1 << shift for shift in range(7))
_GERMAN_ADJECTIVE_ENDINGS = ("e", "en", "er", "es", "em")


@functools.cache
def _listed(language: str) -> dict[str, int]:
    from stop_words import get_stop_words

    grammar = _GRAMMARS[language]
    kinds = dict.fromkeys(
        {*get_stop_words(language), *grammar.stop_words.split()} - {*grammar.nouns.split()}, _STOP
    )
    lists = {
        _ARTICLE | _STOP: grammar.articles,
        _LINK | _STOP: grammar.links,
        _VERB_CUE | _STOP: grammar.verb_cues,
        _VAGUE: grammar.vague,
    }
    for kind, words in lists.items():
        for word in words.split():
            kinds[word] = kinds.get(word, 0) | kind
    return kinds


def assign_european_roles(batch: Batch) -> None:
    listed, never_nouns = _listed(batch.language), tuple(_GRAMMARS[batch.language].never_nouns.split())
    word_kinds = np.array(
        [
            listed.get(word)
            or _NEVER_NOUN * word.endswith(never_nouns)
            | _ADJECTIVE * word.endswith(_GERMAN_ADJECTIVE_ENDINGS)
            for word in batch.spellings()
        ],
        np.uint8,
    )
    word_kinds[(batch.words["makeup"] != LETTERS) | (batch.words["length"] == 1)] |= _STOP
    batch.words["traits"] = STOP * (word_kinds & _STOP > 0) | VAGUE * (word_kinds & _VAGUE > 0)

    tokens = batch.tokens
    kinds = word_kinds[tokens["word"]]
    before = np.where(tokens["opens"], 0, np.roll(kinds, 1))
    is_lower = tokens["shape"] == LOWER
    has_capital = ~is_lower & (tokens["shape"] != UNCASED)
    if batch.language == "de":
        # Nouns have capitals. A word before one is its adjective, unless it is a verb after another noun.
        after_noun = np.roll(~is_lower & (kinds & _STOP == 0), 1) & (tokens["opens"] == 0)
        roles = np.where(is_lower, np.where((kinds & _ADJECTIVE > 0) & ~after_noun, MODIFIER, OTHER), NOUN)
    else:
        is_verb = is_lower & ((kinds & _NEVER_NOUN > 0) | (before & _VERB_CUE > 0))
        roles = np.where(is_verb, OTHER, np.where(has_capital, NAME, NOUN))
    tokens["role"] = np.where(kinds & _STOP, np.where(kinds & _LINK, LINK, OTHER), roles)
    tokens["nouniness"] = np.where(has_capital | (before & _ARTICLE > 0), 100, np.where(is_lower, 0, 50))


@functools.lru_cache(maxsize=50_000)
def european_tag(phrase: str, language: str) -> str:
    """The singular of a phrase, so that its forms in all documents give one facet value."""
    words = phrase.split(" ")
    if language == "de":
        return " ".join([*map(_german_adjective, words[:-1]), _lemma(words[-1].capitalize(), "de")])
    links = _GRAMMARS[language].links.split()
    head = next((at for at, word in enumerate(words) if word in links or word[:2] in links), len(words))
    return " ".join([*(_singular(word, language) for word in words[:head]), *words[head:]])


def _lemma(word: str, language: str) -> str:
    import simplemma

    return simplemma.lemmatize(word, language, low_memory=True).lower()


def _is_known(word: str, language: str) -> bool:
    import simplemma

    return simplemma.is_known(word, language, low_memory=True)


def _singular(word: str, language: str) -> str:
    if word[-1] in "sx" and _is_known(word, language) and (lemma := _lemma(word, language)) != word:
        singulars = [
            word.removesuffix(plural) + ending
            for plural, ending in (rule.split(">") for rule in _GRAMMARS[language].plurals.split())
            if word.endswith(plural)
        ]
        if lemma in singulars:
            return lemma
        # A feminine adjective keeps its gender: "présidentielles", not "présidentiel".
        return next(
            (
                form
                for form in singulars
                if _is_known(form, language) and _lemma(form, language)[:4] == lemma[:4]
            ),
            word,
        )
    return word


def _german_adjective(word: str) -> str:
    """The form after an article, "erneuerbare"; a first name stays as it is."""
    ending = next((ending for ending in _GERMAN_ADJECTIVE_ENDINGS[1:] if word.endswith(ending)), "")
    is_inflected = ending and _is_known(word, "de") and _lemma(word, "de") != word
    return word.removesuffix(ending) + "e" if is_inflected else word
