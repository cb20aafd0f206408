"""Builds the English lexicon from WordNet, wordfreq's frequencies and the teacher's role counts."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

import numpy as np

from swkeys.keywords.kernels.arrays import Array
from swkeys.keywords.kernels.integers import spread
from swkeys.keywords.taggers.subjects.listing import shipped_subjects
from swkeys.keywords.text.analysis.characters import hashes_of
from swkeys.keywords.text.analysis.plurals import PLURAL_RULES
from swkeys.keywords.text.analysis.records import (
    GIVEN_NAME,
    LINKING,
    MODIFIER,
    NAME,
    NAME_LIKE,
    NOUN,
    OTHER,
    PROPER_PLURAL,
    STOP,
    STOP_UNLESS_CAPITAL,
    SURE_PLURAL,
    TITLE,
    UNKNOWN_CONCRETENESS,
    VERB,
)
from swkeys.keywords.text.languages.english.tagger import ROLES
from swkeys.keywords.text.languages.english_lexicon import COLUMNS, ENTRY, smart_stop_words
from training import word_lists

_COMMONEST = 70_000
_COMMONEST_JAPANESE = 25_000
_PARTS_OF_SPEECH = {"noun": NOUN, "verb": VERB, "adj": MODIFIER, "adv": OTHER}
# Animals, artefacts, the body, food, natural objects, plants and substances.
_FILES_OF_THINGS = ("05", "06", "08", "13", "17", "20", "27")
_VERB_ENDINGS = (
    ("s", ""),
    ("es", ""),
    ("ies", "y"),
    ("ed", ""),
    ("ed", "e"),
    ("ied", "y"),
    ("ing", ""),
    ("ing", "e"),
)


def spread_keys(keys: Array) -> Array:
    return spread.py_func(keys).astype(np.uint32)


def short_hashes(texts: list[str]) -> Array:
    return spread_keys(hashes_of(texts))


class WordNet:
    """Lemmas by role, read from the database files."""

    def __init__(self, folder: Path) -> None:
        self.lemmas: dict[int, set[str]] = defaultdict(set)
        self.capitalised_kinds: set[str] = set()  # "Democrat": a capital, yet not one individual
        is_thing = {}
        for name, role in _PARTS_OF_SPEECH.items():
            for line in (folder / f"data.{name}").read_text("ascii").splitlines():
                if line[0] != " ":
                    fields = line.split()
                    if role == NOUN:
                        is_thing[fields[0]] = fields[1] in _FILES_OF_THINGS
                    for lemma in fields[4 : 4 + 2 * int(fields[3], 16) : 2]:
                        is_name = role == NOUN and lemma[0].isupper()
                        self.lemmas[NAME if is_name else role].add(lemma.partition("(")[0].lower())
                        if is_name and " @i " not in line and fields[1] == "18" and lemma[1:].islower():
                            self.capitalised_kinds.add(lemma.lower())
        entries = (
            line.split() for line in (folder / "index.noun").read_text("ascii").splitlines() if line[0] != " "
        )
        self._senses = {
            fields[0]: [is_thing[sense] for sense in fields[-int(fields[2]) :]] for fields in entries
        }
        self.irregular_nouns, self.irregular_verbs = (
            dict(line.split()[:2] for line in (folder / f"{name}.exc").read_text("ascii").splitlines())
            for name in ("noun", "verb")
        )

    def meaning(self, noun: str) -> tuple[int, int]:
        """Its concreteness, in which the commoner senses count more, and how many senses it has."""
        if not (senses := self._senses.get(noun)):
            return UNKNOWN_CONCRETENESS, 0
        return round(10 * np.average(senses, weights=1 / np.arange(1, len(senses) + 1) ** 1.5)), len(senses)

    def roles(self, word: str) -> Array:
        roles = np.array([word in self.lemmas[role] for role in range(ROLES)], float)
        stems = (
            word.removesuffix(ending) + added for ending, added in _VERB_ENDINGS if word.endswith(ending)
        )
        if word in self.irregular_verbs or any(stem in self.lemmas[VERB] for stem in stems):
            roles[VERB] = 1
            roles[MODIFIER] += 0.3 * (word[-1] != "s")
            roles[NOUN] += 0.4 * word.endswith("ing")
        return roles


def _singulars(word: str) -> Iterator[tuple[int, str]]:
    for rule, (plural, singular) in enumerate(PLURAL_RULES):
        stem = word.removesuffix(plural) + singular
        is_possible = (plural, singular) != ("es", "") or re.search("(s|x|z|ch|sh|o)$", stem)
        if rule and word.endswith(plural) and len(stem) > 2 and is_possible:
            yield rule, stem


def _listed_phrases() -> list[str]:
    """Returns the subjects of several words, written as WordNet's lemmas are."""
    return [label.replace(" ", "_") for label in shipped_subjects().labels if " " in label]


class LexiconBuilder:
    def __init__(self, corpora: Path) -> None:
        import wordfreq

        self._wordnet = wordnet = WordNet(corpora / "wordnet")
        self._given_names = {
            name.lower() for path in corpora.glob("names/*male.txt") for name in path.read_text().split()
        }
        frequencies = wordfreq.get_frequency_dict("en", "large")
        self._zipf = {word: 10 * (9 + np.log10(share)) for word, share in frequencies.items()}
        self._stop = smart_stop_words() - {*word_lists.CONTENT.split()} | {*word_lists.STOP.split()}
        known = {*wordfreq.top_n_list("en", _COMMONEST, "large")}
        known |= {
            word for role in (NOUN, MODIFIER) for word in wordnet.lemmas[role] if self._zipf.get(word, 0) > 14
        }
        self._known = {word for word in known if word.isalpha() and word.isascii()} | self._stop
        japanese = [word for word in wordfreq.top_n_list("ja", _COMMONEST_JAPANESE) if min(word) > "ゟ"]
        self._zipf |= {
            word: 10 * (9 + np.log10(wordfreq.get_frequency_dict("ja")[word])) for word in japanese
        }
        self.words = sorted({*self._known, *japanese, "US", "IT", "WHO"})
        self._hashes = short_hashes(self.words)
        self._plurals = [self._plural(word) for word in self.words]
        self._singular_of = {word: plural[1] for word, plural in zip(self.words, self._plurals, strict=True)}

    def _plural(self, word: str) -> tuple[int, str, int]:
        """The rule, the singular, and the traits that say how sure we are."""
        nouns, kinds = self._wordnet.lemmas[NOUN], self._wordnet.capitalised_kinds
        if word in word_lists.NO_SINGULAR.split() or word in self._stop or word.endswith("ss"):
            return 0, word, 0
        options = sorted(_singulars(word), key=lambda option: -self._zipf.get(option[1], 0))
        irregular = self._wordnet.irregular_nouns.get(word)
        is_lemma = word in nouns
        for rule, singular in options:
            is_regular = rule <= 3 or PLURAL_RULES[rule][0] == "men"
            # "operations" is a lemma too; but "lens" is far commoner than what it seems to inflect.
            is_own_word = is_lemma and self._zipf.get(singular, 0) < self._zipf.get(word, 0) - 7
            if (is_regular or (singular == irregular and not (is_lemma and rule < 9))) and not is_own_word:
                if singular in nouns:
                    return rule, singular, SURE_PLURAL | PROPER_PLURAL * (singular in kinds)
                if singular in kinds and not is_lemma and word not in self._wordnet.lemmas[NAME]:
                    return rule, singular, SURE_PLURAL | PROPER_PLURAL
        if len(word) > 3 and not re.search("(us|is|ics)$", word) and not self._wordnet.roles(word).any():
            for rule, singular in options:
                if (
                    rule <= 3
                    and singular in self._known
                    and self._zipf.get(singular, 0) > self._zipf.get(word, 0)
                ):
                    return rule, singular, 0
        return 0, word, 0

    def entries(self, counts: Mapping[str, Array]) -> Array:
        """`counts` says how often the teacher gave each word each role."""
        entries = np.zeros(len(self.words), ENTRY)
        capital_only = {*word_lists.STOP_UNLESS_CAPITAL.split()}
        titles = {*word_lists.TITLES.split()}
        for row, (word, (rule, singular, traits)) in enumerate(zip(self.words, self._plurals, strict=True)):
            prior = self._wordnet.roles(word)
            prior[NOUN] += bool(rule)
            seen = counts.get(word, 0) + 1.5 * prior / max(prior.sum(), 1)
            shares = seen / max(seen.sum(), 1)
            shares[VERB] = max(
                shares[VERB], 0.05 * bool(prior[VERB])
            )  # what can be a verb is never ruled out
            usage = np.searchsorted([0.03, 0.2, 0.75], shares) @ 4 ** np.arange(ROLES)
            is_common_word = prior[[NOUN, MODIFIER, VERB, OTHER]].any()
            if (
                traits & PROPER_PLURAL
                and (uses := counts.get(singular)) is not None
                and uses[NOUN] > 10 * uses[NAME]
            ):
                traits ^= PROPER_PLURAL  # WordNet has a Job, but the word is mostly a common noun
            traits |= NAME_LIKE * bool(shares[NAME] > 0.85 or not is_common_word)
            traits |= TITLE * (word in titles) | GIVEN_NAME * (word in self._given_names)
            traits |= LINKING * (word == "of")
            traits |= STOP_UNLESS_CAPITAL if word in capital_only else STOP * (word in self._stop)
            zipf = round(self._zipf.get(word, 40) / 2) * 2
            entries[row] = (self._hashes[row], usage, traits, zipf, rule, *self._wordnet.meaning(singular))
        return entries[np.argsort(entries["hash"], kind="stable")]

    def fixed_plurals(self) -> Array:
        """Keys are made of singulars, so each name is stored by its singular."""
        singular_of = self._singular_of
        lemmas = self._wordnet.lemmas[NOUN] | self._wordnet.lemmas[NAME]
        names = {name.replace(" ", "_") for name in word_lists.FIXED_PLURALS}
        for lemma in lemmas:
            first, _, last = lemma.partition("_")
            if singular_of.get(last, last) != last and f"{first}_{singular_of[last]}" not in lemmas:
                names.add(lemma)
        for lemma in _listed_phrases():
            head = lemma.partition("_of_")[0].rpartition("_")[2]
            if singular_of.get(head, head) != head:
                names.add(lemma)
        return self._keys(names)

    def compounds(self) -> Array:
        lemmas = self._wordnet.lemmas[NOUN] | self._wordnet.lemmas[NAME]
        known = [
            lemma
            for lemma in lemmas
            if "_" in lemma and all(word in self._known for word in re.split("[_-]", lemma))
        ]
        # A name that is about as common with "'s" as without has it for good: "Macy's", "Alzheimer's".
        possessives = [
            f"{word[:-2]}_'s"
            for word, zipf in self._zipf.items()
            if word.endswith("'s") and zipf > max(20, self._zipf.get(word[:-2], 0) - 3.5)
        ]
        return self._keys([*known, *possessives, *_listed_phrases(), *word_lists.NEWER_COMPOUNDS.split()])

    def _keys(self, lemmas: Iterable[str]) -> Array:
        singulars = ([self._singular_of.get(word, word) for word in lemma.split("_")] for lemma in lemmas)
        return np.unique(short_hashes(["".join(words).replace("-", "") for words in singulars]))

    def save(self, path: Path, counts: Mapping[str, Array]) -> None:
        entries = self.entries(counts)
        np.savez_compressed(
            path,
            hash_steps=np.diff(entries["hash"], prepend=np.uint32(0)),
            compound_steps=np.diff(self.compounds(), prepend=np.uint32(0)),
            fixed_plurals=self.fixed_plurals(),
            **{name: entries[name] for name in COLUMNS},
        )
