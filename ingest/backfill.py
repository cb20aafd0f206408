"""Tags the documents that are already there, through the workers or in this process."""

import hashlib
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any

import msgspec

from swkeys.cluster.connection import Cluster, ClusterError, Unavailable, path_of
from swkeys.cluster.reading.checkpoints import visible_checkpoints
from swkeys.cluster.reading.indices import Index, current, describe, resolve
from swkeys.cluster.reading.queries import count
from swkeys.cluster.setups import Setup, load_setup
from swkeys.cluster.state import State
from swkeys.errors import SwkeysError
from swkeys.ingest.claims.progress import Progress
from swkeys.ingest.claims.work import Job, Worker
from swkeys.ingest.extraction.process import start_in_advance
from swkeys.ingest.following.adoption import adopt_newcomer, bring_up_to_date
from swkeys.ingest.following.followed import (
    LIVE,
    Followed,
    Sweep,
    amend,
    begin_sweep,
    end_sweep,
    is_finished,
    whole_sweep,
)
from swkeys.ingest.following.presence import living_workers, nudge_poller

_SECONDS_BETWEEN_LOOKS = 0.2
_LONGEST_STALL, _LONGEST_WAIT_FOR_A_WORKER = 600, 30
_RESUME = "Run the same command again to resume."


@dataclass
class BackfillReport:
    documents: int = 0
    read: int = 0
    tagged: int = 0
    failed: int = 0
    resumed: bool = False
    waiting_for: str | None = None
    skipped: dict[str, str] = field(default_factory=dict)
    """Indices that can't be written to, with the reason."""


@dataclass
class _Part:
    """One lane of one index."""

    index: Index
    followed: Followed
    sweep: Sweep
    unfinished: list[int]
    progress: list[Progress] = field(default_factory=list)

    def job(self, shard: int) -> Job:
        return Job(
            self.followed.identity, self.followed.setup, self.sweep.lane, shard, self.sweep.ends[shard]
        )


class Backfill:
    """Its progress is kept in the cluster, so the same request resumes where any interruption left it."""

    def __init__(
        self,
        cluster: Cluster,
        name: str,
        *,
        query: dict[str, Any] | None = None,
        force: bool = False,
        rate: float | None = None,
        processes: int | None = None,
    ) -> None:
        """With `processes` it runs inline. Without, the workers do it."""
        if rate is not None and not 0.1 <= rate <= 1e9:
            raise SwkeysError(f"The rate is {rate}. Give 0.1 documents a second or more, or no rate.")
        self.cluster, self.state, self.name = cluster, State(cluster), name
        self.setup: Setup = load_setup(cluster, name)
        self.query, self.force, self.rate, self.processes = query, force, rate, processes
        request = msgspec.json.encode([query, force], order="sorted")
        self.purpose = f"backfill {hashlib.blake2b(request, digest_size=4).hexdigest()}"
        self.report, self._began = BackfillReport(), time.time()
        self._worker_seen = time.monotonic()

    def run(self, show: Callable[[BackfillReport], object] = lambda report: None) -> BackfillReport:
        start_in_advance(self.processes or 0)
        indices = resolve(self.cluster, self.name).values()
        parts = [part for index in indices if (part := self._begin(index))]
        self.report.documents = sum(part.sweep.documents or 0 for part in parts)
        if not self.processes:
            nudge_poller(self.state)
        try:
            self._wait_until_done(parts, lambda: show(self._tally(parts)))
        except KeyboardInterrupt:
            for part in parts:
                self._assign(part.followed, by_workers=False)
            raise
        for part in parts:
            end_sweep(self.state, part.followed, part.sweep.lane)
        if self.processes and not self.query:
            self._catch_up(parts)
        for part in parts:
            with suppress(ClusterError):
                self.cluster.request("POST", path_of(part.index.name, "_refresh"))
        return self.report

    def _begin(self, index: Index) -> _Part | None:
        followed = self.state.get(Followed, index.identity)
        if not followed or followed.refusal:
            followed = adopt_newcomer(self.state, self.setup, index)
        index, schema = describe(self.cluster, index.name, index.identity)
        if reason := followed.refusal or _why_unwritable(index, followed, self.setup):
            self.report.skipped[index.name] = reason
            return None
        followed = bring_up_to_date(self.state, self.setup, followed)
        sweep = followed.sweeps.get(self.purpose)
        if sweep and not is_finished(sweep, followed.progress(self.state, sweep.lane)):
            self.report.resumed = True
            self._assign(followed, by_workers=not self.processes)
        else:
            sweep = whole_sweep(self.state, index, query=self.query, force=self.force, rate=self.rate)
            sweep.automatic, sweep.by_workers = False, not self.processes
            sweep.documents = count(self.cluster, index.name, self.query, schema.filter_of(self.setup.name))
            followed = begin_sweep(self.state, followed, self.purpose, sweep)
        return _Part(index, followed, sweep, list(range(index.shards)))

    def _assign(self, followed: Followed, *, by_workers: bool) -> None:
        def assign(latest: Followed) -> None:
            if sweep := latest.sweeps.get(self.purpose):
                sweep.by_workers, sweep.rate = by_workers, self.rate

        amend(self.state, followed.identity, assign)

    def _catch_up(self, parts: list[_Part]) -> None:
        """No worker may be running, and what was edited during the sweep has moved past its end."""
        lanes = []
        for part in parts:
            with suppress(ClusterError):  # a worker will get to it
                ends = visible_checkpoints(self.cluster, part.index)
                live = Sweep(lane=LIVE, starts=part.followed.starts, ends=ends)
                lanes.append(_Part(part.index, part.followed, live, list(range(part.index.shards))))
                # This sweep has done all that those were for.
                for sweep in part.followed.sweeps.values():
                    if sweep.automatic and not self.report.resumed:
                        end_sweep(self.state, part.followed, sweep.lane)
        self._wait_until_done(lanes, lambda: None)

    def _wait_until_done(self, parts: list[_Part], show: Callable[[], object]) -> None:
        moved, before = time.monotonic(), None
        with self._working_inline(parts) as pause:
            while True:
                try:
                    self._look_at(parts)
                except Unavailable as error:
                    self.report.waiting_for = str(error)
                show()
                if not any(part.unfinished for part in parts):
                    return
                if (now := [[shard.done for shard in part.progress] for part in parts]) != before:
                    moved, before = time.monotonic(), now
                self._give_up_if_stalled(time.monotonic() - moved)
                pause()

    def _look_at(self, parts: list[_Part]) -> None:
        self.report.waiting_for = None
        for part in (part for part in parts if part.unfinished):
            found = part.followed.progress(self.state, part.sweep.lane)
            if not (latest := self.state.get(Followed, part.followed.identity)):
                raise SwkeysError(f"{part.index.name} is no longer followed: it was deleted or removed.")
            if part.sweep.lane not in latest.lanes():  # the same command, run twice, saw it end first
                part.unfinished = []
                continue
            part.progress = found
            part.unfinished = [s for s in part.unfinished if part.progress[s].unfinished(part.sweep.span(s))]
            for shard in part.unfinished:
                progress = part.progress[shard]
                self.report.waiting_for = progress.error or self.report.waiting_for
                if progress.refused_at > self._began:
                    raise SwkeysError(f"{progress.error} {_RESUME}")
            if self.report.waiting_for:
                current(self.cluster, part.index)

    def _give_up_if_stalled(self, stalled_seconds: float) -> None:
        if stalled_seconds > _LONGEST_STALL:
            reason = self.report.waiting_for or "Check swkeys status and the workers' logs."
            raise SwkeysError(f"Nothing was tagged for {_LONGEST_STALL} s. {reason} {_RESUME}")
        if self.processes or self.report.waiting_for or stalled_seconds < 2:
            return
        if living_workers(self.state):
            self._worker_seen = time.monotonic()
            return
        self.report.waiting_for = "No worker is running. Start swkeys worker, or use --inline."
        if min(stalled_seconds, time.monotonic() - self._worker_seen) > _LONGEST_WAIT_FOR_A_WORKER:
            raise SwkeysError(f"{self.report.waiting_for} A worker that starts takes this backfill up.")

    def _tally(self, parts: list[_Part]) -> BackfillReport:
        shards = [shard for part in parts for shard in part.progress]
        for name in ("read", "tagged", "failed"):
            setattr(self.report, name, sum(getattr(shard, name) for shard in shards))
        return self.report

    @contextmanager
    def _working_inline(self, parts: list[_Part]) -> Iterator[Callable[[], object]]:
        """Gives a function that waits a moment, and raises what any thread raised."""
        if not self.processes:
            # Sooner at first, so that a small index is not kept waiting.
            began = time.monotonic()
            yield lambda: time.sleep(min((time.monotonic() - began) / 20 + 0.01, _SECONDS_BETWEEN_LOOKS))
            return
        worker, ended = Worker(self.cluster), threading.Event()

        def keep_working() -> None:
            while not ended.is_set():
                worked = False
                for job in [part.job(shard) for part in parts for shard in part.unfinished]:
                    with suppress(Unavailable):
                        while not ended.is_set() and worker.work(job):
                            worked = True
                ended.wait(0 if worked else _SECONDS_BETWEEN_LOOKS)

        with ThreadPoolExecutor(self.processes) as pool:
            threads = [pool.submit(keep_working) for _ in range(self.processes)]
            try:
                yield lambda: [
                    t.result() for t in wait(threads, _SECONDS_BETWEEN_LOOKS, FIRST_EXCEPTION).done
                ]
            finally:
                ended.set()


def _why_unwritable(index: Index, followed: Followed, setup: Setup) -> str | None:
    if followed.setup != setup.name:
        return f"{index.name} is followed as part of {followed.setup}. Backfill it under that name."
    if index.write_block:
        return f"{index.name} has {index.write_block} set. Lift it, and backfill again."
    return None
