"""Document frequencies from the cluster, summed over shards and indices."""

import math
import secrets
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from swkeys.cluster.connection import Cluster, ClusterError, NotFound, Unavailable
from swkeys.cluster.frequencies.sample_counts import SampleCounts
from swkeys.cluster.frequencies.term_counts import TermCounts
from swkeys.cluster.reading.indices import resolve
from swkeys.cluster.reading.queries import count
from swkeys.cluster.reading.sample import sample_documents
from swkeys.cluster.setups import Setup
from swkeys.keywords.core.types import Document

# Each shard read costs the same again, so past the first few we stop once the sample is large enough.
_LEAST_SHARDS, _MOST_SHARDS, _ENOUGH_DOCUMENTS = 5, 16, 20_000
_WORDS_PER_REQUEST = 20_000
_MOST_INDICES = 64
# Where the shards that we would ask hold fewer, a sample is both quicker and truer.
_TOO_FEW_DOCUMENTS = 1000
_DOCUMENTS_FOR_PHRASES = 10_000
_CACHE_SECONDS = 3600
_CACHE_GROWTH = 1.5
# A small index is counted again for every batch: it can double between two of them.
_SECONDS_BETWEEN_SURVEYS_PER_DOCUMENT = 1 / 10_000
_SECONDS_PER_INDEX = 0.5
_LEAST_SECONDS_BETWEEN_SURVEYS, _MOST_SECONDS_BETWEEN_SURVEYS = 0.05, 10


class ClusterFrequencies:
    """The document frequencies of everything that a setup covers. Threads may share it.

    A word's count is that of the text field which holds it most often.
    """

    def __init__(self, cluster: Cluster, setup: Setup) -> None:
        self.cluster, self.setup = cluster, setup
        self._lock = threading.RLock()
        self._known: dict[str, TermCounts] = {}
        self._chosen: list[TermCounts] = []
        self._from_sample: SampleCounts | None = None
        self._documents = self._documents_when_cached = 0
        self._next_survey = self._cache_expiry = 0.0
        self.edition = ""
        """Counts may be kept until this changes: for an hour, or until the corpus has grown."""
        self.phrases: dict[str, bytes] = {}
        """The results of `of_phrases` that still hold."""

    def documents(self) -> int:
        """Returns how many documents were counted, which is 0 where no text field is indexed as text."""
        with self._lock:
            if time.monotonic() >= self._next_survey:
                self._survey()
            return self._documents

    def of_words(self, words: Sequence[str]) -> list[float]:
        with self._asking():
            if not self.documents():
                return [0.0] * len(words)
            if self._from_sample:
                return self._from_sample.of_words(words)
            found: list[float] = []
            for start in range(0, len(words), _WORDS_PER_REQUEST):
                by_index = [
                    counts.of_words(words[start : start + _WORDS_PER_REQUEST]) for counts in self._chosen
                ]
                found += map(sum, zip(*by_index, strict=True))
            return found

    def of_phrases(self, key: str, counter: Callable[[list[Document]], bytes]) -> bytes:
        """Returns what `counter` makes of a sample of the documents. It is kept by `key` for this edition."""
        with self._asking():
            self.documents()
            if key not in self.phrases:
                self.phrases[key] = counter(
                    sample_documents(self.cluster, self.setup, _DOCUMENTS_FOR_PHRASES)
                )
            return self.phrases[key]

    @contextmanager
    def _asking(self) -> Iterator[None]:
        with self._lock:
            try:
                yield
            except ClusterError as error:
                self._known, self._next_survey = {}, 0
                if isinstance(error, NotFound):
                    raise Unavailable(f"An index of {self.setup.name} has just gone. Try again.") from None
                raise

    def _survey(self) -> None:
        self._chosen = self._choose_shards()
        now = sum(counts.documents for counts in self._chosen)
        is_thin = now < _TOO_FEW_DOCUMENTS and len(self._chosen) >= _MOST_SHARDS // 2
        if is_thin:
            now = count(self.cluster, self.setup.name, ignore_unavailable=True)
        then = self._documents_when_cached
        if time.monotonic() > self._cache_expiry or not then / _CACHE_GROWTH <= now <= then * _CACHE_GROWTH:
            self.edition, self.phrases = secrets.token_hex(8), {}
            self._known, self._from_sample = {}, None
            self._documents_when_cached, self._cache_expiry = now, time.monotonic() + _CACHE_SECONDS
        if not is_thin:
            self._from_sample = None
        elif not self._from_sample:
            self._from_sample = SampleCounts(sample_documents(self.cluster, self.setup))
        self._documents = self._from_sample.documents if self._from_sample else now
        pause = (
            now * _SECONDS_BETWEEN_SURVEYS_PER_DOCUMENT + max(0, len(self._chosen) - 1) * _SECONDS_PER_INDEX
        )
        pause = min(pause, _MOST_SECONDS_BETWEEN_SURVEYS)
        self._next_survey = time.monotonic() + max(pause, _LEAST_SECONDS_BETWEEN_SURVEYS)

    def _choose_shards(self) -> list[TermCounts]:
        """Returns the shards of the newest indices."""
        sample: list[TermCounts] = []
        shards = documents = 0
        trouble = None
        indices = resolve(self.cluster, self.setup.name).values()
        for index in sorted(indices, key=lambda index: -int(index.setting("creation_date")))[:_MOST_INDICES]:
            if shards >= (_LEAST_SHARDS if documents >= _ENOUGH_DOCUMENTS else _MOST_SHARDS):
                break
            try:
                counts = self._known.get(index.identity)
                if counts is None or not counts.documents:  # may be mapped by now
                    counts = TermCounts(self.cluster, index.name, self.setup.fields)
                if not counts.fields:  # as with nested text
                    continue
                counts.choose(min(index.shards, max(1, _LEAST_SHARDS - shards)))
                wanted = (_ENOUGH_DOCUMENTS - documents) * len(counts.shards) / max(1, counts.documents)
                if (more := min(math.ceil(wanted), index.shards, _MOST_SHARDS - shards)) > len(counts.shards):
                    counts.choose(more)
            except ClusterError as error:  # one closed or red index must not stop the others
                trouble = error
                continue
            self._known[index.identity] = counts
            if counts.documents:
                sample.append(counts)
                shards, documents = shards + len(counts.shards), documents + counts.documents
        if trouble and not sample:
            raise trouble
        return sample
