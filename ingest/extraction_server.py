"""The program of an extraction process. It has no network: it asks its parent for frequencies."""

import functools
import signal
import sys
from collections.abc import Sequence
from contextlib import suppress
from multiprocessing.connection import Connection

from msgspec import msgpack

from swkeys.ingest.extraction_messages import Count, Extract, Extracted, Raised, Ready, Reply
from swkeys.ingest.garbage import collect_garbage_rarely
from swkeys.keywords.options import Options


class _ParentFrequencies:
    def __init__(self, parent: Connection, corpus_size: int) -> None:
        self._parent, self._corpus_size = parent, corpus_size

    def documents(self) -> int:
        return self._corpus_size

    def of_words(self, words: Sequence[str]) -> list[float]:
        return self._ask(Count(list(words), phrases=False))

    def of_phrases(self, phrases: Sequence[str]) -> list[float]:
        return self._ask(Count(list(phrases), phrases=True))

    def _ask(self, question: Count) -> list[float]:
        # A slow cluster is not the document's fault, so the clock stops.
        remaining, _ = signal.setitimer(signal.ITIMER_REAL, 0)
        self._parent.send_bytes(msgpack.encode(question))
        counts = msgpack.decode(self._parent.recv_bytes(), type=list[float])
        signal.setitimer(signal.ITIMER_REAL, remaining)
        return counts


def serve(parent: Connection) -> None:
    from swkeys.keywords.extractor import Extractor
    from swkeys.keywords.warmup import warm_up

    extractor_for = functools.lru_cache(maxsize=16)(Extractor)
    warm_up()
    collect_garbage_rarely()
    reply: Reply = Ready()
    while True:
        parent.send_bytes(msgpack.encode(reply))
        request = msgpack.decode(parent.recv_bytes(), type=Extract)
        frequencies = _ParentFrequencies(parent, request.corpus_size) if request.corpus_size else None
        # The alarm kills us even inside compiled code, and even if our parent is gone.
        signal.setitimer(signal.ITIMER_REAL, request.seconds)
        try:
            extractor = extractor_for(Options.from_dict(request.options))
            results = extractor.extract_many(request.documents, frequencies)
            reply = Extracted([found if isinstance(found, list) else str(found) for found in results])
        except Exception as error:
            reply = Raised(f"{type(error).__name__}: {error}")
        signal.setitimer(signal.ITIMER_REAL, 0)


if __name__ == "__main__":
    # A stop aimed at the whole process group is our parent's to handle: we end when it hangs up.
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.SIG_IGN)
    with suppress(EOFError, ConnectionError):
        serve(Connection(int(sys.argv[1])))
