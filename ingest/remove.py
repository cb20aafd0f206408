"""Stops following, and on request takes our fields out of the documents."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from msgspec.structs import replace

from swkeys.cluster import blobs
from swkeys.cluster.connection import Cluster
from swkeys.cluster.connection.retries import with_retries
from swkeys.cluster.decisions import count_decisions
from swkeys.cluster.reading import feed
from swkeys.cluster.reading.checkpoints import visible_checkpoints
from swkeys.cluster.reading.indices import describe, resolve
from swkeys.cluster.reading.queries import all_of, count
from swkeys.cluster.setups import (
    Setup,
    Versioning,
    change_setup,
    indices_of,
    load_setup,
    setups_sharing,
    used_blobs,
)
from swkeys.cluster.state import State
from swkeys.cluster.teaching import drop_teaching
from swkeys.cluster.tenants import alias_filters
from swkeys.cluster.writing.mapping import has_our_mapping, is_our_mapping
from swkeys.cluster.writing.nested import NestedTags, nested_around
from swkeys.cluster.writing.safety import require_whole_source, versioning_of, write_mode_for
from swkeys.cluster.writing.source import DocumentError, Source
from swkeys.cluster.writing.write_back import Change, write_back
from swkeys.errors import SwkeysError
from swkeys.ingest.claims.pace import Pace
from swkeys.ingest.claims.progress import Progress
from swkeys.ingest.decisions import drop_decisions
from swkeys.ingest.following.adoption import bring_up_to_date, unfollow
from swkeys.ingest.following.followed import Followed

_MOST_ROUNDS = 5
_LONGEST_WAIT_FOR_WORKERS = 300


@dataclass
class RemovalReport:
    was_set_up: bool
    cleared: int = 0
    left: int = 0
    """Documents that still have our field."""
    reason: str | None = None


def remove(
    cluster: Cluster,
    name: str,
    *,
    fields: bool,
    decisions: bool = False,
    show: Callable[[int], object] = lambda cleared: None,
) -> RemovalReport:
    """Deletes a setup. Taking the fields out needs no setup, so it can be resumed, or asked for later.

    A setup that has decisions is removed only with `decisions`, since those can't be made again.
    """
    state = State(cluster)
    setup = state.get(Setup, name)
    names = resolve(cluster, name).keys()
    if not setup:
        filters = alias_filters(cluster, name)
        if other := next(
            (s for s in setups_sharing(cluster, name) if not {name, s.name} <= filters.keys()), None
        ):
            raise SwkeysError(f"{name} is set up as {other.name}. Run: swkeys remove '{other.name}'")
        if not fields or not names:
            raise SwkeysError(f"{name} is not set up. swkeys status lists what is.")
    every = setup.of_every_target() if setup else []
    for each in () if decisions else every:
        _require_no_decisions(state, each, "" if each is setup else f" --target {each.target}")
    records = [followed for followed in state.find(Followed) if followed.setup == name]
    state.delete(Setup, [name])
    _wait_for_workers(state, records)
    for followed in records:
        unfollow(state, followed.identity)
    state.delete(Pace, [name])
    drop_teaching(state, name)
    for each in every:
        drop_decisions(cluster, each)
    if setup:
        blobs.delete_unused(state, used_blobs(cluster), at_once=True)
    report = RemovalReport(was_set_up=setup is not None)
    external = {followed.name for followed in records if followed.external_versions}
    versioning = setup.versioning if setup else "auto"
    for index_name in names if fields else ():
        known = versioning_of(versioning, (), seen_external=index_name in external)
        for target, field in describe(cluster, index_name)[1].fields().items():
            if is_our_mapping(field):
                _clear(cluster, index_name, name, target, known, report, show)
    return report


def remove_further(
    cluster: Cluster,
    name: str,
    target: str,
    *,
    fields: bool,
    decisions: bool = False,
    show: Callable[[int], object] = lambda cleared: None,
) -> RemovalReport:
    """Stops tagging into one further field. With `fields` it can be run again, to take out what is left."""
    state, setup = State(cluster), load_setup(cluster, name)
    if target == setup.target:
        raise SwkeysError(
            f"{target} is the first tag field of {name}. Leave out --target to remove them all."
        )
    mapped = [
        index
        for index in resolve(cluster, setup.name)
        if has_our_mapping(describe(cluster, index)[1], target)
    ]
    if not (fields and mapped):
        load_setup(cluster, name, target)
    if (removed := setup.of_target(target)) and not decisions:
        _require_no_decisions(state, removed, f" --target {target}")

    def without(latest: Setup | None) -> Setup | None:
        return latest and replace(latest, further=tuple(f for f in latest.further if f.target != target))

    report = RemovalReport(was_set_up=removed is not None)
    setup = change_setup(state, setup.name, without) or setup
    records = list(bring_up_to_date(state, setup, indices_of(cluster, setup)).values())
    _wait_for_workers(state, records)
    if removed:
        drop_decisions(cluster, removed)
    external = {followed.name for followed in records if followed.external_versions}
    for index_name in mapped if fields else ():
        known = versioning_of(setup.versioning, (), seen_external=index_name in external)
        _clear(cluster, index_name, setup.name, target, known, report, show)
    return report


def _require_no_decisions(state: State, setup: Setup, option: str) -> None:
    if decided := count_decisions(state, setup):
        raise SwkeysError(
            f"{setup.name} has {decided:,} decisions from review or teaching, which would be lost. Save them "
            f"with swkeys decisions '{setup.name}'{option} --export FILE, and then add --decisions. "
            "Nothing was changed."
        )


def _wait_for_workers(state: State, records: list[Followed]) -> None:
    # Without the setup no new range is claimed, but one that was may still be written.
    deadline = time.monotonic() + _LONGEST_WAIT_FOR_WORKERS
    for followed in records:
        keys = [key for lane in followed.lanes() for key in followed.progress_keys(lane)]
        while time.monotonic() < deadline and any(
            progress and progress.working(time.time()) for progress in state.get_many(Progress, keys)
        ):
            time.sleep(0.2)


def _clearing(hit: feed.Revision, target: str, nested: str | None) -> Change:
    if not nested:
        return Change(hit, Source(hit.source, target), None)
    source = Source(hit.source, None)
    return Change(
        hit, source, None, {target: NestedTags(nested, [None] * len(source.chunks(nested, target)))}
    )


def _clear(
    cluster: Cluster,
    name: str,
    alias: str,
    target: str,
    versioning: Versioning,
    report: RemovalReport,
    show: Callable[[int], object],
) -> None:
    """Takes our field out of an index's documents: all of them, unless `alias` has a filter."""
    index, schema = describe(cluster, name)
    ours = [{"exists": {"field": f"{target}.{part}"}} for part in ("fingerprint", "terms")]
    nested, query = next(iter(nested_around(schema, target)), None), {"bool": {"should": ours}}
    tagged = all_of(
        {"nested": {"path": nested, "query": query}} if nested else query, schema.filter_of(alias)
    )
    require_whole_source(index, schema)
    starts = [-1] * index.shards
    # A document that is edited as we go keeps its tags, and moves past the end of this round.
    for _ in range(_MOST_ROUNDS):
        if (ends := visible_checkpoints(cluster, index)) == starts:
            break
        for shard, span in enumerate(zip(starts, ends, strict=True)):
            for hits in feed.read_all(cluster, index, shard, span, tagged):
                versioning = versioning_of(versioning, hits)
                changes = []
                for hit in hits:
                    try:
                        changes.append(_clearing(hit, target, nested))
                    except DocumentError as error:
                        report.reason = str(error)
                mode = write_mode_for(index, schema, versioning)
                for result in with_retries(partial(write_back, cluster, index, schema, mode, changes)):
                    report.cleared += isinstance(result, int)
                    report.reason = str(result) if isinstance(result, DocumentError) else report.reason
                show(report.cleared)
        starts = ends
    visible_checkpoints(cluster, index)
    report.left += count(cluster, name, tagged)
