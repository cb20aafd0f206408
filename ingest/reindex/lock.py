"""Records a running reindex, so that one which is killed leaves no write block and can be run again."""

import logging
import secrets
import time
from contextlib import ExitStack
from typing import Any, Self

from msgspec.structs import replace

from swkeys.cluster.reading.indices import Index, describe, resolve
from swkeys.cluster.state import Record, State
from swkeys.errors import SwkeysError
from swkeys.ingest.claims import heartbeat

log = logging.getLogger(__name__)

LOCK_SECONDS = 15


class ReindexLock(Record, kw_only=True, tag="reindex"):
    source: str
    source_identity: str
    dest: str
    dest_identity: str | None = None
    """Set while the copy is ours alone, and may be deleted."""
    holder: str
    expires: float
    blocked: bool = False


def lift_block(state: State, lock: ReindexLock) -> None:
    source = resolve(state.cluster, lock.source).get(lock.source)
    if source and source.identity == lock.source_identity:
        state.cluster.client.indices.put_settings(index=lock.source, body={"index.blocks.write": None})


def lift_abandoned_blocks(state: State) -> None:
    def disown(lock: ReindexLock | None) -> ReindexLock | None:
        if not lock or not lock.blocked or lock.expires > time.time():
            return None
        lock.holder = ""  # so that a reindex which was only paused does not go on to swap
        return lock

    for listed in state.find(ReindexLock):
        if listed.blocked and (lock := state.update(ReindexLock, listed.dest, disown)):
            log.warning("A reindex of %s was abandoned; lifting its write block", lock.source)
            lift_block(state, lock)
            lock.blocked = False
            state.put({lock.dest: lock})


class HeldLock:
    """Clears up after a killed reindex on entry, and after this one on exit."""

    def __init__(self, state: State, source: Index, dest: str) -> None:
        self.state, self._stack = state, ExitStack()
        self.record = ReindexLock(
            source=source.name,
            source_identity=source.identity,
            dest=dest,
            holder=secrets.token_hex(6),
            expires=0,
        )

    def __enter__(self) -> Self:
        dest = self.record.dest
        if abandoned := self._wait_out_the_holder():
            self._undo(abandoned)
        if resolve(self.state.cluster, dest):
            raise SwkeysError(f"{dest} already exists, and is left as it is. Name a new index.")

        def take(lock: ReindexLock | None) -> ReindexLock:
            if lock and lock.expires > time.time():
                raise _taken(dest)
            return replace(self.record, expires=time.time() + LOCK_SECONDS)

        self.state.update(ReindexLock, dest, take)
        self._stack.enter_context(heartbeat.every(LOCK_SECONDS / 4, self.update))
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()
        self._undo(self.record)

    def update(self, **fields: Any) -> None:
        """Renews the lock too. Raises if it has been taken from us."""

        def updated(lock: ReindexLock | None) -> ReindexLock:
            if not lock or lock.holder != self.record.holder:
                raise SwkeysError("This reindex was paused for so long that it was given up. Run it again.")
            return replace(lock, expires=time.time() + LOCK_SECONDS, **fields)

        self.state.update(ReindexLock, self.record.dest, updated, refresh=True)
        for name, value in fields.items():
            setattr(self.record, name, value)

    def _wait_out_the_holder(self) -> ReindexLock | None:
        first = lock = self.state.get(ReindexLock, self.record.dest)
        while first and lock and lock.expires > time.time():
            if lock.expires != first.expires:
                raise _taken(lock.dest)
            time.sleep(0.5)
            lock = self.state.get(ReindexLock, self.record.dest)
        return lock

    def _undo(self, lock: ReindexLock) -> None:
        if lock.blocked:
            lift_block(self.state, lock)
        copy = resolve(self.state.cluster, lock.dest).get(lock.dest)
        # With an alias, someone has put it to use.
        if (
            copy
            and copy.identity == lock.dest_identity
            and not describe(self.state.cluster, copy.name)[1].aliases
        ):
            self.state.cluster.client.indices.delete(index=copy.name)
        latest = self.state.get(ReindexLock, lock.dest)
        if latest and latest.holder in (lock.holder, ""):
            self.state.delete(ReindexLock, [lock.dest])


def _taken(dest: str) -> SwkeysError:
    return SwkeysError(f"Another reindex into {dest} is running. Let it finish, or stop it.")
