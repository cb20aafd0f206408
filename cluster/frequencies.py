"""Document frequencies from the cluster, summed over shards and indices, and cached within bounds."""

import math
import threading
import time
from collections.abc import Callable, Sequence
from itertools import islice

from swkeys.cluster.connection import Cluster, ClusterError, NotFound, Unavailable
from swkeys.cluster.indices import resolve
from swkeys.cluster.setups import Setup
from swkeys.cluster.term_counts import TermCounts

# Each shard read costs the same again, so past the first few we stop once the sample is large enough.
_LEAST_SHARDS, _MOST_SHARDS, _ENOUGH_DOCUMENTS = 5, 16, 20_000
_WORDS_PER_REQUEST, _PHRASES_PER_REQUEST = 20_000, 100
_MOST_INDICES = 64
_MOST_SCANNED = 10_000
_MOST_CACHED = 200_000
_CACHE_SECONDS = 3600
_CACHE_GROWTH = 1.5
# A small index is counted again for every batch: it can double between two of them.
_SECONDS_BETWEEN_SURVEYS_PER_DOCUMENT = 1 / 10_000
_LEAST_SECONDS_BETWEEN_SURVEYS, _MOST_SECONDS_BETWEEN_SURVEYS = 0.05, 10


class ClusterFrequencies:
    """The `Frequencies` of everything that a setup covers. Keep one for its cache; threads may share it.

    A word's count is that of the text field which holds it most often.
    """

    def __init__(self, cluster: Cluster, setup: Setup) -> None:
        self.cluster, self.setup = cluster, setup
        self._lock = threading.RLock()
        self._known: dict[str, TermCounts] = {}
        self._sample: list[TermCounts] = []
        self._documents = self._documents_when_cached = 0
        self._next_survey = self._cache_expiry = 0.0
        self._words: dict[str, float] = {}
        self._phrases: dict[str, float] = {}

    def documents(self) -> int:
        """Of the shards read. 0 where no text field is indexed as text."""
        with self._lock:
            if time.monotonic() >= self._next_survey:
                self._survey()
            return self._documents

    def of_words(self, words: Sequence[str]) -> list[float]:
        return self._look_up(words, self._words, TermCounts.of_words, _WORDS_PER_REQUEST)

    def of_phrases(self, phrases: Sequence[str]) -> list[float]:
        # A phrase costs ten times a word, and many are only one.
        words = [phrase for phrase in phrases if phrase.isascii() and phrase.isalnum()]
        found = dict(zip(words, self.of_words(words), strict=True))
        longer = [phrase for phrase in phrases if phrase not in found]
        found.update(
            zip(longer, self._look_up(longer, self._phrases, self._scan, _PHRASES_PER_REQUEST), strict=True)
        )
        return [found[phrase] for phrase in phrases]

    def _scan(self, counts: TermCounts, phrases: Sequence[str]) -> list[float]:
        return counts.of_phrases(phrases, math.ceil(_MOST_SCANNED * counts.documents / self._documents))

    def _look_up(
        self,
        texts: Sequence[str],
        cache: dict[str, float],
        ask: Callable[[TermCounts, Sequence[str]], list[float]],
        per_request: int,
    ) -> list[float]:
        with self._lock:
            if not self.documents():
                return [0.0] * len(texts)
            missing = list(set(texts).difference(cache))
            try:
                for start in range(0, len(missing), per_request):
                    asked = missing[start : start + per_request]
                    by_index = [ask(counts, asked) for counts in self._sample]
                    cache.update(zip(asked, map(sum, zip(*by_index, strict=True)), strict=True))
            except ClusterError as error:
                self._known, self._next_survey = {}, 0
                if isinstance(error, NotFound):
                    raise Unavailable(f"An index of {self.setup.name} has just gone. Try again.") from None
                raise
            found = list(map(cache.__getitem__, texts))
            if len(cache) > _MOST_CACHED:
                for text in list(islice(cache, len(cache) - _MOST_CACHED * 3 // 4)):
                    del cache[text]
            return found

    def _survey(self) -> None:
        self._sample = self._choose_sample()
        self._documents = now = sum(counts.documents for counts in self._sample)
        then = self._documents_when_cached
        if time.monotonic() > self._cache_expiry or not then / _CACHE_GROWTH <= now <= then * _CACHE_GROWTH:
            self._words.clear()
            self._phrases.clear()
            self._known = {}
            self._documents_when_cached, self._cache_expiry = now, time.monotonic() + _CACHE_SECONDS
        pause = min(now * _SECONDS_BETWEEN_SURVEYS_PER_DOCUMENT, _MOST_SECONDS_BETWEEN_SURVEYS)
        self._next_survey = time.monotonic() + max(pause, _LEAST_SECONDS_BETWEEN_SURVEYS)

    def _choose_sample(self) -> list[TermCounts]:
        """The shards of the newest indices."""
        sample: list[TermCounts] = []
        shards = documents = 0
        trouble = None
        indices = resolve(self.cluster, self.setup.name).values()
        for index in sorted(indices, key=lambda index: -int(index.setting("creation_date")))[:_MOST_INDICES]:
            if shards >= (_LEAST_SHARDS if documents >= _ENOUGH_DOCUMENTS else _MOST_SHARDS):
                break
            try:
                counts = self._known.get(index.identity)
                if counts is None or not counts.documents or not counts.fields:  # may be mapped by now
                    counts = TermCounts(self.cluster, index.name, self.setup.fields)
                counts.choose(min(index.shards, max(1, _LEAST_SHARDS - shards)))
                wanted = (_ENOUGH_DOCUMENTS - documents) * len(counts.shards) / max(1, counts.documents)
                if (more := min(math.ceil(wanted), index.shards, _MOST_SHARDS - shards)) > len(counts.shards):
                    counts.choose(more)
            except ClusterError as error:  # one closed or red index must not stop the others
                trouble = error
                continue
            self._known[index.identity] = counts
            if counts.documents and counts.fields:
                sample.append(counts)
                shards, documents = shards + len(counts.shards), documents + counts.documents
        if trouble and not sample:
            raise trouble
        return sample
