"""What extraction needs from the cluster for one setup: its stored inputs, and document frequencies."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from typing import TYPE_CHECKING, Any, cast
from weakref import WeakValueDictionary

from cachetools import LRUCache
from msgspec import structs

from swkeys.cluster import blobs
from swkeys.cluster.connection import Cluster
from swkeys.cluster.frequencies import ClusterFrequencies
from swkeys.cluster.inputs import INPUT_TYPES, Inputs, parse_input
from swkeys.cluster.setups import MOST_TARGETS, Setup, find_setup, options_from
from swkeys.cluster.state import State
from swkeys.keywords.core.options import Options
from swkeys.keywords.core.sharing import sharing
from swkeys.keywords.core.types import Document
from swkeys.keywords.taggers.vocabulary.concepts import Vocabulary

if TYPE_CHECKING:  # they load numba
    from swkeys.keywords.extractor import Extractor
    from swkeys.keywords.terms.corpus import AskedCounts, Corpus

_extractors: "LRUCache[object, Extractor]" = LRUCache(maxsize=16)
_inputs: "WeakValueDictionary[str, Any]" = WeakValueDictionary()
_making = threading.RLock()


class AbstractCollection(ABC):
    """Makes an extractor and its frequencies from a few questions, wherever those are answered."""

    inputs: Inputs
    _edition: str | None = None

    @abstractmethod
    def load(self, key: str) -> bytes:
        """Returns the content of a blob."""

    @abstractmethod
    def survey(self) -> tuple[int, str]:
        """Returns the number of documents, and a token that changes when counts should be asked anew."""

    @abstractmethod
    def of_words(self, words: Sequence[str]) -> list[float]:
        """Returns the document frequency of each word."""

    @abstractmethod
    def phrases(self) -> bytes:
        """Returns the saved counts of a sample's phrases."""

    def extractor(self, inputs: Inputs | None = None, **changed: Any) -> "Extractor":
        """Returns the setup's extractor, or one with other inputs or `changed` options."""
        from swkeys.keywords.extractor import Extractor

        inputs = inputs or self.inputs
        key = (*sorted(inputs.items()), *sorted(changed.items()))
        with _making:
            if not (extractor := _extractors.get(key)):
                options = self.extractor(inputs).options if changed else None
                extractor = _extractors[key] = Extractor(
                    replace(options, **changed) if options else options_from(self.load(inputs["options"])),
                    **{name: self._parsed(name, inputs[name]) for name in INPUT_TYPES if name in inputs},
                )
        return extractor

    def _parsed(self, name: str, key: str) -> Any:
        """Returns a stored input, which each process loads once."""
        if (parsed := _inputs.get(key)) is None:
            parsed = _inputs[key] = parse_input(name, self.load(key))
        return parsed

    def counts(self) -> "AskedCounts | None":
        """Returns the frequencies to pass to the extractor, or None if the cluster has none to give."""
        from swkeys.keywords.terms.corpus import AskedCounts

        self._documents, edition = self.survey()
        if edition != self._edition:
            self._counts = AskedCounts(self)  # first, since another thread may see the edition at once
            self._edition = edition
        return self._counts if self._documents else None

    def documents(self) -> int:
        return self._documents

    def sample(self) -> "Corpus":
        return _corpus_of(self.phrases())


@lru_cache(maxsize=MOST_TARGETS)
def _corpus_of(saved: bytes) -> "Corpus":
    from swkeys.keywords.terms.corpus import Corpus

    return Corpus.of_saved_phrases(saved)


class IndexedCollection(AbstractCollection):
    """The documents of one setup. Make a new one when the setup changes.

    `unsaved` holds inputs that the setup names but that are not stored yet, as in a dry run.
    """

    def __init__(self, cluster: Cluster, setup: Setup, unsaved: Sequence[bytes] = ()) -> None:
        self.cluster, self.setup, self.inputs = cluster, setup, setup.inputs()
        self.frequencies = ClusterFrequencies(cluster, setup)
        self._at_hand = {blobs.key_of(content): content for content in (setup.options_bytes(), *unsaved)}

    def keep_counts_of(self, earlier: "IndexedCollection") -> None:
        """Takes over the earlier word counts if only the profile has changed, which none depends on."""
        if structs.replace(earlier.setup, profile=self.setup.profile) == self.setup:
            self.frequencies = earlier.frequencies

    def load(self, key: str) -> bytes:
        state = State(self.cluster)
        try:
            return self._at_hand.get(key) or blobs.load(state, key)
        except blobs.MissingBlob:
            # `forget` deletes a profile as soon as it is replaced, and its successor serves as well.
            latest = find_setup(self.cluster, self.setup.name) if key == self.inputs.get("profile") else None
            if not latest or not latest.profile:
                raise
            return blobs.load(state, latest.profile.key)

    def survey(self) -> tuple[int, str]:
        return self.frequencies.documents(), self.frequencies.edition

    def of_words(self, words: Sequence[str]) -> list[float]:
        return self.frequencies.of_words(words)

    def phrases(self, counter: Callable[[list[Document]], bytes] | None = None) -> bytes:
        """Returns the saved counts of a sample's phrases, made by `counter` or else in this process."""
        return self.frequencies.of_phrases(self.inputs["options"], counter or partial(count_phrases, self))


def count_phrases(collection: AbstractCollection, sample: list[Document]) -> bytes:
    with sharing(None):  # no other tag field reads the sample
        return collection.extractor().count(sample).saved_phrases()


def vocabulary_of(cluster: Cluster, setup: Setup) -> Vocabulary | None:
    """Returns the vocabulary that the setup's tags come from: its own, or else its model's."""
    name = next((name for name in ("vocabulary", "model") if name in setup.owner_inputs), None)
    return _vocabulary_in(cluster, name, setup.owner_inputs[name]) if name else None


def facet_vocabulary_of(cluster: Cluster, setup: Setup) -> Vocabulary | None:
    """Returns that vocabulary with the labels that the documents have."""
    return as_renamed(vocabulary, setup.options) if (vocabulary := vocabulary_of(cluster, setup)) else None


@lru_cache(maxsize=MOST_TARGETS)
def as_renamed(vocabulary: Vocabulary, options: Options) -> Vocabulary:
    """Returns it with the names that the owner's lists give its labels, which keep their ids and places."""
    if not (options.renamed or options.synonyms):
        return vocabulary
    from swkeys.keywords.taggers.choosing.tags import Chooser  # they load numba
    from swkeys.keywords.terms.profile.spellings import respell

    return vocabulary.relabelled(respell(vocabulary.labels, Chooser(options, 0).own_spellings))


@lru_cache(maxsize=8)
def _vocabulary_in(cluster: Cluster, name: str, key: str) -> Vocabulary:
    parsed = parse_input(name, blobs.load(State(cluster), key))
    return parsed if isinstance(parsed, Vocabulary) else cast(Vocabulary, parsed.vocabulary)
