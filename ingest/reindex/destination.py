"""Creates the index that a reindex copies into."""

from swkeys.cluster.connection import Cluster
from swkeys.cluster.reading.indices import Index, Schema, describe
from swkeys.cluster.writing.mapping import with_our_mapping

# Facts about one index, and not settings to pass on.
_NOT_COPIED = tuple(
    f"index.{prefix}"
    for prefix in (
        "blocks.",
        "creation_date",
        "frozen",
        "history.uuid",
        "lifecycle.indexing_complete",
        "provided_name",
        "remote_store.",
        "resize.",
        "routing.allocation.initial_recovery.",
        "search.throttled",
        "shrink.",
        "uuid",
        "verified_",
        "version.",
    )
)
_LIFECYCLE = ("index.lifecycle.", "index.plugins.index_state_management.", "index.opendistro.")
_WHILE_COPYING = {
    # From users' patterns and ours, which must not find half a copy.
    "index.hidden": True,
    "index.default_pipeline": "_none",
    "index.final_pipeline": "_none",
    "index.refresh_interval": "-1",
    # A document that was deleted and made again may come back with a lower version.
    "index.gc_deletes": "0s",
}


def create_like(cluster: Cluster, source: Index, schema: Schema, name: str, target: str) -> Index:
    settings = {k: v for k, v in source.settings.items() if not k.startswith(_NOT_COPIED + _LIFECYCLE)}
    body = {"settings": settings | _WHILE_COPYING, "mappings": with_our_mapping(schema.mappings, target)}
    cluster.client.indices.create(index=name, body=body)
    dest, created = describe(cluster, name)
    if created.aliases:  # from a template
        actions = [{"remove": {"index": name, "alias": alias}} for alias in created.aliases]
        cluster.client.indices.update_aliases(body={"actions": actions})
    return dest


def bring_into_service(cluster: Cluster, source: Index, dest: Index, target: str) -> None:
    """Gives it the source's settings that were held back, and any fields mapped since."""
    source, schema = describe(cluster, source.name, source.identity)
    cluster.client.indices.put_mapping(index=dest.name, body=with_our_mapping(schema.mappings, target))
    settings = {name: source.settings.get(name) for name in _WHILE_COPYING}
    settings |= {k: v for k, v in source.settings.items() if k.startswith(_LIFECYCLE)}
    settings = {k: v for k, v in settings.items() if not k.startswith(_NOT_COPIED)}
    cluster.client.indices.put_settings(index=dest.name, body=settings)
