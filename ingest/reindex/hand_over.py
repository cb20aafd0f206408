"""Ends a reindex: blocks the source, and moves the alias and the setup to the copy."""

from contextlib import suppress
from functools import partial

from msgspec.structs import replace

from swkeys.cluster.connection import ClusterError, Unavailable
from swkeys.cluster.connection.retries import with_retries
from swkeys.cluster.reading.checkpoints import whole_position
from swkeys.cluster.reading.indices import Index, describe
from swkeys.cluster.setups import Setup, change_setup, find_setup
from swkeys.cluster.state import State
from swkeys.cluster.writing.aliases import AliasMove, writes_in_flight_end
from swkeys.cluster.writing.mapping import complete_mapping
from swkeys.errors import SwkeysError
from swkeys.ingest.following.adoption import examine, unfollow
from swkeys.ingest.following.followed import Followed
from swkeys.ingest.reindex.lock import HeldLock, how_to_unblock, lift_block


class HandOver:
    def __init__(self, lock: HeldLock, source: Index, move: AliasMove | None, notes: list[str]) -> None:
        self.lock, self.source, self.move, self.notes = lock, source, move, notes
        self.state: State = lock.state
        self.cluster, self.dest = self.state.cluster, lock.record.dest
        self.aliases = describe(self.cluster, source.name)[1].aliases

    def freeze_source(self) -> None:
        if not describe(self.cluster, self.source.name, self.source.identity)[0].write_block:
            self.lock.update(blocked=True)
            # Returns when the writes that were under way have ended.
            reply = self.cluster.client.indices.add_block(index=self.source.name, block="write")
            if not reply.get("shards_acknowledged"):
                raise SwkeysError(f"Not all shards of {self.source.name} took the write block.")

        def require_settled() -> None:
            if not whole_position(self.cluster, self.source).settled:
                raise Unavailable(f"The last writes to {self.source.name} are not yet on every copy.")

        with_retries(require_settled)

    def put_to_use(self, copied_with: Setup, began_with: Setup | None) -> tuple[Setup, Followed]:
        """Returns the copy's setup, and its record. `began_with` is the source's as it was stored then."""
        former = find_setup(self.cluster, self.source.name)
        setup = self._setup_for_copy(self._latest(copied_with, began_with, former), former)
        if self.move:
            replaced = [
                self.source.name,
                *(old for old, new in setup.copies.items() if new == self.source.name),
            ]
            setup = replace(setup, copies=setup.copies | dict.fromkeys(replaced, self.dest))
        complete_mapping(self.cluster, self.dest, describe(self.cluster, self.dest)[1], setup)
        described = describe(self.state.cluster, self.dest)  # before any writer reaches it
        followed, _ = examine(self.state, setup, *described)
        followed.swept_digest = copied_with.digest()
        self.lock.update(dest_identity=None)
        self.state.put({followed.identity: followed})
        # A new setup comes before the move, so that the alias is never without one.
        change_setup(self.state, setup.name, lambda latest: None if latest else setup)
        if self.move:
            self._swap(self.move)
        has_moved = self.move and self.move.existed and former and former.name == self.source.name

        def with_last_changes(latest: Setup | None) -> Setup | None:
            if not former or not (has_moved or former.name == setup.name):
                return None
            stored = self.state.get(Setup, former.name) if has_moved else latest
            newest = self._latest(setup, former, stored)
            return replace(newest, name=setup.name, is_tenant=setup.is_tenant, copies=setup.copies)

        stored = change_setup(self.state, setup.name, with_last_changes)
        if has_moved:
            self.state.delete(Setup, [self.source.name])
        if has_moved or (self.move and former and former.name in self.aliases):
            unfollow(self.state, self.source.identity)
        return stored or setup, followed

    def _latest(self, ours: Setup, began_with: Setup | None, stored: Setup | None) -> Setup:
        # A copy can take hours, and must not undo what was done to the setup meanwhile.
        if not began_with or not stored or stored == began_with or stored.target != ours.target:
            return ours
        if replace(stored, profile=None) == replace(began_with, profile=None):
            return replace(ours, profile=stored.profile)
        self.notes.append(f"The settings of {stored.name} were changed during the copy, and those apply.")
        return replace(stored, is_tenant=False)

    def _setup_for_copy(self, ours: Setup, former: Setup | None) -> Setup:
        if covering := find_setup(self.cluster, self.dest):
            if former and former.name == covering.name:
                return replace(ours, name=covering.name)
            self.notes.append(f"{self.dest} belongs to the setup {covering.name}, whose settings now apply.")
            return covering
        if self.move and former and former.name in self.aliases:
            return replace(ours, name=former.name)
        if self.move and (self.move.is_alone or self.state.get(Setup, self.move.alias)):
            return replace(ours, name=self.move.alias)
        return replace(ours, name=self.dest)

    def _swap(self, move: AliasMove) -> None:
        # Whenever we can't be sure that no write will still reach the source, it stays blocked.
        source, lock, safe = self.source.name, self.lock, False
        unblock = how_to_unblock(source)
        try:
            if others := with_retries(partial(move.make, self.cluster, self.dest)):
                self.notes.append(f"The other aliases of {source} moved too: {', '.join(others)}.")
            with suppress(ClusterError):
                safe = writes_in_flight_end(self.cluster)
        except Unavailable as error:
            lock.update(blocked=False)
            raise SwkeysError(f"{error} See where {move.alias} points now. {unblock}") from None
        if lock.record.blocked and safe:
            with_retries(partial(lift_block, self.state, lock.record))
        elif lock.record.blocked:
            self.notes.append(f"Writes to {source} may still be on their way, so it stays blocked. {unblock}")
        lock.update(blocked=False)
        if not move.existed:
            self.notes.append(f"The alias is new. Writers that name {source} must now name {move.alias}.")
