"""Checks a concrete index, adds our mapping, and starts following it."""

from collections.abc import Sequence
from itertools import chain, islice

from msgspec.structs import replace

from swkeys.cluster.connection import ClusterError, Unavailable
from swkeys.cluster.failures import Failure
from swkeys.cluster.parents import drop_parents
from swkeys.cluster.reading import feed
from swkeys.cluster.reading.checkpoints import all_visible_checkpoints, refresh_up_to, whole_position
from swkeys.cluster.reading.indices import Index, Schema, describe, resolve
from swkeys.cluster.reading.queries import count_by_index
from swkeys.cluster.setups import Setup, change_setup
from swkeys.cluster.state import State
from swkeys.cluster.writing.mapping import complete_mapping, has_our_mapping, is_guessed, require_free_targets
from swkeys.cluster.writing.safety import (
    Refusal,
    WriteMode,
    require_deadlines,
    require_every_field_visible,
    require_whole_source,
    versioning_of,
    write_mode_for,
)
from swkeys.cluster.writing.source import DocumentError, ForeignField, Source
from swkeys.ingest.claims.progress import Progress
from swkeys.ingest.following.followed import RETAGGING, Followed, amend, begin_sweeps, whole_sweep

_SHARDS_SAMPLED, _PAGES_SAMPLED = 3, 2


def examine(state: State, setup: Setup, index: Index, schema: Schema) -> tuple[Followed, list[Source]]:
    """Returns the record that would follow the index from now on, and some of its documents. Raises
    `Refusal`.
    """
    cluster, name = state.cluster, index.name
    require_whole_source(index, schema)
    require_free_targets(name, schema, setup)
    try:
        position = whole_position(cluster, index)
        refresh_up_to(cluster, index, position)
    except ClusterError as error:
        if isinstance(error, Unavailable):
            raise
        raise Refusal(
            f"Changes to {name} can't be followed without its _stats and _refresh, which serverless "
            f"offerings lack and which need the monitor and maintenance privileges. {error}"
        ) from None
    require_every_field_visible(cluster, index)
    starts = [position.checkpoints[shard] for shard in range(index.shards)]
    samples = [
        list(chain(*islice(feed.read_all(cluster, index, shard, (-1, upto)), _PAGES_SAMPLED)))
        for shard, upto in enumerate(starts[:_SHARDS_SAMPLED])
    ]
    external = any(versioning_of("auto", hits) == "external" for hits in samples)
    versioning = versioning_of(setup.versioning, (), seen_external=external)
    if write_mode_for(index, schema, versioning) is WriteMode.SAME_VERSION:
        require_deadlines(cluster, index)
    followed = Followed(
        identity=index.for_tenant(setup.tenant).identity,
        name=name,
        setup=setup.name,
        digest=setup.digest(),
        swept_digest=setup.digest(),
        starts=starts,
        terms=[position.terms[shard] for shard in range(index.shards)],
        external_versions=external,
    )
    sources = [_sources(index, schema, [*chain(*samples)], each) for each in setup.of_every_target()]
    return followed, sources[0]


def _sources(index: Index, schema: Schema, hits: list[feed.Revision], setup: Setup) -> list[Source]:
    target = setup.target
    refusal = Refusal(
        f"Documents of {index.name} have a field {target} of their own. Choose another --target."
    )
    sources = []
    for hit in hits:
        try:
            nested = setup.nested
            found = (
                Source(hit.source, None).chunks(nested, target) if nested else [Source(hit.source, target)]
            )
        except ForeignField:
            raise refusal from None
        except DocumentError:
            continue  # it will be listed when its turn comes
        if any(s.tags and "fingerprint" not in s.tags for s in found) and not has_our_mapping(schema, target):
            raise refusal
        sources += found
    return sources


def map_newcomer(state: State, setup: Setup, name: str) -> None:
    """Adds our mapping to an index that joined the alias or pattern after setup. Raises `Refusal`."""
    cluster = state.cluster
    schema = describe(cluster, name)[1]
    require_free_targets(name, schema, setup)
    if setup.has_guessed_mapping or not is_guessed(schema, setup.target):
        complete_mapping(cluster, name, schema, setup)
        return
    # The facet of such a copy is reached through a field alias, which its siblings then need as well.
    setup = replace(setup, has_guessed_mapping=True)
    for sibling in resolve(cluster, setup.name):
        if has_our_mapping(schema := describe(cluster, sibling)[1], setup.target):
            complete_mapping(cluster, sibling, schema, setup)
    change_setup(state, setup.name, lambda old: old and replace(old, has_guessed_mapping=True))


def adopt_newcomer(state: State, setup: Setup, index: Index) -> Followed:
    """Follows an index that joined the alias or pattern after setup, and has what it holds tagged too."""
    try:
        followed, _ = examine(state, setup, *describe(state.cluster, index.name))
        map_newcomer(state, setup, index.name)
        if max(followed.starts) >= 0:
            followed.sweeps["joined"] = whole_sweep(followed.starts)
    except Refusal as refusal:
        followed = Followed(identity=index.identity, name=index.name, setup=setup.name, refusal=str(refusal))
    # Unless `setup` got there first.
    stored = state.update(
        Followed, followed.identity, lambda old: None if old and not old.refusal else followed, refresh=True
    )
    return stored or state.get(Followed, followed.identity) or followed


def bring_up_to_date(state: State, setup: Setup, indices: Sequence[Index]) -> dict[str, Followed]:
    """Starts retagging where the settings, profile or model are no longer those of an index's tags.

    Returns the setup's records of these indices. One that is blocked or closed waits for a later call.
    """
    digest, found = setup.digest(), state.get_many(Followed, [index.identity for index in indices])
    records = {f.identity: f for f in found if f and f.setup == setup.name and not f.refusal}
    # The digest changes first, so that a write under the old one is either in the sweep or read back.
    behind = [identity for identity, followed in records.items() if followed.digest != digest]
    records |= amend(state, behind, lambda latest: setattr(latest, "digest", digest))
    unswept = {identity for identity, followed in records.items() if followed.swept_digest != digest}
    due = [index for index in indices if index.identity in unswept and not index.write_block]
    if not (ends := all_visible_checkpoints(state.cluster, due)):
        return records
    members = resolve(state.cluster, setup.name)
    tagged = count_by_index(state.cluster, setup.name, setup.is_tagged, len(members))
    sweeps = {
        index.identity: whole_sweep(
            ends[index.identity], query=setup.is_tagged, documents=documents, gentle=True
        )
        if (documents := tagged.get(index.name))
        else None
        for index in due
        if index.identity in ends
    }
    return records | begin_sweeps(state, RETAGGING, sweeps, swept_digest=digest)


def unfollow(state: State, identity: str) -> None:
    """Deletes the record of a followed index, with its progress and failures."""
    state.delete(Followed, [identity])
    drop_parents(state, identity)
    for record_type in (Progress, Failure):
        state.delete_found(record_type, {"term": {"identity": identity}})
