"""Copies an index into a new one, tagged, and moves an alias to it without losing a write."""

import time
from collections.abc import Callable
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass, field
from functools import partial

from msgspec.structs import replace

from swkeys.cluster import blobs
from swkeys.cluster.connection import Cluster, ClusterError, Unavailable
from swkeys.cluster.connection.retries import with_retries
from swkeys.cluster.reading import feed
from swkeys.cluster.reading.checkpoints import visible_checkpoints, whole_position
from swkeys.cluster.reading.indices import Index, describe, resolve
from swkeys.cluster.reading.queries import count
from swkeys.cluster.setups import Setup, find_setup
from swkeys.cluster.state import State
from swkeys.cluster.writing.aliases import AliasMove, require_plain_name, writes_in_flight_end
from swkeys.cluster.writing.mapping import complete_mapping
from swkeys.cluster.writing.safety import WriteMode, require_whole_source, write_mode_for
from swkeys.errors import SwkeysError
from swkeys.ingest.extraction.process import default_processes, start_in_advance
from swkeys.ingest.following.adoption import examine
from swkeys.ingest.following.followed import Followed
from swkeys.ingest.profiles import with_profile
from swkeys.ingest.reindex.destination import bring_into_service, create_like
from swkeys.ingest.reindex.lock import HeldLock, lift_block
from swkeys.ingest.reindex.shard_copy import Copy, ShardCopy
from swkeys.ingest.retry import tag_matching
from swkeys.ingest.setup import check_fields
from swkeys.ingest.tagging.batch import BatchTagger

_MOST_ROUNDS, _FEW_ENOUGH_CHANGES = 10, 500


@dataclass
class ReindexReport:
    documents: int = 0
    failed: int = 0
    """Copied, but without tags."""
    blocked_seconds: float = 0
    notes: list[str] = field(default_factory=list)


def single_index(cluster: Cluster, name: str) -> Index:
    indices = list(resolve(cluster, name).values())
    if len(indices) != 1:
        raise SwkeysError(f"{name} stands for {len(indices)} indices. Name one index that exists.")
    return indices[0]


class Reindex:
    """The source is never deleted, and its documents are never written to."""

    def __init__(self, cluster: Cluster, source: str, dest: str, alias: str | None, setup: Setup) -> None:
        self.cluster, self.state, self.dest_name = cluster, State(cluster), dest
        self.source, self.schema = describe(cluster, single_index(cluster, source).name)
        if self.schema.timestamp_field:
            raise SwkeysError(f"{source} is a data stream, which is tagged in place. Use setup and backfill.")
        require_plain_name(dest)
        if alias == dest:
            raise SwkeysError("The alias can't have the new index's name. Choose another.")
        self.move = AliasMove.plan(cluster, alias, self.source, self.schema) if alias else None
        self.setup = replace(setup, name=self.source.name)
        self.report = ReindexReport()
        _, samples = examine(self.state, self.setup, self.source.name)
        self.report.notes += check_fields(self.setup, [self.schema], samples)

    def run(self, show: Callable[[int, int], object] = lambda done, total: None) -> ReindexReport:
        processes = min(default_processes(), self.source.shards)
        self.state.create()
        with ExitStack() as stack:
            lock = stack.enter_context(HeldLock(self.state, self.source, self.dest_name))
            start_in_advance(processes)
            self.setup, unsaved = with_profile(self.cluster, self.setup)
            dest = create_like(self.cluster, self.source, self.schema, self.dest_name, self.setup.target)
            lock.update(dest_identity=dest.identity)
            require_whole_source(self.cluster, *describe(self.cluster, dest.name))  # a template may filter it
            keep_versions = write_mode_for(self.source, self.schema, "auto") is WriteMode.SAME_VERSION
            self.copy = Copy(BatchTagger(self.state, self.setup, unsaved), self.source, dest, keep_versions)
            numbers = range(self.source.shards)
            self.shards = [stack.enter_context(closing(ShardCopy(self.copy, shard))) for shard in numbers]
            self.pool = stack.enter_context(ThreadPoolExecutor(processes))
            stack.callback(self.copy.stopped.set)
            total = count(self.cluster, self.source.name)
            self.show: Callable[[], object] = lambda: show(sum(shard.read for shard in self.shards), total)
            self._converge()
            self._verify_contents()
            self._converge()
            for content in unsaved:
                blobs.store(self.state, content)
            setup, followed = self._hand_over(lock)
        untagged = {"bool": {"must_not": setup.is_tagged}}
        self.report.failed = tag_matching(BatchTagger(self.state, setup), followed, untagged).failed
        return self.report

    def _converge(self) -> None:
        for _ in range(_MOST_ROUNDS):
            if self._catch_up() <= _FEW_ENOUGH_CHANGES:
                return

    def _catch_up(self) -> int:
        before = sum(shard.read for shard in self.shards)
        ends = with_retries(partial(visible_checkpoints, self.cluster, self.source))
        running = {
            self.pool.submit(shard.catch_up, end) for shard, end in zip(self.shards, ends, strict=True)
        }
        while running:
            done, running = wait(running, 0.2, FIRST_EXCEPTION)
            for future in done:
                future.result()
            self.show()
        return sum(shard.read for shard in self.shards) - before

    def _verify_contents(self) -> None:
        """Reads the whole copy back, and compares ids, routing, versions and bytes with what was sent."""
        copy, documents, checksum = self.copy, 0, 0
        for shard, end in enumerate(with_retries(partial(visible_checkpoints, self.cluster, copy.dest))):
            for hits in feed.read_all(self.cluster, copy.dest, shard, (-1, end)):
                documents += len(hits)
                checksum += sum(copy.checksum(hit, copy.whole_source(copy.dest, hit)) for hit in hits)
        self._require_same(documents, sum(shard.documents() for shard in self.shards))
        if checksum != sum(shard.checksum() for shard in self.shards):
            raise SwkeysError(
                f"{copy.dest.name} does not hold what was copied. Check that nothing else writes to it."
            )

    def _require_same(self, documents: int, expected: int) -> None:
        if documents != expected:
            raise SwkeysError(
                f"{self.dest_name} has {documents:,} documents in place of {expected:,}. "
                "Check that nothing else writes to it, and run this again."
            )
        self.report.documents = documents

    def _hand_over(self, lock: HeldLock) -> tuple[Setup, Followed]:
        cluster, dest, began = self.cluster, self.copy.dest, time.monotonic()
        if self.move:
            self._freeze_source(lock)
            self._catch_up()
        with_retries(partial(visible_checkpoints, cluster, dest))
        copied = sum(shard.documents() for shard in self.shards)
        held = count(cluster, self.source.name, **self.source.search_parameters()) if self.move else copied
        self._require_same(count(cluster, dest.name, **dest.search_parameters()), held)
        bring_into_service(cluster, self.source, dest, self.setup.target)
        complete_mapping(cluster, dest.name, describe(cluster, dest.name)[1], self.setup)
        setup = replace(self.setup, name=self._setup_name())
        followed, _ = examine(self.state, setup, dest.name)  # before any writer reaches it
        lock.update(dest_identity=None)
        if self.move:
            self._swap(self.move, lock)
            self.report.blocked_seconds = round(time.monotonic() - began, 2)
        self.state.put({followed.identity: followed})
        self.state.put({setup.name: setup})
        return setup, followed

    def _freeze_source(self, lock: HeldLock) -> None:
        if not describe(self.cluster, self.source.name, self.source.identity)[0].write_block:
            lock.update(blocked=True)
            # Returns when the writes that were under way have ended.
            reply = self.cluster.client.indices.add_block(index=self.source.name, block="write")
            if not reply.get("shards_acknowledged"):
                raise SwkeysError(
                    f"Not all shards of {self.source.name} took the write block. Run this again."
                )

        def require_settled() -> None:
            if not whole_position(self.cluster, self.source).settled:
                raise Unavailable(f"The last writes to {self.source.name} are not yet on every copy.")

        with_retries(require_settled)

    def _setup_name(self) -> str:
        if covering := find_setup(self.cluster, self.dest_name):
            return covering.name
        if self.move and (self.move.is_alone or self.state.get(Setup, self.move.alias)):
            return self.move.alias
        return self.dest_name

    def _swap(self, move: AliasMove, lock: HeldLock) -> None:
        """Whenever we can't be sure that no write will still reach the source, it stays blocked."""
        source, safe = self.source.name, False
        unblock = f'To lift the write block: PUT {source}/_settings {{"index.blocks.write": null}}'
        try:
            with_retries(partial(move.make, self.cluster, self.dest_name))
            with suppress(ClusterError):
                safe = writes_in_flight_end(self.cluster)
        except Unavailable as error:
            lock.update(blocked=False)
            raise SwkeysError(f"{error} See where {move.alias} points now. {unblock}") from None
        if lock.record.blocked and safe:
            with_retries(partial(lift_block, self.state, lock.record))
        elif lock.record.blocked:
            self.report.notes.append(
                f"Writes to {source} may still be on their way, so it stays blocked. {unblock}"
            )
        lock.update(blocked=False)
        if not move.existed:
            self.report.notes.append(
                f"The alias is new. Writers that name {source} must now name {move.alias}."
            )
        if others := sorted(self.schema.aliases.keys() - {move.alias}):
            self.report.notes.append(f"These aliases still point at {source}: {', '.join(others)}.")
