"""Copies an index into a new one, tagged, and moves an alias to it without losing a write."""

import time
from collections.abc import Callable
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from functools import partial

from msgspec.structs import replace

from swkeys.cluster import blobs
from swkeys.cluster.connection import Cluster, Denied, Unavailable
from swkeys.cluster.connection.retries import with_retries
from swkeys.cluster.reading.checkpoints import visible_checkpoints
from swkeys.cluster.reading.indices import Index, describe, resolve
from swkeys.cluster.reading.queries import count
from swkeys.cluster.setups import Setup, find_setup, list_setups
from swkeys.cluster.state import State
from swkeys.cluster.tenants import alias_filters
from swkeys.cluster.writing.aliases import AliasMove, require_plain_name, unharmed_aliases
from swkeys.cluster.writing.mapping import require_free_targets
from swkeys.cluster.writing.safety import (
    WriteMode,
    inferred_field,
    require_whole_source,
    require_write_back,
    write_mode_for,
)
from swkeys.cluster.writing.vectors import reprints_vectors
from swkeys.errors import SwkeysError
from swkeys.ingest.decisions.storing import with_own_decisions
from swkeys.ingest.extraction.process import default_processes, start_in_advance
from swkeys.ingest.following.adoption import examine, unfollow
from swkeys.ingest.profiles import with_profile
from swkeys.ingest.reindex import destination
from swkeys.ingest.reindex.destination import Design
from swkeys.ingest.reindex.earlier_copy import EarlierCopy
from swkeys.ingest.reindex.hand_over import HandOver
from swkeys.ingest.reindex.lock import HeldLock, how_to_unblock
from swkeys.ingest.reindex.shard_copy import Copy, ShardCopy
from swkeys.ingest.reindex.templates import Stated, stated_by_templates
from swkeys.ingest.reindex.watchdog import watching
from swkeys.ingest.setup import check_fields
from swkeys.ingest.tagging.batch import BatchTagger
from swkeys.ingest.tagging.matching import tag_matching

_MOST_ROUNDS, _FEW_ENOUGH_CHANGES = 10, 500


@dataclass
class ReindexReport:
    documents: int = 0
    resumed: int = 0
    """Of those, the ones that an interrupted run had copied."""
    failed: int = 0
    """Copied, but without tags."""
    blocked_seconds: float = 0
    notes: list[str] = field(default_factory=list)


class _Mismatch(SwkeysError):
    """The copy is not what was sent, so it is not worth resuming."""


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
        require_write_back(setup)
        if inferred := inferred_field(self.schema):
            raise SwkeysError(
                f"A copy of {source} would run the model of {inferred} again. Use setup and backfill."
            )
        require_plain_name(dest)
        if alias == dest:
            raise SwkeysError("The alias can't have the new index's name. Choose another.")
        if self.source.name == dest:
            raise SwkeysError(f"{source} is {dest} already. Name a new index.")
        filters = alias_filters(cluster, self.source.name)
        if len(filters) > 1 and (apart := [s.name for s in list_setups(cluster) if s.name in filters]):
            raise SwkeysError(
                f"{self.source.name} has tenants, and {apart[0]} has a setup of its own. One copy can't keep "
                "them apart. Copy it with the cluster's _reindex and move the aliases. Workers follow them."
            )
        self.move = AliasMove.plan(cluster, alias, self.source) if alias else None
        self.setup = replace(setup, name=self.source.name, is_tenant=False)
        self.stored = find_setup(cluster, self.source.name)
        self.report = ReindexReport()
        _, samples = examine(self.state, self.setup, *describe(cluster, self.source.name))
        self.report.notes += check_fields(self.setup, [self.schema], samples)

    def run(
        self,
        show: Callable[[int, int], object] = lambda done, total: None,
        say: Callable[[str], object] = lambda message: None,
    ) -> ReindexReport:
        """Copies the index, and returns a report. `say` gets what the user must know before the end, in case
        there is none.
        """
        self.state.create()
        lock = HeldLock(self.state, self.source, self.dest_name)
        with watching(self.cluster, self.dest_name, lambda: lock.record.blocked), lock, ExitStack() as stack:
            self._open_destination(lock, say)
            try:
                self._copy_all(lock.record.design, stack, show)
                hand_over = HandOver(lock, self.source, self.move, self.report.notes)
                began = time.monotonic()
                if self.move:
                    unblock = how_to_unblock(self.source.name)
                    say(f"Blocking writes briefly. If this is killed, check that they pass again. {unblock}")
                    hand_over.freeze_source()
                    self._catch_up()
                self._bring_into_service(lock.record.design)
                setup, followed = hand_over.put_to_use(self.setup, self.stored)
            except _Mismatch:
                lock.discard()
                raise
            except BaseException:
                if lock.record.dest_identity:
                    say(f"The unfinished {self.dest_name} is kept. Run this again to resume, or delete it.")
                raise
        if self.move:
            self.report.blocked_seconds = round(time.monotonic() - began, 2)
        setup = with_own_decisions(self.cluster, setup)
        untagged = {"bool": {"must_not": setup.is_tagged}}
        self.report.failed = tag_matching(BatchTagger(self.state, setup), followed, untagged).failed
        return self.report

    def _open_destination(self, lock: HeldLock, say: Callable[[str], object]) -> None:
        """Creates it, or takes over an empty one of the owner's or what an interrupted run left."""
        cluster, name, target = self.cluster, self.dest_name, self.setup.target
        is_resumed, aliases = lock.record.dest_identity is not None, []
        if is_resumed:
            say(f"Resuming: documents that {name} already holds are compared, and not written again.")
        elif resolve(cluster, name):
            self._take_prepared(lock)
        else:
            stated = self._stated_by_templates(say)
            lock.update(design=Design.of_templates(stated), is_creating=True)
            with unharmed_aliases(cluster, name, stated.aliases) as inert:
                destination.create(cluster, name, lock.record.design, self.source, self.schema, target, inert)
            aliases = list(stated.aliases)
        aliases += destination.hold_back(cluster, name)
        dest, schema = describe(cluster, name)
        lock.update(dest_identity=dest.identity, is_creating=False)
        unfollow(self.state, dest.identity)  # a worker may have taken it up, if it matches a pattern
        if dropped := sorted({*aliases} - ({self.move.alias, *self.schema.aliases} if self.move else set())):
            self.report.notes.append(f"{name} has not joined its template's aliases: {', '.join(dropped)}.")
        try:
            require_whole_source(dest, schema)  # a template may filter it
            destination.add_mappings(
                cluster, name, lock.record.design.inherited_mappings(self.schema, target)
            )
        except SwkeysError as error:
            if not is_resumed and not isinstance(error, Unavailable):
                lock.discard()
            raise

    def _take_prepared(self, lock: HeldLock) -> None:
        cluster, name = self.cluster, self.dest_name
        in_use = SwkeysError(
            f"{name} already exists and has documents or aliases, so it is left as it is. "
            "Name a new index, or an empty one with no alias."
        )
        if list(resolve(cluster, name)) != [name]:
            raise in_use
        dest, schema = describe(cluster, name)
        visible_checkpoints(cluster, dest)
        if schema.aliases or schema.timestamp_field or count(cluster, name, **dest.search_parameters()):
            raise in_use
        if self.state.get(Setup, name):
            raise SwkeysError(
                f"{name} is set up by itself. Run swkeys remove {name}, and give its options here."
            )
        require_whole_source(dest, schema)
        require_free_targets(name, schema, self.setup)
        lock.update(design=Design.of_prepared(dest, schema), dest_identity=dest.identity)

    def _stated_by_templates(self, say: Callable[[str], object]) -> Stated:
        try:
            stated = stated_by_templates(self.cluster, self.dest_name)
        except Denied:
            say(
                f"This user may not read index templates, so the source's settings and mapping win over "
                f"any for {self.dest_name}. To have others, create that index first."
            )
            return Stated({}, {}, {}, [])
        if stated.names:
            say(f"{self.dest_name} follows the template {', '.join(stated.names)}.")
        return stated

    def _copy_all(self, design: Design, stack: ExitStack, show: Callable[[int, int], object]) -> None:
        processes = min(default_processes(), self.source.shards)
        start_in_advance(processes)
        self.setup, unsaved = with_profile(self.cluster, self.setup)
        dest, dest_schema = describe(self.cluster, self.dest_name)
        self.copy = copy = Copy(
            tagger=BatchTagger(self.state, self.setup, unsaved),
            source=self.source,
            dest=dest,
            design=design,
            keep_versions=write_mode_for(self.source, self.schema, "auto") is WriteMode.SAME_VERSION,
            is_comparable=not reprints_vectors(dest, dest_schema),
            earlier=stack.enter_context(closing(EarlierCopy(self.setup.target))),
        )
        self.shards = [stack.enter_context(closing(ShardCopy(copy, n))) for n in range(self.source.shards)]
        self.pool = stack.enter_context(ThreadPoolExecutor(processes))
        stack.callback(copy.stopped.set)
        total = count(self.cluster, self.source.name)
        self.show: Callable[[], object] = lambda: show(sum(shard.read for shard in self.shards), total)
        copy.earlier.read(copy.read_back(), copy.checksum_in_dest)
        self._catch_up()
        for hits in copy.earlier.left_over():
            with_retries(partial(self.shards[0].delete, hits))
        self.report.resumed = sum(shard.kept for shard in self.shards)
        self._converge()
        self._verify_contents()
        self._converge()
        for content in unsaved:
            blobs.store(self.state, content)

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
        documents = checksum = 0
        for hits in self.copy.read_back():
            documents += len(hits)
            checksum += sum(map(self.copy.checksum_in_dest, hits))
        self._require_same(documents, sum(shard.documents() for shard in self.shards))
        if checksum != sum(shard.checksum() for shard in self.shards):
            raise self._mismatch("does not hold what was copied")

    def _require_same(self, documents: int, expected: int) -> None:
        if documents != expected:
            raise self._mismatch(f"has {documents:,} documents in place of {expected:,}")
        self.report.documents = documents

    def _mismatch(self, how: str) -> _Mismatch:
        advice = "Check that nothing else writes to it"
        if self.copy.dest.shards != self.source.shards:
            advice += ", and that no two documents share an id under different routing"
        again = "make it afresh and run this again" if self.copy.design.is_prepared else "run this again"
        return _Mismatch(f"{self.dest_name} {how}. {advice}. Then {again}.")

    def _bring_into_service(self, design: Design) -> None:
        cluster, dest = self.cluster, self.copy.dest
        with_retries(partial(visible_checkpoints, cluster, dest))
        copied = sum(shard.documents() for shard in self.shards)
        held = count(cluster, self.source.name, **self.source.search_parameters()) if self.move else copied
        self._require_same(count(cluster, dest.name, **dest.search_parameters()), held)
        self.copy.copy_new_mappings()
        destination.release(
            cluster, dest.name, design, describe(cluster, self.source.name, self.source.identity)[0]
        )
