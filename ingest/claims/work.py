"""The unit of all work, in a Celery task or inline: claim a range of one shard, tag it, record it as done."""

import logging
import secrets
import threading
import time
from collections.abc import Callable
from typing import Any, NamedTuple

from swkeys.cluster.connection import Cluster, NotFound
from swkeys.cluster.reading import feed
from swkeys.cluster.reading.indices import Index, Schema, describe
from swkeys.cluster.reading.queries import all_of
from swkeys.cluster.setups import Setup
from swkeys.cluster.state import State
from swkeys.cluster.writing.safety import (
    Refusal,
    WriteMode,
    require_whole_source,
    shows_external_versions,
    write_mode_for,
)
from swkeys.errors import SwkeysError
from swkeys.ingest.claims import heartbeat, pace, ranges
from swkeys.ingest.claims.progress import CLAIM_SECONDS, Progress, progress_key
from swkeys.ingest.claims.ranges import SeqRange
from swkeys.ingest.extraction.process import ExtractionProcess, borrowed_extraction
from swkeys.ingest.following.followed import LIVE, Followed, Sweep, amend
from swkeys.ingest.tagging.batch import BatchTagger, Tally

log = logging.getLogger(__name__)

_MOST_TAGGERS = 8
_MOST_SPANS_SKIPPED = 50


class Job(NamedTuple):
    """A message: there may be work on this shard. It holds identifiers only."""

    identity: str
    setup: str
    lane: str
    shard: int
    horizon: int
    chain: float = 0


class Worker:
    """Does jobs. Threads may share it."""

    def __init__(self, cluster: Cluster) -> None:
        self.state = State(cluster)
        self._taggers: dict[str, BatchTagger] = {}
        self._lock = threading.Lock()

    def work(self, job: Job, hand_on: Callable[[Job], object] = lambda job: None) -> bool:
        """Does one page, and returns whether there was one. `hand_on` gets a job if there are more."""
        setup, followed = self.state.get(Setup, job.setup), self.state.get(Followed, job.identity)
        if not setup or not followed or followed.refusal or followed.setup != job.setup:
            return False
        sweep, tagger = followed.sweep_of(job.lane), self.tagger(setup)
        # A digest of its own means that this worker is of another release, or the settings are just changing.
        if (job.lane != LIVE and not sweep) or tagger.digest != followed.digest:
            return False
        if sweep and job.chain and not sweep.by_workers:
            return False
        with borrowed_extraction() as extraction:
            return _Step(self.state, job, followed, sweep, hand_on).take(tagger, extraction)

    def tagger(self, setup: Setup) -> BatchTagger:
        with self._lock:
            tagger = self._taggers.pop(setup.name, None)
            if not tagger or tagger.setup != setup:
                tagger = BatchTagger(self.state, setup)
            self._taggers[setup.name] = tagger
            if len(self._taggers) > _MOST_TAGGERS:
                del self._taggers[next(iter(self._taggers))]
            return tagger


def checked_write_mode(
    state: State, setup: Setup, followed: Followed, index: Index, schema: Schema, hits: list[feed.Revision]
) -> WriteMode:
    """Judged afresh for every batch: the index's owner may change it at any time."""
    require_whole_source(state.cluster, index, schema)
    if setup.versioning != "auto":
        return write_mode_for(index, schema, setup.versioning)
    external = followed.external_versions
    if not external and (external := shows_external_versions(hits)):
        amend(state, followed.identity, lambda latest: setattr(latest, "external_versions", True))
    return write_mode_for(index, schema, "external" if external else "auto")


class _Step:
    def __init__(
        self,
        state: State,
        job: Job,
        followed: Followed,
        sweep: Sweep | None,
        hand_on: Callable[[Job], object],
    ) -> None:
        self.state, self.job, self.followed, self.sweep, self.hand_on = state, job, followed, sweep, hand_on
        self.start = (sweep or followed).starts[job.shard]
        self.rate = sweep.rate if sweep else None
        self.token = secrets.token_hex(6)

    def take(self, tagger: BatchTagger, extraction: ExtractionProcess) -> bool:
        progress = self.state.update(Progress, self._key(self.job.lane), self._claim)
        if not progress or self.token not in progress.claims:
            return False
        span, size = progress.claims[self.token].span, self._size(progress)
        if self.rate and (busy_until := pace.reserve(self.state, self.job.setup, size / self.rate)):
            self._release(lambda latest: setattr(latest, "not_before", busy_until))
            return False
        # Looked at again after the claim, since `remove` waits only for the claims that it finds.
        if not self.state.get(Setup, self.job.setup):
            self._release(lambda latest: None)
            return False
        # Handed on before the work and not after, so that every free worker joins in.
        if self.job.chain >= progress.chain and self._has_more(progress):
            self.hand_on(self.job)
        try:
            with heartbeat.every(CLAIM_SECONDS / 4, self._renew):
                index, schema = describe(self.state.cluster, self.followed.name, self.job.identity)
                query = self._query(schema, progress, span)
                page = feed.read(self.state.cluster, index, self.job.shard, span, size, query)
                mode = checked_write_mode(self.state, tagger.setup, self.followed, index, schema, page.hits)
                force = bool(self.sweep and self.sweep.force)
                tally = tagger.tag(index, mode, self.job.shard, page.hits, extraction, force=force)
        except Exception as error:
            self._back_off(error)
            return False
        if self.rate:
            pace.refund(self.state, self.job.setup, (size - len(page.hits)) / self.rate)
        self._finish(index, span, page, tally, ranges.length(progress.unfinished((span[0], page.upto))))
        return True

    def _key(self, lane: str) -> str:
        return progress_key(self.job.identity, lane, self.job.shard)

    def _size(self, progress: Progress) -> int:
        return min(progress.page.limit, max(1, int(self.rate))) if self.rate else progress.page.limit

    def _has_more(self, progress: Progress) -> bool:
        return bool(progress.unclaimed((self.start, progress.horizon), time.time()))

    def _claim(self, progress: Progress | None) -> Progress | None:
        progress, now = progress or Progress(identity=self.job.identity), time.time()
        newer = self.job.chain > progress.chain
        progress.chain = max(progress.chain, self.job.chain)
        progress.horizon = max(progress.horizon, self.job.horizon)
        width = int(min(progress.page.documents, self._size(progress)) * progress.page.spread)
        claimed = now >= progress.not_before and progress.claim(self.token, self.start, width, now)
        return progress if claimed or newer else None

    def _renew(self) -> None:
        def renewed(progress: Progress | None) -> Progress | None:
            if not progress or self.token not in progress.claims:
                return None
            progress.claims[self.token].expires = time.time() + CLAIM_SECONDS
            return progress

        self.state.update(Progress, self._key(self.job.lane), renewed)

    def _release(self, change: Callable[[Progress], object]) -> Progress | None:
        def released(progress: Progress | None) -> Progress | None:
            if progress:
                progress.claims.pop(self.token, None)
                change(progress)
            return progress

        return self.state.update(Progress, self._key(self.job.lane), released)

    def _query(self, schema: Schema, progress: Progress, span: SeqRange) -> dict[str, Any]:
        finished = ranges.longest(ranges.gaps(span, progress.unfinished(span)), _MOST_SPANS_SKIPPED)
        skipped = {"bool": {"must_not": [feed.between(*part) for part in finished]}} if finished else None
        return all_of(self.sweep.query if self.sweep else None, schema.filter_of(self.job.setup), skipped)

    def _back_off(self, error: Exception) -> None:
        where = f"{self.followed.name} shard {self.job.shard}"
        if isinstance(error, SwkeysError):
            reason = str(error)
            level = logging.ERROR if isinstance(error, Refusal) else logging.WARNING
            log.log(logging.INFO if isinstance(error, NotFound) else level, "%s waits: %s", where, reason)
        else:
            reason = f"A fault in swkeys ({type(error).__name__}). See the worker's log."
            log.error("%s failed", where, exc_info=error)
        self._release(lambda progress: progress.back_off(reason, isinstance(error, Refusal), time.time()))

    def _finish(self, index: Index, span: SeqRange, page: feed.Page, tally: Tally, width: int) -> None:
        read = (span[0], page.upto)
        # If the settings changed as we worked, the sweep for the new ones may have begun before our
        # writes. They must then come back through the live lane.
        latest = self.state.get(Followed, self.job.identity) if self.sweep or tally.settled else None
        settled = []
        if latest and latest.digest == self.followed.digest:
            # An unsynced write can be lost in a crash, and its number be given to another.
            if index.setting("translog.durability").lower() != "async":
                settled = ranges.runs(tally.settled)
            if self.sweep and not self.sweep.query:
                settled.append(read)

        def add_to_live(live: Progress | None) -> Progress:
            live = live or Progress(identity=self.job.identity)
            live.add_done(settled)
            live.tagged += tally.tagged
            return live

        def finish(progress: Progress) -> None:
            progress.add_done([read] if self.sweep else [read, *settled])
            progress.page = progress.page.learned_from(page.hits, width)
            progress.errors, progress.error, progress.refused_at = 0, None, 0
            progress.read += len(page.hits)
            progress.tagged += tally.tagged
            progress.failed += tally.failed

        if self.sweep and latest and (settled or tally.tagged):
            self.state.update(Progress, self._key(LIVE), add_to_live)
        progress = self._release(finish)
        log.debug("%s shard %d: read %d, tagged %d", index.name, self.job.shard, len(page.hits), tally.tagged)
        if progress and page.upto < span[1] and self._has_more(progress):
            self.hand_on(self.job._replace(chain=time.time()))
