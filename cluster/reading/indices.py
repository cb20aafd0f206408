"""Concrete indices: which ones a name stands for, and their settings and fields."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from swkeys.cluster.connection import Cluster, NotFound
from swkeys.errors import SwkeysError

_SECONDS = {"nanos": 1e-9, "micros": 1e-6, "ms": 1e-3, "s": 1, "m": 60, "h": 3600, "d": 86400}
_TEXT_TYPES = ("text", "match_only_text", "search_as_you_type")
_LONGEST_PATH = 1000
_IN_BRIEF = (
    "uuid",
    "history.uuid",
    "number_of_shards",
    "creation_date",
    "refresh_interval",
    "search.default_pipeline",
    "max_result_window",
    "remote_store.enabled",
    "blocks.*",
)


@dataclass(frozen=True)
class Index:
    name: str
    settings: Mapping[str, Any]
    """They are flat, and leave out the defaults."""
    tenant: str = ""
    """The filtered alias whose part of the index this stands for, if that alias has a setup of its own."""

    def setting(self, name: str, default: str = "") -> str:
        return str(self.settings.get(f"index.{name}", default))

    def seconds(self, name: str, default: str) -> float:
        value = self.setting(name, default).strip().lower()
        number = value.rstrip("abcdefghijklmnopqrstuvwxyz")
        return float(number) * _SECONDS.get(value[len(number) :], 1)

    @property
    def identity(self) -> str:
        """Returns the key of our records of it.

        It changes whenever sequence numbers start over, as in a restore.
        """
        whole = ".".join(filter(None, (self.setting("uuid"), self.setting("history.uuid"))))
        return f"{whole}/{self.tenant}" if self.tenant else whole

    def for_tenant(self, tenant: str) -> "Index":
        return Index(self.name, self.settings, tenant)

    @property
    def shards(self) -> int:
        return int(self.setting("number_of_shards"))

    @property
    def result_window(self) -> int:
        return int(self.setting("max_result_window", "10000"))

    @property
    def is_refresh_off(self) -> bool:
        return self.seconds("refresh_interval", "1s") < 0

    @property
    def refreshes_rarely(self) -> bool:
        return not 0 <= self.seconds("refresh_interval", "1s") <= 1

    @property
    def write_block(self) -> str | None:
        """Returns the setting that blocks writes, if one does."""
        blocks = ("blocks.write", "blocks.read_only", "blocks.read_only_allow_delete")
        return next((f"index.{block}" for block in blocks if self.setting(block) == "true"), None)

    def search_parameters(self, *shards: int) -> dict[str, Any]:
        """Returns the parameters that read these shards, or all, as they really are."""
        parameters = {}
        if shards:
            # With segment replication a refresh leaves the replicas behind.
            primary = "|_primary" if self.setting("replication.type").upper() == "SEGMENT" else ""
            parameters["preference"] = f"_shards:{','.join(map(str, shards))}{primary}"
        if self.setting("search.default_pipeline"):  # it can hide documents, and rewrite their source
            parameters["search_pipeline"] = "_none"
        return parameters


def checked_name(name: str) -> str:
    """Returns the name if it can be an index's. To the client, an empty name stands for every index."""
    if not name or not name.isprintable():
        raise SwkeysError(f"{name!r} can't name an index. Give an index, alias, pattern or data stream.")
    return name


def joined_names(names: Iterable[str]) -> Iterator[str]:
    """Yields the names with commas between them, in lists short enough for a request's path."""
    joined = ""
    for name in names:
        if joined and len(joined) + len(name.encode()) > _LONGEST_PATH:
            yield joined
            joined = ""
        joined += f",{name}" if joined else name
    if joined:
        yield joined


def resolve(cluster: Cluster, name: str, *, brief: bool = True) -> dict[str, Index]:
    """Returns the indices of an index, alias, pattern or data stream, closed ones included. There may be
    none.
    """
    try:
        reply = cluster.client.indices.get_settings(
            index=checked_name(name),
            name=[f"index.{setting}" for setting in _IN_BRIEF] if brief else None,
            flat_settings=True,
            expand_wildcards="open,closed",
            ignore_unavailable=True,
        )
    except NotFound as error:
        if error.kind != "index_not_found_exception":
            raise
        return {}
    return {
        index: Index(index, found["settings"])
        for index, found in sorted(reply.items())
        if index != cluster.settings.state_index and not _is_swept_up(index, name)
    }


def _is_swept_up(index: str, name: str) -> bool:
    # A pattern such as `*` also matches the indices of dashboards and plugins, which nobody meant.
    is_pattern = "*" in name or name == "_all"
    return is_pattern and not name.startswith(".") and index.startswith(".") and not index.startswith(".ds-")


def current(cluster: Cluster, index: Index) -> Index:
    """Returns the index with all its settings. Raises `NotFound` if another, or none, now has its name."""
    found = resolve(cluster, index.name, brief=False).get(index.name)
    if found is None or (found := found.for_tenant(index.tenant)).identity != index.identity:
        raise _replaced(index.name)
    return found


def tenant_in(identity: str) -> str:
    return identity.partition("/")[2]


def _replaced(name: str) -> NotFound:
    return NotFound(f"The index {name} was deleted or replaced.", 404, "index_not_found_exception")


@dataclass(frozen=True)
class Schema:
    mappings: Mapping[str, Any]
    aliases: Mapping[str, Any]

    def fields(self, *, nested: bool = True) -> Mapping[str, Mapping[str, Any]]:
        """Returns every mapped field and object, by its dotted path."""
        return self._all_fields if nested else dict(_walk(self.mappings, "", nested))

    @cached_property
    def _all_fields(self) -> Mapping[str, Mapping[str, Any]]:
        return dict(_walk(self.mappings, "", True))

    def analysed(self, path: str) -> str | None:
        """Returns the name of the field, or multi-field, that holds the words of `path`."""
        field = self.fields(nested=False).get(path, {})
        forms = {path: field} | {f"{path}.{name}": form for name, form in field.get("fields", {}).items()}
        for name, form in forms.items():
            if form.get("type") in _TEXT_TYPES and form.get("index", True):
                return name
        return None

    def filter_of(self, alias: str) -> dict[str, Any] | None:
        query: dict[str, Any] | None = self.aliases.get(alias, {}).get("filter")
        return query

    @property
    def timestamp_field(self) -> str | None:
        """Returns the timestamp's field, if this is a backing index of a data stream."""
        stream = self.mappings.get("_data_stream_timestamp", {})
        return stream.get("timestamp_field", {}).get("name", "@timestamp") if stream.get("enabled") else None


def _walk(parent: Mapping[str, Any], prefix: str, nested: bool) -> Iterator[tuple[str, Mapping[str, Any]]]:
    for name, field in parent.get("properties", {}).items():
        yield prefix + name, field
        if nested or field.get("type") != "nested":
            yield from _walk(field, f"{prefix}{name}.", nested)


def describe(cluster: Cluster, name: str, identity: str | None = None) -> tuple[Index, Schema]:
    """Returns everything about one concrete index. Raises `NotFound` unless it has the `identity` given."""
    found = cluster.client.indices.get(index=checked_name(name), flat_settings=True).get(name)
    index = Index(name, found["settings"], tenant_in(identity or "")) if found else None
    if not index or identity not in (None, index.identity):
        raise _replaced(name)
    return index, Schema(found["mappings"], found["aliases"])
