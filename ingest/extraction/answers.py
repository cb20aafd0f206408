"""What an extraction process does. It has no network, and asks its parent for all that is in the cluster."""

import functools
import signal
from collections.abc import Sequence
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any
from weakref import WeakSet

from swkeys.cluster.collection import AbstractCollection
from swkeys.ingest.extraction.messages import Answer, Call, Question
from swkeys.keywords.core.encoder_files import EncoderError
from swkeys.keywords.core.sharing import SharedWork, sharing
from swkeys.keywords.extractor import Extractor
from swkeys.keywords.warmup import warm_up_inputs


class _ParentCollection(AbstractCollection):
    call: Call

    def __init__(self, parent: Connection) -> None:
        self._parent = parent
        self._phrases: dict[str, bytes] = {}

    def load(self, key: str) -> bytes:
        return bytes(self._ask("load", key))

    def survey(self) -> tuple[int, str]:
        return self.call.survey

    def of_words(self, words: Sequence[str]) -> list[float]:
        return list(self._ask("of_words", list(words)))

    def phrases(self) -> bytes:
        if (options := self.inputs["options"]) not in self._phrases:
            self._phrases[options] = bytes(self._ask("phrases"))
        return self._phrases[options]

    def _ask(self, method: str, *arguments: Any) -> Any:
        # A slow cluster is not the document's fault, so the clock stops.
        remaining, _ = signal.setitimer(signal.ITIMER_REAL, 0)
        self._parent.send(Question(method, arguments))
        answer: Answer = self._parent.recv()
        signal.setitimer(signal.ITIMER_REAL, remaining)
        if answer.error:
            raise LookupError(answer.error)
        return answer.value


def serve(descriptor: int) -> None:
    """Answers the calls that come on this connection, until the worker hangs up."""
    with suppress(EOFError, ConnectionError):
        _answer_calls(Connection(descriptor))


def _answer_calls(parent: Connection) -> None:
    # By edition, so that word counts are kept for as long as they hold.
    collection_of = functools.lru_cache(maxsize=8)(lambda edition: _ParentCollection(parent))
    work_of = functools.lru_cache(maxsize=1)(lambda key: SharedWork() if key else None)
    answer, warm = Answer(), WeakSet[Extractor]()
    while True:
        parent.send(answer)
        call: Call = parent.recv()
        collection = collection_of(call.survey[1])
        collection.call, collection.inputs = call, call.inputs
        try:
            # Loading a large model is no document's fault either.
            if (extractor := collection.extractor()) not in warm:
                warm_up_inputs(extractor)
                warm.add(extractor)
            # The alarm kills us even inside compiled code, and even if our parent is gone.
            signal.setitimer(signal.ITIMER_REAL, call.seconds)
            with sharing(work_of(call.shared_work_key)):
                answer = Answer(call.function(collection, call.argument))
        except EncoderError as error:
            answer = Answer(error=str(error), is_this_machines=True)
        except Exception as error:
            answer = Answer(error=f"{type(error).__name__}: {error}")
        signal.setitimer(signal.ITIMER_REAL, 0)
