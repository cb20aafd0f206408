"""Runs extraction in a process of its own, so that a document which crashes or hangs it is found at once."""

import atexit
import logging
import os
import random
import signal
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from multiprocessing import Pipe
from typing import Any, TypeVar

from swkeys.cluster.collection import AbstractCollection, IndexedCollection, count_phrases
from swkeys.errors import SwkeysError
from swkeys.ingest.extraction.messages import Answer, Call, Question
from swkeys.ingest.extraction.starting import start_process, start_template
from swkeys.ingest.tagging.documents import Outcome, Pending, make_tags
from swkeys.keywords.core.sharing import shared_work_key
from swkeys.keywords.core.types import Document, TextError

log = logging.getLogger(__name__)

ATTEMPTS_ALONE = 2
_SECONDS_VARIABLE, _SECONDS = "SWKEYS_EXTRACTION_SECONDS", 15
_CHARACTERS_PER_EXTRA_SECOND = 100_000
_SECONDS_TO_ENCODE = 0.5  # one document, with a large encoder on a slow machine

T = TypeVar("T")


class Poison(TextError):
    """A text that crashed or hung extraction."""


class _Broke(Exception):
    pass


class _NoPhrases(Exception):
    """The sample's phrases are not counted yet.

    They are counted in a call of their own, so that no document is blamed for a text in the sample.
    """


def _seconds_allowed(documents: Sequence[Document]) -> float:
    given = os.environ.get(_SECONDS_VARIABLE) or str(_SECONDS)
    if not given.isdecimal() or not int(given):
        raise SwkeysError(f"{_SECONDS_VARIABLE} is {given!r}. Give a whole number of seconds, 1 or more.")
    return (
        int(given) + sum(len(text) + len(title) for text, title in documents) / _CHARACTERS_PER_EXTRA_SECOND
    )


class ExtractionProcess:
    """A process that extracts, for one thread at a time. It starts again by itself after a crash."""

    def __init__(self) -> None:
        self._start()

    def _start(self) -> None:
        self._pipe, theirs = Pipe()
        with theirs:
            self._process = start_process(theirs.fileno())
        self._ready = False

    def wait_until_ready(self) -> None:
        """Takes a minute once after installing, while the kernels compile."""
        if self._pipe.closed or (self._ready and self._pipe.poll()):  # an idle one says nothing until it dies
            self.close()
            self._start()
        if not self._ready:
            try:
                self._pipe.recv()
            except (EOFError, ConnectionError):
                raise SwkeysError(
                    f"The extraction process did not start ({self._cause_of_death()}). "
                    "See its error above, and check that there is memory for it."
                ) from None
            self._ready = True

    def close(self) -> None:
        self._pipe.close()
        self._process.end()

    def _cause_of_death(self) -> str:
        status = self._process.exit_status()
        self.close()
        if status is None:
            return "cause unknown"
        return signal.Signals(-status).name if status < 0 else f"exit status {status}"

    def make_tags(self, collection: IndexedCollection, batch: Sequence[Pending]) -> list[Outcome]:
        """Does as `documents.make_tags`. A document that breaks it gets a `Poison`, and the rest
        their tags.
        """
        if len(batch) > 1:
            try:
                return self._make_tags(collection, batch)
            except _Broke as broke:
                log.warning("Extraction %s. Trying its %d documents one at a time.", broke, len(batch))
        return [self._make_alone(collection, pending) for pending in batch]

    def study(
        self,
        collection: IndexedCollection,
        function: Callable[[AbstractCollection, list[Document]], T],
        sample: list[Document],
    ) -> T:
        """Returns `function` of a sample. A text that breaks it is shaken off by halving the sample."""
        chance = random.Random(0)
        while True:
            try:
                return self._call(collection, function, sample, sample)
            except _Broke as broke:
                if not sample:
                    raise SwkeysError(
                        f"Extraction {broke}, even with no document. Reinstall swkeys."
                    ) from None
                log.warning("Reading a sample %s. Trying half of its %d documents.", broke, len(sample))
                sample = chance.sample(sample, len(sample) // 2)

    def _make_alone(self, collection: IndexedCollection, pending: Pending) -> Outcome:
        for _ in range(ATTEMPTS_ALONE):
            try:
                return self._make_tags(collection, [pending])[0]
            except _Broke as broke:
                reason = str(broke)
        return Poison(f"Extraction {reason}, on each of {ATTEMPTS_ALONE} tries. swkeys retry tries it again.")

    def _make_tags(self, collection: IndexedCollection, batch: Sequence[Pending]) -> list[Outcome]:
        while True:
            try:
                return self._call(collection, make_tags, batch, [pending.document for pending in batch])
            except _NoPhrases:
                collection.phrases(partial(self.study, collection, count_phrases))

    def _call(
        self,
        collection: IndexedCollection,
        function: Callable[[AbstractCollection, Any], T],
        argument: object,
        documents: Sequence[Document],
    ) -> T:
        seconds = _seconds_allowed(documents)
        if collection.setup.options.encoder:
            seconds += _SECONDS_TO_ENCODE * len(documents)
        call = Call(function, argument, collection.inputs, collection.survey(), seconds, shared_work_key())
        self.wait_until_ready()
        unanswered = None
        try:
            self._pipe.send(call)
            while isinstance(message := self._pipe.recv(), Question):
                try:
                    answer = Answer(_answer(collection, message))
                except (SwkeysError, _NoPhrases) as error:
                    unanswered, answer = error, Answer(error="no answer")  # it gives the call up
                self._pipe.send(answer)
        except (EOFError, OSError):
            if (cause := self._cause_of_death()) == signal.SIGALRM.name:
                raise _Broke(f"took over {call.seconds:.0f} s") from None
            raise _Broke(f"crashed ({cause})") from None
        except BaseException:
            self.close()  # it is still at work, or waiting for an answer
            raise
        if message.is_this_machines:
            raise SwkeysError(message.error)
        if message.error:
            raise unanswered or _Broke(f"raised {message.error[:300]}")
        value: T = message.value
        return value


def _answer(collection: IndexedCollection, question: Question) -> object:
    if question.method != "phrases":
        return getattr(collection, question.method)(*question.arguments)
    if (phrases := collection.frequencies.phrases.get(collection.inputs["options"])) is None:
        raise _NoPhrases
    return phrases


# By process id, since a forked child must not talk to its parent's.
_idle: defaultdict[int, list[ExtractionProcess]] = defaultdict(list)


def default_processes() -> int:
    """Returns how many processes to extract in. A container sees all of its host's cores, hence the cap."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(cores, 8)


def start_in_advance(count: int = 1) -> None:
    if count > 1:
        start_template()
    idle = _idle[os.getpid()]
    idle.extend(ExtractionProcess() for _ in range(count - len(idle)))


@contextmanager
def borrowed_extraction() -> Iterator[ExtractionProcess]:
    idle = _idle[os.getpid()]
    try:
        process = idle.pop()
    except IndexError:
        process = ExtractionProcess()
    try:
        process.wait_until_ready()
        yield process
    finally:
        idle.append(process)


@atexit.register
def close_idle() -> None:
    for process in _idle.pop(os.getpid(), []):
        process.close()
