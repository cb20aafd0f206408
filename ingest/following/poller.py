"""The loop that every worker runs beside its tasks. The one that holds the lease watches the shards."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from swkeys.cluster import blobs
from swkeys.cluster.connection import Cluster
from swkeys.cluster.reading.checkpoints import positions
from swkeys.cluster.setups import used_blobs
from swkeys.cluster.state import NoStateIndex, State
from swkeys.errors import SwkeysError
from swkeys.ingest.claims.jobs import DECISIONS, PARENTS, Job, Send
from swkeys.ingest.following.presence import SECONDS_BETWEEN_BEATS, Presence
from swkeys.ingest.following.renewals import Renewal
from swkeys.ingest.following.watch import Watch, seconds_unanswered
from swkeys.ingest.following.watchlist import Watchlist
from swkeys.ingest.reindex.lock import lift_abandoned_blocks

log = logging.getLogger(__name__)

_TICK = 0.125  # two make the least time between refreshes, which is what tags wait for
_IDLE_AFTER_SECONDS = 30
# The polling budget: (least seconds between polls, most shards asked about in a second).
_BUSY_BUDGET, _IDLE_BUDGET = (0.1, 400), (0.5, 200)
_LEAST_SECONDS_BETWEEN_LISTINGS, _SECONDS_PER_INDEX_LISTED, _SECONDS_PER_SETUP_LISTED = 1, 0.01, 0.1
_SECONDS_BETWEEN_SWEEP_CHECKS, _SHARDS_SWEPT_AT_ONCE = 0.25, 16
_SECONDS_BETWEEN_CHORES = 10
_SECONDS_BETWEEN_SAME_WARNINGS = 30


class BrokerDown(SwkeysError):
    """`send` could not reach the broker. Another worker may reach the broker, so we give up the lease."""


class Poller:
    def __init__(self, cluster: Cluster, send: Send) -> None:
        self.state, self.send = State(cluster), send
        self.presence = Presence(self.state)
        self.watchlist: Watchlist | None = None
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._run, name="swkeys-poller", daemon=True)
        self._renewals: dict[str, Renewal] = {}
        self._last: dict[str, float] = {}
        self._warned: dict[str, float] = {}

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self._stop.set()
        self._thread.join(timeout=5)

    def _run(self) -> None:
        pause = 0.0
        while not self._stop.wait(pause):
            pause = SECONDS_BETWEEN_BEATS
            try:
                self.tick()
                pause = _TICK if self.watchlist else SECONDS_BETWEEN_BEATS / 4
            except NoStateIndex:
                pause, self.watchlist = SECONDS_BETWEEN_BEATS / 4, None
                self._every(
                    "wait", 3600, lambda: log.info("Nothing is set up yet. Waiting for swkeys setup.")
                )
            except SwkeysError as error:
                self._warn(str(error))
                if isinstance(error, BrokerDown):
                    self.watchlist = None
                    with self._surviving():
                        self.presence.step_down()
            except Exception:
                log.exception("The poller failed, and will try again")
        with self._surviving(), suppress(NoStateIndex):
            self.presence.leave()

    def tick(self) -> None:
        self._every("beat", SECONDS_BETWEEN_BEATS, self._beat)
        if not (watchlist := self.watchlist):
            return
        listing = (
            len(watchlist.watches) * _SECONDS_PER_INDEX_LISTED
            + len(watchlist.setups) * _SECONDS_PER_SETUP_LISTED
        )
        self._every("list", max(_LEAST_SECONDS_BETWEEN_LISTINGS, listing), watchlist.update)
        watches = list(watchlist.watches.values())
        self._poll(watches)
        for watch in watches:
            with self._surviving():
                watch.dispatch(self.send)
        self._every("sweep", _SECONDS_BETWEEN_SWEEP_CHECKS, lambda: self._sweep(watches))
        self._every("profiles", _LEAST_SECONDS_BETWEEN_LISTINGS, lambda: self._renew_profiles(watchlist))
        self._every("chores", _SECONDS_BETWEEN_CHORES, self._chores)

    def _every(self, name: str, seconds: float, do: Callable[[], object]) -> None:
        if time.monotonic() - self._last.get(name, -seconds) >= seconds:
            do()
            self._last[name] = time.monotonic()

    def _beat(self) -> None:
        watches = self.watchlist.watches if self.watchlist else {}
        lag = {identity: round(seconds, 1) for identity, watch in watches.items() if (seconds := watch.lag())}
        if not self.presence.beat(lag, seconds_unanswered(watches.values())):
            self.watchlist = None
        elif not self.watchlist:
            log.info("This worker now watches the shards")
            self.watchlist = Watchlist(self.state)
            self._last.pop("list", None)

    def _poll(self, watches: list[Watch]) -> None:
        now = time.monotonic()
        # In a backfill nearly every change is a write of ours, and no news.
        busy, idle = list[Watch](), list[Watch]()
        for watch in watches:
            is_busy = now - watch.changed < _IDLE_AFTER_SECONDS and not watch.is_backfilling()
            (busy if is_busy else idle).append(watch)
        due = []
        for group, (least, shards_per_second) in ((busy, _BUSY_BUDGET), (idle, _IDLE_BUDGET)):
            interval = max(least, sum(watch.index.shards for watch in group) / shards_per_second)
            due += [watch for watch in group if now - watch.polled >= interval]
        found = positions(self.state.cluster, [watch.index for watch in due])
        for watch in due:
            watch.polled = now
            if position := found.get(watch.index.identity):
                with self._surviving():
                    watch.observe(position)

    def _sweep(self, watches: list[Watch]) -> None:
        running, retagging = 0, set()
        for watch in (watch for watch in watches if watch.followed.sweeps):
            with self._surviving():
                if running < _SHARDS_SWEPT_AT_ONCE:
                    running += watch.dispatch_sweeps(self.send, gentle=False)
                # One shard of a setup at a time.
                if watch.setup.name not in retagging and watch.dispatch_sweeps(self.send, gentle=True):
                    retagging.add(watch.setup.name)

    def _renew_profiles(self, watchlist: Watchlist) -> None:
        self._renewals = {s.name: self._renewals.get(s.name) or Renewal() for s in watchlist.setups}
        for setup in watchlist.setups:
            watches = [watch for watch in watchlist.watches.values() if watch.setup.name == setup.name]
            with self._surviving():
                self._renewals[setup.name].check(self.state.cluster, setup, watches, self.send)

    def _chores(self) -> None:
        with self._surviving():
            lift_abandoned_blocks(self.state)
            self.presence.forget_the_dead()
            blobs.delete_unused(self.state, used_blobs(self.state.cluster))
        for setup in self.watchlist.setups if self.watchlist else ():
            if any(each.decisions for each in (setup, *setup.further)):
                self.send(Job("", setup.name, DECISIONS, 0, -1))
        for identity, watch in self.watchlist.watches.items() if self.watchlist else ():
            if watch.setup.parent_field and not watch.is_loading():
                self.send(Job(identity, watch.setup.name, PARENTS, 0, -1))

    @contextmanager
    def _surviving(self) -> Iterator[None]:
        """Turns an error into a warning, since one index in trouble must not hold up the others."""
        try:
            yield
        except BrokerDown:
            raise
        except SwkeysError as error:
            self._warn(str(error))

    def _warn(self, message: str) -> None:
        now = time.monotonic()
        self._warned = {m: at for m, at in self._warned.items() if now - at < _SECONDS_BETWEEN_SAME_WARNINGS}
        if message not in self._warned:
            self._warned[message] = now
            log.warning("%s", message)
