"""The record of a concrete index that we follow, with its lanes: the live one, and any sweeps."""

import secrets
from collections.abc import Callable
from typing import Any

import msgspec

from swkeys.cluster.reading.checkpoints import visible_checkpoints
from swkeys.cluster.reading.indices import Index
from swkeys.cluster.state import Record, State
from swkeys.ingest.claims.progress import Progress, progress_key

LIVE = "live"


class Sweep(msgspec.Struct, kw_only=True):
    """One pass over documents that were already there, from `starts` to `ends` on each shard."""

    starts: list[int]
    ends: list[int]
    lane: str = msgspec.field(default_factory=lambda: secrets.token_hex(6))
    query: dict[str, Any] | None = None
    force: bool = False
    rate: float | None = None
    documents: int | None = None
    automatic: bool = True
    """Begun by us and not by `backfill`, so nobody waits for its result."""
    by_workers: bool = True

    def span(self, shard: int) -> tuple[int, int]:
        return self.starts[shard], self.ends[shard]


class Followed(Record, kw_only=True, tag="index"):
    identity: str
    name: str
    setup: str
    digest: str = ""
    """Of the settings that workers must tag with."""
    swept_digest: str = ""
    """Of the settings that its older tags have been, or are being, brought to."""
    starts: list[int] = msgspec.field(default_factory=list)
    """For each shard, the live lane takes the changes after this."""
    terms: list[int] = msgspec.field(default_factory=list)
    sweeps: dict[str, Sweep] = msgspec.field(default_factory=dict)
    """By purpose."""
    external_versions: bool = False
    refusal: str | None = None
    """Why it is not followed after all."""

    def lanes(self) -> list[str]:
        return [LIVE, *(sweep.lane for sweep in self.sweeps.values())]

    def sweep_of(self, lane: str) -> Sweep | None:
        return next((sweep for sweep in self.sweeps.values() if sweep.lane == lane), None)

    def progress_keys(self, lane: str) -> list[str]:
        return [progress_key(self.identity, lane, shard) for shard in range(len(self.starts))]

    def progress(self, state: State, lane: str) -> list[Progress]:
        """Of each shard."""
        found = state.get_many(Progress, self.progress_keys(lane))
        return [progress or Progress(identity=self.identity) for progress in found]


def is_finished(sweep: Sweep, progress: list[Progress]) -> bool:
    return not any(part.unfinished(sweep.span(shard)) for shard, part in enumerate(progress))


def whole_sweep(state: State, index: Index, **details: Any) -> Sweep:
    ends = visible_checkpoints(state.cluster, index)
    return Sweep(starts=[-1] * len(ends), ends=ends, **details)


def amend(state: State, identity: str, change: Callable[[Followed], object]) -> Followed | None:
    """Changes the record in place, if it still exists."""

    def changed(followed: Followed | None) -> Followed | None:
        if followed:
            change(followed)
        return followed

    return state.update(Followed, identity, changed, refresh=True)


def begin_sweep(state: State, followed: Followed, purpose: str, sweep: Sweep, **fields: Any) -> Followed:
    """Replaces any sweep of that purpose, and sets the record's `fields` in the same write."""

    def begin(latest: Followed) -> None:
        latest.sweeps[purpose] = sweep
        for name, value in fields.items():
            setattr(latest, name, value)

    amended = amend(state, followed.identity, begin) or followed
    if replaced := followed.sweeps.get(purpose):
        state.delete(Progress, followed.progress_keys(replaced.lane))
    return amended


def end_sweep(state: State, followed: Followed, lane: str) -> None:
    def end(latest: Followed) -> None:
        latest.sweeps = {purpose: sweep for purpose, sweep in latest.sweeps.items() if sweep.lane != lane}

    amend(state, followed.identity, end)
    state.delete(Progress, followed.progress_keys(lane))
