"""Gives each concept one facet value: of its spellings, the one that the collection uses most.

A tag is only ever respelled with its own words, with their initials, or with a long form that we ship. So no
word passes from one document into the tags of another.
"""

import functools
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from unicodedata import normalize

import numpy as np

from swkeys.keywords.core.version import DATA
from swkeys.keywords.kernels.arrays import Array
from swkeys.keywords.text.analysis.language import Batch
from swkeys.keywords.text.languages.english_lexicon import is_english, is_often_a_name

Spellings = Mapping[str, str]
"""The facet value of each variant key. A key that ends in one of the marks below holds only in that case."""

_IF_PLURAL = " if written as a plural"
_IF_SEARCHED = " if searched for"
_MOST_KEPT = 200_000
_LEAST_NAMED, _MOST_PLURALS_PER_NAME = 2, 3
_SINGULAR_LEAD = 4
_DOMINANT_SHARE = 2 / 3
_RARE_VARIANT = 5  # a spelling that is this many times rarer than the other replaces nothing
_LOAN_WORDS = "café crêpe décor entrée façade fiancée jalapeño naïve purée sauté soufflé"


@functools.cache
def american_spellings() -> dict[str, str]:
    listed = dict(map(str.split, (DATA / "british-american.txt").read_text("ascii").splitlines()))
    return listed | {
        word: normalize("NFD", word).encode("ascii", "ignore").decode() for word in _LOAN_WORDS.split()
    }


@functools.cache
def _shipped_long_forms() -> dict[str, str]:
    lines = (DATA / "acronyms.txt").read_text("ascii").splitlines()
    return dict(line.split(" ", 1) for line in lines)


def variant_keys(tags: Sequence[str]) -> list[str]:
    """Returns keys that ignore case, spaces, hyphens, apostrophes and British spelling."""
    words = " \n ".join(tags).lower().replace("-", " ").replace("'", "").split(" ")
    return "".join(map(american_spellings().get, words, words)).split("\n") if tags else []


def respell(tags: Sequence[str], spellings: Spellings) -> list[str]:
    return list(map(spellings.get, variant_keys(tags), tags)) if spellings else list(tags)


def respell_terms(batch: Batch, terms: Array, texts: Sequence[str], spellings: Spellings) -> list[str]:
    """Returns the facet values of the terms that are spelled as `texts`."""
    respelled = respell(texts, spellings)
    for place in np.flatnonzero(are_single_plurals(batch, terms)).tolist():
        respelled[place] = spellings.get(texts[place] + _IF_PLURAL, respelled[place])
    return respelled


def are_single_plurals(batch: Batch, terms: Array) -> Array:
    """Returns whether each term is one word that its document mostly writes in the plural."""
    are: Array = (terms["length"] == 1) & (batch.words["plural"][batch.tokens["word"][terms["example"]]] > 0)
    return are


def long_form_to_search(acronym: str, spellings: Spellings) -> str | None:
    """Returns the tag that documents define as this acronym. It must never be given to another document."""
    return spellings.get(variant_keys([" ".join(acronym.split())])[0] + _IF_SEARCHED)


def plain_spelling(tag: str, reading: str) -> str:
    """Returns one spelling for the variants of a tag that no profile knows, given how we would read it."""
    typed, read = variant_keys([tag, reading])
    is_mere_number = read.startswith(typed[: max(1, len(typed) - 3)]) and not is_often_a_name(tag.split()[0])
    return re.sub(r"(?<=[^\W\d_]{3})[-_](?=[^\W\d_]{3})", " ", reading if is_mere_number else tag.lower())


def plain_variants(spellings: Spellings) -> dict[str, str]:
    """Returns the entries that change only a tag's spelling or number, and so hold no other words."""
    entries = zip(spellings.items(), variant_keys([*spellings.values()]), strict=True)
    return {key: text for (key, text), own in entries if key in (own, f"{own}s", own.removesuffix("s"))}


def without_learned_long_forms(spellings: Spellings) -> dict[str, str]:
    """Returns the entries of release 0.2 but for those that spell out an acronym in a document's words."""
    shipped = dict(zip(_shipped_long_forms(), variant_keys([*_shipped_long_forms().values()]), strict=True))
    entries = zip(spellings.items(), variant_keys([*spellings.values()]), strict=True)
    kept = {key: text for (key, text), own in entries if shipped.get(key) == own or _abbreviates(own, key)}
    return kept | plain_variants(spellings)


def _abbreviates(short: str, long: str) -> bool:
    letters = iter(long)
    return all(letter in letters for letter in short)


def choose_spellings(
    tags: Iterable[str], plurals: Iterable[str], definitions: Iterable[tuple[str, str]], previous: Spellings
) -> dict[str, str]:
    """Returns the spellings of these tags, and of no others. Those in `previous` stay, for saved filters.

    Each list has an entry for each document: with the tag, with the tag written as a plural, and with the
    definition of an acronym.
    """
    counts = Counter(tags)
    texts = sorted(counts)
    texts.sort(key=counts.__getitem__, reverse=True)
    keys = variant_keys(texts)
    chosen = dict(zip(reversed(keys), reversed(texts), strict=True))
    chosen |= plain_variants({key: previous[key] for key in chosen if key in previous})
    uses = Counter[str]()
    for key, text in zip(keys, texts, strict=True):
        uses[key] = uses.get(key, 0) + counts[text]

    for singular, plural in _plurals_left_as_names(chosen, uses):
        plural_is_new = plural not in previous
        is_tie = (singular not in previous) == plural_is_new
        keeps_singular = uses[singular] >= uses[plural] if is_tie else plural_is_new
        chosen[singular] = chosen[plural] = chosen[singular if keeps_singular else plural]
    chosen = _with_acronyms(chosen, uses, _agreed(definitions, chosen, previous), previous)
    # Where "Windows" is a common name, those who write "windows" mean it too.
    for singular, written in Counter(plurals).items():
        named = uses[name := f"{singular}s"]
        if named >= max(_LEAST_NAMED, written / _MOST_PLURALS_PER_NAME) and chosen[name] == name:
            chosen[singular + _IF_PLURAL] = name
    return dict(islice(chosen.items(), _MOST_KEPT))


def _with_acronyms(
    chosen: Spellings, uses: Counter[str], agreed: Mapping[str, tuple[str, int]], previous: Spellings
) -> dict[str, str]:
    """Returns the spellings with one value for an acronym and its long form, where both are in use."""
    added, replaced = dict[str, str](), dict[str, str]()
    for acronym, (long_form, definers) in agreed.items():
        short, long, shipped = variant_keys([acronym, long_form, _shipped_long_forms().get(acronym, "")])
        acronym, long_form = chosen.get(short, acronym), chosen.get(long, long_form)
        was = previous.get(short) if previous.get(short) == previous.get(long) else None
        if long == shipped and (was != acronym if was else uses[short] <= _RARE_VARIANT * uses[long]):
            value = long_form
        elif short in chosen and (was or uses[long] <= _RARE_VARIANT * (uses[short] + definers)):
            value = acronym
        else:
            added |= {short + _IF_SEARCHED: long_form} if long in chosen else {}
            continue
        added |= {short: value, long: value}
        replaced |= {acronym: value, long_form: value}
    return {key: replaced.get(text, text) for key, text in chosen.items()} | added


def _plurals_left_as_names(chosen: Spellings, uses: Mapping[str, int]) -> list[tuple[str, str]]:
    """Returns pairs of keys such as "markov chain" and "markov chains". "Windows" may be a name itself."""

    def is_mere_plural(key: str) -> bool:
        if " " in chosen[key] or (len(key) > 5 and not is_english(key)):
            return True
        return len(key) > 3 and uses[key[:-1]] >= _SINGULAR_LEAD * uses[key] and not is_often_a_name(key)

    pairs = [
        (key[:-1], key) for key in chosen if key[-1:] == "s" and key[:-1] in chosen and is_mere_plural(key)
    ]
    linked = [key for key, text in chosen.items() if "s of " in text]  # as "terms of service" is
    singulars = variant_keys([chosen[key].replace("s of ", " of ", 1) for key in linked])
    return pairs + [pair for pair in zip(singulars, linked, strict=True) if pair[0] in chosen]


def _agreed(
    definitions: Iterable[tuple[str, str]], chosen: Spellings, previous: Spellings
) -> dict[str, tuple[str, int]]:
    """Returns the long form of each acronym that has one meaning here, and how many documents define it."""
    meanings: dict[str, list[str]] = defaultdict(list)
    for acronym, long_form in sorted(definitions):
        meanings[acronym.lower()].append(long_form)
    # These need no definition in this sample, as long as both are still tags.
    shortened = {
        text.lower(): chosen[key]
        for key, text in previous.items()
        if key in chosen and len(key) > 2 * len(text)
    }
    known = {
        acronym: long for acronym, long in (shortened | _shipped_long_forms()).items() if acronym in chosen
    }
    agreed = {
        acronym: (long_form, 0)
        for (acronym, long_form), key in zip(known.items(), variant_keys([*known.values()]), strict=True)
        if key in chosen and acronym not in meanings
    }
    for acronym, long_forms in meanings.items():
        keys = variant_keys(long_forms)
        ((commonest, count),) = Counter(keys).most_common(1)
        if count >= _DOMINANT_SHARE * len(keys):
            agreed[acronym] = long_forms[keys.index(commonest)], count
    return agreed
