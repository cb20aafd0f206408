"""What an extraction process does. It has no network: it asks its parent for frequencies."""

import functools
import signal
from collections.abc import Sequence
from multiprocessing.connection import Connection

from msgspec import msgpack

from swkeys.ingest.extraction.garbage import collect_garbage_rarely
from swkeys.ingest.extraction.messages import (
    Counted,
    CountSample,
    CountWords,
    Extract,
    Extracted,
    NeedsSample,
    Raised,
    Ready,
    Reply,
    Request,
)
from swkeys.keywords.corpus import AskedCounts, Corpus
from swkeys.keywords.extractor import Extractor
from swkeys.keywords.options import Options
from swkeys.keywords.warmup import warm_up

_extractor_for = functools.lru_cache(maxsize=16)(Extractor)
_corpus_of = functools.lru_cache(maxsize=2)(Corpus.of_saved_phrases)


class _NoSample(Exception):
    pass


class _ParentFrequencies:
    request: Extract

    def __init__(self, parent: Connection) -> None:
        self._parent = parent
        # One for each setup that is in use. Those of past editions drop out.
        self._counts = functools.lru_cache(maxsize=8)(lambda edition: AskedCounts(self))

    def counts_for(self, request: Extract) -> AskedCounts | None:
        self.request = request
        return self._counts(request.edition) if request.corpus_size else None

    def documents(self) -> int:
        return self.request.corpus_size

    def of_words(self, words: Sequence[str]) -> list[float]:
        # A slow cluster is not the document's fault, so the clock stops.
        remaining, _ = signal.setitimer(signal.ITIMER_REAL, 0)
        self._parent.send_bytes(msgpack.encode(CountWords(list(words))))
        counts = msgpack.decode(self._parent.recv_bytes(), type=list[float])
        signal.setitimer(signal.ITIMER_REAL, remaining)
        return counts

    def sample(self) -> Corpus:
        if self.request.sample is None:
            raise _NoSample
        return _corpus_of(self.request.sample)


def _answer(frequencies: _ParentFrequencies, request: Request) -> Reply:
    # The alarm kills us even inside compiled code, and even if our parent is gone.
    signal.setitimer(signal.ITIMER_REAL, request.seconds)
    try:
        extractor = _extractor_for(Options.from_dict(request.options))
        if isinstance(request, CountSample):
            return Counted(extractor.count(request.documents).saved_phrases())
        results = extractor.extract_many(request.documents, frequencies.counts_for(request))
        return Extracted([found if isinstance(found, list) else str(found) for found in results])
    except _NoSample:
        return NeedsSample()
    except Exception as error:
        return Raised(f"{type(error).__name__}: {error}")
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)


def serve(parent: Connection) -> None:
    warm_up()
    collect_garbage_rarely()
    frequencies, decode = _ParentFrequencies(parent), msgpack.Decoder(Request).decode
    parent.send_bytes(msgpack.encode(Ready()))
    while True:
        parent.send_bytes(msgpack.encode(_answer(frequencies, decode(parent.recv_bytes()))))
