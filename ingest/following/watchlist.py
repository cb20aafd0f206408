"""What the poller follows: it adopts indices that join a setup, and lets go of those that leave."""

import logging
import time
from dataclasses import dataclass, field

from swkeys.cluster.connection import ClusterError
from swkeys.cluster.frequencies import ClusterFrequencies
from swkeys.cluster.reading.indices import Index, resolve
from swkeys.cluster.reading.queries import search
from swkeys.cluster.setups import Setup
from swkeys.cluster.state import State
from swkeys.errors import SwkeysError
from swkeys.ingest.following.adoption import adopt_newcomer, bring_up_to_date, forget
from swkeys.ingest.following.followed import Followed, begin_sweep, whole_sweep
from swkeys.ingest.following.watch import Watch
from swkeys.ingest.tagging.batch import USEFUL_CORPUS, outgrown_up_to

log = logging.getLogger(__name__)

_SECONDS_BETWEEN_ADOPTION_TRIES = 5
_SECONDS_BETWEEN_GROWTH_CHECKS = 5
# Writers may still be finishing with an index that has left its alias.
_SECONDS_AFTER_LEAVING = 30
_ADOPTING_SECONDS_PER_ROUND = 1
_GROWN = "corpus grew"


@dataclass
class _Growth:
    frequencies: ClusterFrequencies
    checked: float = 0
    swept_up_to: int = 0


@dataclass
class Watchlist:
    state: State
    watches: dict[str, Watch] = field(default_factory=dict)
    setups: int = 0
    _next_try: dict[str, float] = field(default_factory=dict)
    _left: dict[str, float] = field(default_factory=dict)
    _orphaned: dict[str, float] = field(default_factory=dict)
    _growth: dict[str, _Growth] = field(default_factory=dict)

    def update(self) -> None:
        setups = self.state.find(Setup)
        records = {followed.identity: followed for followed in self.state.find(Followed)}
        self.setups = len(setups)
        watches: dict[str, Watch] = {}
        for setup in setups:
            try:
                watches |= self._watches_of(setup, records)
            except SwkeysError as error:  # the other setups go on
                log.warning("%s waits: %s", setup.name, error)
                watches |= {
                    i: watch for i, watch in self.watches.items() if watch.followed.setup == setup.name
                }
        self.watches = watches
        self._forget_orphans({setup.name for setup in setups}, records)

    def _forget_orphans(self, setups: set[str], records: dict[str, Followed]) -> None:
        """Left by a `setup` or `remove` that was interrupted."""
        now = time.monotonic()
        self._orphaned = {i: self._orphaned.get(i, now) for i, f in records.items() if f.setup not in setups}
        for identity, since in self._orphaned.items():
            if now - since > _SECONDS_AFTER_LEAVING:
                forget(self.state, identity)
        self._growth = {name: growth for name, growth in self._growth.items() if name in setups}

    def _watches_of(self, setup: Setup, records: dict[str, Followed]) -> dict[str, Watch]:
        members = {index.identity: index for index in resolve(self.state.cluster, setup.name).values()}
        deadline = time.monotonic() + _ADOPTING_SECONDS_PER_ROUND
        for identity, index in members.items():
            self._left.pop(identity, None)
            known = records.get(identity)
            if (not known or known.refusal) and time.monotonic() < deadline:
                self._adopt(setup, index, records)
        watches, digest = {}, setup.digest()
        for followed in [record for record in records.values() if record.setup == setup.name]:
            found = members.get(followed.identity) or self._departed(followed)
            if found is None or followed.refusal:
                continue
            if not digest == followed.digest == followed.swept_digest:
                followed = self._retag(setup, followed)
            watch = self.watches.get(followed.identity)
            if not watch or watch.followed.starts != followed.starts:
                watch = Watch(self.state, found, followed)
            watch.index, watch.followed = found, followed
            watches[followed.identity] = watch
        self._refresh_outgrown_tags(setup, list(watches.values()))
        return watches

    def _adopt(self, setup: Setup, index: Index, records: dict[str, Followed]) -> None:
        now = time.monotonic()
        self._next_try = {identity: when for identity, when in self._next_try.items() if when > now}
        if index.identity in self._next_try:
            return
        self._next_try[index.identity] = now + _SECONDS_BETWEEN_ADOPTION_TRIES
        try:
            followed = adopt_newcomer(self.state, setup, index)
        except ClusterError as error:
            log.warning("%s can't be followed yet: %s", index.name, error)
            return
        if not followed.refusal:
            log.info("Following %s, which joined %s", index.name, setup.name)
        elif followed.identity not in records:
            log.error("Not following a new index of %s: %s", setup.name, followed.refusal)
        records[followed.identity] = followed

    def _retag(self, setup: Setup, followed: Followed) -> Followed:
        """Listings lag, and the settings must not be put back to older ones."""
        latest = self.state.get(Setup, setup.name)
        try:
            return bring_up_to_date(self.state, latest, followed) if latest else followed
        except ClusterError as error:
            log.warning("%s can't be retagged yet: %s", followed.name, error)
            return followed

    def _departed(self, followed: Followed) -> Index | None:
        """An index that rolled out of its alias is followed until its last documents are tagged."""
        index = resolve(self.state.cluster, followed.name).get(followed.name)
        since = time.monotonic() - self._left.setdefault(followed.identity, time.monotonic())
        if index and index.identity == followed.identity and not followed.refusal:
            watch = self.watches.get(followed.identity)
            if since < _SECONDS_AFTER_LEAVING or not watch or not watch.is_caught_up():
                return index
        log.info("No longer following %s, which has left %s", followed.name, followed.setup)
        forget(self.state, followed.identity)
        del self._left[followed.identity]
        return None

    def _refresh_outgrown_tags(self, setup: Setup, watches: list[Watch]) -> None:
        growth = self._growth.get(setup.name)
        if not growth or growth.frequencies.setup != setup:
            growth = self._growth[setup.name] = _Growth(ClusterFrequencies(self.state.cluster, setup))
        # Tags become searchable some time after the change that brought them, so look once more then.
        quiet = all(watch.changed + _SECONDS_BETWEEN_GROWTH_CHECKS < growth.checked for watch in watches)
        if quiet or time.monotonic() < growth.checked + _SECONDS_BETWEEN_GROWTH_CHECKS:
            return
        growth.checked = time.monotonic()
        up_to = min(outgrown_up_to(growth.frequencies.documents()), USEFUL_CORPUS)
        if not up_to or up_to == growth.swept_up_to:
            return
        query = {"range": {f"{setup.target}.corpus_size": {"lte": up_to}}}
        body = {"size": 0, "query": query, "aggs": {"in": {"terms": {"field": "_index", "size": 1000}}}}
        reply = search(self.state.cluster, setup.name, body, ignore_unavailable=True)
        names = {bucket["key"] for bucket in reply.get("aggregations", {}).get("in", {}).get("buckets", [])}
        for watch in watches:
            if watch.index.name in names:
                sweep = whole_sweep(self.state, watch.index, query=query)
                watch.followed = begin_sweep(self.state, watch.followed, _GROWN, sweep)
        growth.swept_up_to = up_to
