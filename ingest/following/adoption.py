"""Checks a concrete index, adds our mapping, and starts following it."""

from itertools import chain, islice

from swkeys import mappings
from swkeys.cluster.connection import ClusterError, NotFound, Unavailable, path_of
from swkeys.cluster.reading import feed
from swkeys.cluster.reading.checkpoints import refresh_up_to, whole_position
from swkeys.cluster.reading.indices import Index, describe
from swkeys.cluster.setups import Setup
from swkeys.cluster.state import State
from swkeys.cluster.writing.safety import (
    Refusal,
    WriteMode,
    is_our_mapping,
    require_deadlines,
    require_every_field_visible,
    require_free_target,
    require_whole_source,
    shows_external_versions,
    write_mode_for,
)
from swkeys.cluster.writing.source import DocumentError, ForeignField, Source
from swkeys.ingest.claims.progress import Progress
from swkeys.ingest.following.followed import Followed, Sweep, amend, begin_sweep, whole_sweep
from swkeys.ingest.tagging.failures import Failure

_SHARDS_SAMPLED, _PAGES_SAMPLED = 3, 2


def examine(state: State, setup: Setup, name: str) -> tuple[Followed, list[Source]]:
    """The record that would follow the index from now on, and some of its documents. Raises `Refusal`."""
    cluster = state.cluster
    index, schema = describe(cluster, name)
    require_whole_source(cluster, index, schema)
    require_free_target(index, schema, setup.target)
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
    external = any(shows_external_versions(hits) for hits in samples)
    versioning = "external" if external and setup.versioning == "auto" else setup.versioning
    if write_mode_for(index, schema, versioning) is WriteMode.SAME_VERSION:
        require_deadlines(cluster, index)
    followed = Followed(
        identity=index.identity,
        name=name,
        setup=setup.name,
        digest=setup.digest(),
        swept_digest=setup.digest(),
        starts=starts,
        terms=[position.terms[shard] for shard in range(index.shards)],
        external_versions=external,
    )
    return followed, _sources(index, [hit for hits in samples for hit in hits], setup.target)


def _sources(index: Index, hits: list[feed.Revision], target: str) -> list[Source]:
    sources = []
    for hit in hits:
        try:
            sources.append(Source(hit.source, target))
        except ForeignField:
            raise Refusal(
                f"Documents of {index.name} have a field {target} of their own. Choose another --target."
            ) from None
        except DocumentError:
            continue  # it will be listed when its turn comes
    return sources


def add_mapping(state: State, name: str, target: str) -> None:
    if is_our_mapping(describe(state.cluster, name)[1].fields().get(target, {})):
        return
    try:
        state.cluster.request(
            "PUT", path_of(name, "_mapping"), {"properties": {target: mappings.load("tags")}}
        )
    except (Unavailable, NotFound):
        raise
    except ClusterError as error:
        raise Refusal(f"Our mapping can't be added to {name}. {error}") from None


def adopt_newcomer(state: State, setup: Setup, index: Index) -> Followed:
    """An index that joined the alias or pattern after setup: what it already holds is tagged as well."""
    try:
        followed, _ = examine(state, setup, index.name)
        add_mapping(state, index.name, setup.target)
        if max(followed.starts) >= 0:
            followed.sweeps["joined"] = Sweep(starts=[-1] * len(followed.starts), ends=followed.starts)
    except Refusal as refusal:
        followed = Followed(identity=index.identity, name=index.name, setup=setup.name, refusal=str(refusal))
    # Unless `setup` got there first.
    stored = state.update(
        Followed, followed.identity, lambda old: None if old and not old.refusal else followed, refresh=True
    )
    return stored or state.get(Followed, followed.identity) or followed


def bring_up_to_date(state: State, setup: Setup, followed: Followed) -> Followed:
    """Starts retagging if the settings, or the model, are no longer those of the index's tags."""
    digest = setup.digest()
    if followed.refusal or digest == followed.digest == followed.swept_digest:
        return followed
    # The digest changes first, so that a write under the old one is either in the sweep or read back.
    followed = amend(state, followed.identity, lambda latest: setattr(latest, "digest", digest)) or followed
    index, _ = describe(state.cluster, followed.name, followed.identity)
    sweep = whole_sweep(state, index, query=setup.is_tagged)
    return begin_sweep(state, followed, "settings changed", sweep, swept_digest=digest)


def forget(state: State, identity: str) -> None:
    state.delete(Followed, [identity])
    for record_type in (Progress, Failure):
        state.delete_found(record_type, {"term": {"identity": identity}})
