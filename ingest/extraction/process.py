"""Runs extraction in a process of its own, so that a document which crashes or hangs it is found at once."""

import atexit
import logging
import os
import random
import signal
import subprocess
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from multiprocessing import Pipe

from msgspec import msgpack

from swkeys.cluster.connection import ClusterError
from swkeys.cluster.frequencies import ClusterFrequencies
from swkeys.errors import SwkeysError
from swkeys.ingest.extraction.messages import (
    Counted,
    CountSample,
    CountWords,
    Extract,
    Extracted,
    NeedsSample,
    Raised,
    Reply,
    Request,
)
from swkeys.keywords.options import Options
from swkeys.keywords.types import Document, Keyword, TextError

log = logging.getLogger(__name__)

ATTEMPTS_ALONE = 2
_SECONDS_VARIABLE, _SECONDS = "SWKEYS_EXTRACTION_SECONDS", 15
_CHARACTERS_PER_EXTRA_SECOND = 100_000

_decode: Callable[[bytes], Reply] = msgpack.Decoder(Reply).decode


class Poison(TextError):
    """A text that crashed or hung extraction."""


class _Broke(Exception):
    pass


def _seconds_allowed(documents: Sequence[Document]) -> float:
    given = os.environ.get(_SECONDS_VARIABLE) or str(_SECONDS)
    if not given.isdecimal() or not int(given):
        raise SwkeysError(f"{_SECONDS_VARIABLE} is {given!r}. Give a whole number of seconds, 1 or more.")
    return (
        int(given) + sum(len(text) + len(title) for text, title in documents) / _CHARACTERS_PER_EXTRA_SECOND
    )


class ExtractionProcess:
    """For one thread at a time. It starts again by itself after a crash."""

    def __init__(self) -> None:
        self._start()

    def _start(self) -> None:
        self._pipe, theirs = Pipe()
        with theirs:
            # -P keeps the user's own modules in the working directory from shadowing our libraries.
            command = [sys.executable, "-P", "-m", "swkeys.ingest.extraction.server", str(theirs.fileno())]
            self._process = subprocess.Popen(command, stdin=subprocess.DEVNULL, pass_fds=[theirs.fileno()])
        self._ready = False

    def wait_until_ready(self) -> None:
        """Takes a minute once after installing, while the kernels compile."""
        if self._process.poll() is not None:
            self.close()
            self._start()
        if not self._ready:
            try:
                self._pipe.recv_bytes()
            except EOFError:
                raise SwkeysError(
                    f"The extraction process did not start (exit status {self._process.wait()}). "
                    "See its error above, and check that there is memory for it."
                ) from None
            self._ready = True

    def close(self) -> None:
        self._pipe.close()
        self._process.kill()
        self._process.wait()

    def extract(
        self, options: Options, documents: Sequence[Document], frequencies: ClusterFrequencies
    ) -> list[list[Keyword] | TextError]:
        if not documents:
            return []
        if len(documents) > 1:
            try:
                return self._extract(options, documents, frequencies)
            except _Broke as broke:
                log.warning("Extraction %s. Trying its %d documents one at a time.", broke, len(documents))
        return [self._extract_alone(options, document, frequencies) for document in documents]

    def _extract_alone(
        self, options: Options, document: Document, frequencies: ClusterFrequencies
    ) -> list[Keyword] | TextError:
        for _ in range(ATTEMPTS_ALONE):
            try:
                return self._extract(options, [document], frequencies)[0]
            except _Broke as broke:
                reason = str(broke)
        return Poison(f"Extraction {reason}, on each of {ATTEMPTS_ALONE} tries. swkeys retry tries it again.")

    def _extract(
        self, options: Options, documents: Sequence[Document], frequencies: ClusterFrequencies
    ) -> list[list[Keyword] | TextError]:
        size, seconds = frequencies.documents(), _seconds_allowed(documents)
        request = Extract(
            options.to_dict(), list(documents), size, frequencies.edition, frequencies.phrases, seconds
        )
        if isinstance(reply := self._ask(request, frequencies), NeedsSample):
            request.sample = frequencies.of_phrases(partial(self._count, options, frequencies))
            reply = self._ask(request, frequencies)
        assert isinstance(reply, Extracted)
        return [TextError(found) if isinstance(found, str) else found for found in reply.results]

    def _count(self, options: Options, frequencies: ClusterFrequencies, sample: list[Document]) -> bytes:
        """A text that breaks extraction is shaken off by halving the sample, which is still one."""
        chance = random.Random(0)
        while True:
            try:
                reply = self._ask(
                    CountSample(options.to_dict(), sample, _seconds_allowed(sample)), frequencies
                )
            except _Broke as broke:
                if not sample:
                    raise
                log.warning("Counting phrases %s. Trying half of the %d documents.", broke, len(sample))
                sample = chance.sample(sample, len(sample) // 2)
            else:
                assert isinstance(reply, Counted)
                return reply.sample

    def _ask(self, request: Request, frequencies: ClusterFrequencies) -> Reply:
        self.wait_until_ready()
        try:
            self._pipe.send_bytes(msgpack.encode(request))
            while isinstance(reply := _decode(self._pipe.recv_bytes()), CountWords):
                self._answer(reply, frequencies)
        except (EOFError, OSError):
            status = self._process.wait()
            if status == -signal.SIGALRM:
                raise _Broke(f"took over {request.seconds:.0f} s") from None
            cause = signal.Signals(-status).name if status < 0 else f"exit status {status}"
            raise _Broke(f"crashed ({cause})") from None
        except ClusterError:
            raise
        except BaseException:
            self.close()  # it is still waiting for an answer
            raise
        if isinstance(reply, Raised):
            raise _Broke(f"raised {reply.error[:300]}")
        return reply

    def _answer(self, question: CountWords, frequencies: ClusterFrequencies) -> None:
        try:
            self._pipe.send_bytes(msgpack.encode(frequencies.of_words(question.words)))
        except ClusterError:
            # No counts make it give up the batch, which spares starting it again.
            self._pipe.send_bytes(msgpack.encode(None))
            self._pipe.recv_bytes()
            raise


# By process id, since a forked child must not talk to its parent's.
_idle: defaultdict[int, list[ExtractionProcess]] = defaultdict(list)


def default_processes() -> int:
    """A container sees all of its host's cores, hence the cap."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(cores, 8)


def start_in_advance(count: int = 1) -> None:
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
