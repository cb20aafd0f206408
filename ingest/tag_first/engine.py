"""Tags batches of incoming documents with an index's current setup, and never raises."""

import logging
import math
import threading
import time
from collections.abc import Sequence
from typing import NamedTuple

from swkeys.cluster.connection import Cluster
from swkeys.cluster.decisions import Address, Located, decisions_for
from swkeys.cluster.setups import Setup, indices_of, load_setup
from swkeys.cluster.state import State
from swkeys.cluster.tags import document_of, value_at
from swkeys.errors import SwkeysError
from swkeys.ingest.extraction.process import borrowed_extraction, close_idle, start_in_advance
from swkeys.ingest.extraction.starting import start_template
from swkeys.ingest.following.adoption import bring_up_to_date
from swkeys.ingest.profiles import LEAST_DOCUMENTS, renew_profile
from swkeys.ingest.tag_first.incoming import Incoming, Opened, Result, opened
from swkeys.ingest.tag_first.readiness import ready_names
from swkeys.ingest.tagging.documents import DocumentTagger, Outcome
from swkeys.keywords.core.sharing import sharing
from swkeys.keywords.core.types import TextError

log = logging.getLogger(__name__)

_SECONDS_BETWEEN_LOOKS = 2
# A cluster that is slow to fail must not hold the writer up for much of its time.
_LEAST_PAUSE, _PAUSE_PER_SECOND_LOST = 2, 4


class _Current(NamedTuple):
    tagger: DocumentTagger
    ready: frozenset[str]
    until: float


class Engine:
    """The tagger of incoming batches. Threads may share it. With `processes`, extraction runs in that many
    other processes.
    """

    def __init__(self, cluster: Cluster, index: str, processes: int = 0) -> None:
        self.cluster, self.index, self.processes = cluster, index, processes
        self._current: _Current | None = None
        self._trouble, self._paused_until = "", -math.inf
        self._may_learn = True
        self._looking, self._learning = threading.Lock(), threading.Lock()
        self._extracting = threading.Semaphore(processes)
        if processes > 1:
            start_template()
        start_in_advance(min(processes, 1))  # a small input needs no more

    def awaits_profile(self) -> bool:
        """Returns whether the next batch would teach the setup its first profile, and so had better
        be large.
        """
        current = self._guarded_look()
        return bool(current and self._may_learn and not current.tagger.setup.profile)

    def tag(self, batch: Sequence[Incoming]) -> list[Result]:
        if batch and (current := self._guarded_look()):
            began = time.monotonic()
            try:
                with sharing({} if current.tagger.further else None):
                    return self._tag(batch, current)
            except Exception as error:
                self._pause(error, began)
        return [Result(incoming.source, self._trouble) for incoming in batch]

    def _guarded_look(self) -> _Current | None:
        with self._looking:
            if (began := time.monotonic()) < self._paused_until:
                return None
            try:
                return self._current if self._current and began < self._current.until else self._look()
            except Exception as error:
                self._pause(error, began)
                return None

    def _look(self) -> _Current:
        setup, last = load_setup(self.cluster, self.index), self._current
        if last and last.tagger.setup == setup:
            tagger = last.tagger
        else:
            tagger = DocumentTagger(self.cluster, setup, first=True)
            if last:
                tagger.keep_counts_of(last.tagger)
        ready = ready_names(self.cluster, setup)
        self._current = _Current(tagger, ready, time.monotonic() + _SECONDS_BETWEEN_LOOKS)
        return self._current

    def _pause(self, error: Exception, began: float) -> None:
        now = time.monotonic()
        self._trouble = _reason(error)
        self._paused_until = now + max(_LEAST_PAUSE, (now - began) * _PAUSE_PER_SECOND_LOST)

    def _tag(self, batch: Sequence[Incoming], current: _Current) -> list[Result]:
        results = self._tag_field(batch, current.tagger, current.ready, may_learn=True)
        for tagger in (self._current or current).tagger.further:  # with any profile that was just learned
            if tagger.setup.nested:  # the workers tag those
                continue
            tagged = [each._replace(source=done.source) for each, done in zip(batch, results, strict=True)]
            again = zip(results, self._tag_field(tagged, tagger, current.ready), strict=True)
            results = [Result(then.source, first.problem or then.problem) for first, then in again]
        return results

    def _tag_field(
        self,
        batch: Sequence[Incoming],
        tagger: DocumentTagger,
        ready: frozenset[str],
        *,
        may_learn: bool = False,
    ) -> list[Result]:
        results = [Result(incoming.source) for incoming in batch]
        waiting: dict[int, Opened] = {}
        for place, incoming in enumerate(batch):
            try:
                if (name := incoming.destination or self.index) not in ready:
                    raise SwkeysError(f"{name} is no index of {tagger.setup.name} with our mapping.")
                if document := opened(incoming, tagger.setup):
                    waiting[place] = document
            except Exception as error:
                results[place] = Result(incoming.source, _reason(error))
        if tagger.setup.decisions:
            waiting |= self._with_choices(tagger.setup, batch, waiting)
        documents = list(waiting.values())
        if may_learn and not tagger.setup.profile and len(documents) >= LEAST_DOCUMENTS:
            tagger = self._with_first_profile(tagger, documents)
        for (place, document), outcome in zip(waiting.items(), self._extract(tagger, documents), strict=True):
            if isinstance(outcome, TextError):
                results[place] = Result(batch[place].source, str(outcome))
            elif outcome:
                results[place] = Result(document.with_tags(outcome))
        return results

    def _with_choices(
        self, setup: Setup, batch: Sequence[Incoming], waiting: dict[int, Opened]
    ) -> dict[int, Opened]:
        """Returns the documents that have an id, each with what was decided about its tags."""
        named = {}
        for place, document in waiting.items():
            if (incoming := batch[place]).id is not None:
                routing = None if incoming.routing is None else str(incoming.routing)
                address = Address(incoming.destination or self.index, str(incoming.id), routing)
                named[place] = Located(address, document_of(document.content, setup))
        decided = decisions_for(State(self.cluster), setup, list(named.values()))
        return {
            place: waiting[place]._replace(choices=its.choices())
            for place, its in zip(named, decided, strict=True)
        }

    def _with_first_profile(self, tagger: DocumentTagger, documents: Sequence[Opened]) -> DocumentTagger:
        """Returns a tagger with a profile of these documents. Else a worker would learn one from the first
        load, and then tag all of that again.
        """
        state, setup = State(self.cluster), tagger.setup
        with self._learning:
            if self._may_learn:
                self._may_learn = False
                try:
                    if renewed := renew_profile(
                        state, setup, [document_of(d.content, setup) for d in documents]
                    ):
                        bring_up_to_date(state, renewed, indices_of(self.cluster, renewed))
                except SwkeysError as error:
                    log.warning(
                        "%s has no profile yet, so a worker may retag this load. %s", setup.name, error
                    )
                finally:
                    if not self.processes:
                        close_idle()
                with self._looking:
                    self._look()
        return self._current.tagger if self._current else tagger

    def _extract(self, tagger: DocumentTagger, documents: Sequence[Opened]) -> list[Outcome]:
        contents, choices = [d.content for d in documents], [d.choices for d in documents]
        if self.processes:
            checked = [
                tagger.pending(d.content, value_at(d.content, tagger.setup.target), choices=d.choices)
                for d in documents
            ]
            with self._extracting, borrowed_extraction() as extraction:
                outcomes = iter(extraction.make_tags(tagger.collection, list(filter(None, checked))))
            return [next(outcomes) if pending else None for pending in checked]
        try:
            return tagger.tag_many(contents, choices)
        except SwkeysError:
            raise
        except Exception as error:
            if len(documents) == 1:
                return [TextError(_reason(error))]
        return [outcome for document in documents for outcome in self._extract(tagger, [document])]


def _reason(error: Exception) -> str:
    if isinstance(error, SwkeysError):
        return str(error)
    log.debug("Tagging failed", exc_info=error)
    return f"Tagging raised {type(error).__name__}."
