"""What `swkeys setup` stores for an index, alias, pattern or data stream."""

import functools
import hashlib
from collections.abc import Callable, Sequence
from typing import Any, Literal

import msgspec
from msgspec.structs import replace

from swkeys.cluster import blobs
from swkeys.cluster.connection import Cluster
from swkeys.cluster.inputs import Inputs
from swkeys.cluster.reading.indices import Index, resolve
from swkeys.cluster.state import Record, State
from swkeys.cluster.tenants import alias_filters
from swkeys.errors import SwkeysError
from swkeys.keywords.core.options import Options

DEFAULT_TARGET = "swkeys"
FACET_ALIAS = "facet"
Versioning = Literal["auto", "internal", "external"]
MOST_TARGETS = 8
# These belong to the index, so all its tag fields have the same.
_SHARED = (
    "versioning",
    "display",
    "facets",
    "profile",
    "has_guessed_mapping",
    "tag_first_only",
    "is_tenant",
    "parent_field",
)


class ProfileRecord(msgspec.Struct, kw_only=True):
    """Where a setup's profile is stored, and what it was learned from."""

    key: str
    learned_at: float
    sampled: int
    documents: int
    """How many the setup's indices held at the time."""
    changes: int
    """How many operations those indices had had."""
    basis: str
    """A digest of the settings and the release that it was learned with. It is empty for release 0.2."""
    equivalent_keys: tuple[str, ...] = ()
    """The keys of earlier profiles from large samples. Weights made with those differ only by chance."""


class Setup(Record, kw_only=True, tag="setup"):
    name: str
    fields: tuple[str, ...]
    """Dotted paths of all the text, the title included."""
    title_field: str | None = None
    target: str = DEFAULT_TARGET
    versioning: Versioning = "auto"
    display: tuple[str, ...] = ()
    """Fields that the search page may show besides `fields`."""
    facets: tuple[str, ...] = ()
    extraction: dict[str, Any] = msgspec.field(default_factory=dict)
    """The options. With their lists they can be large, so they are stored as the blob `stored_options`."""
    stored_options: str | None = None
    earlier_options: tuple[str, ...] = ()
    """The keys of former options, newest first. Documents that a change did not touch still name theirs."""
    profile: ProfileRecord | None = None
    owner_inputs: Inputs = msgspec.field(default_factory=dict)
    """What the owner gave it to tag with, such as a vocabulary or a model."""
    former_inputs: Inputs | None = None
    """The owner's inputs before their last change, which `--previous-model` goes back to."""
    earlier_corrections: tuple[str, ...] = ()
    """The keys of former corrections, newest first, which the review page's history can go back to."""
    tags_field: str | None = None
    """The owner's own tags, which go ahead of ours. It is only read."""
    has_guessed_mapping: bool = False
    """Whether dynamic mapping chose the types of our fields in any of its indices."""
    retag_rate: float | None = None
    """Most documents a second for retagging. None adapts to the cluster's speed."""
    retag_paused: bool = False
    tag_first_only: bool = False
    """Whether its documents get tags only on their way to the index, and are never written back."""
    copies: dict[str, str] = msgspec.field(default_factory=dict)
    """The indices that `reindex --alias` replaced, each with the copy that took its place."""
    is_tenant: bool = False
    """Whether its name is a filtered alias, whose indices it may share with the setups of others."""
    decisions: str | None = None
    """Names this tag field's decisions in the state index, whatever the setup comes to be called.

    It is None until the first.
    """
    parent_field: str | None = None
    """The field that names the parent of each document, if its documents are chunks."""
    nested: str | None = None
    """The nested field that the target is inside. Only a further tag field can have one."""
    further: tuple["Setup", ...] = ()
    """Its further tag fields, as stored. `further_setups` adds the settings that they share with it."""

    @classmethod
    def migrated(cls, stored: dict[str, Any]) -> dict[str, Any]:
        for old, new in (("sources", "owner_inputs"), ("former_sources", "former_inputs")):
            if inputs := stored.pop(old, None):
                stored[new] = {name: key for name, key in inputs.items() if key}
        if options := stored.get("extraction"):  # only format 1 has them here, and it knew no wildcards
            options["blocked"] = [entry.replace("*", r"\*") for entry in options.get("blocked", ())]
        if stored.get("profile"):
            stored["profile"]["basis"] = ""
        return stored

    def on_load(self, state: State) -> None:
        if self.stored_options:
            self.extraction = _stored_options(state.cluster, self.stored_options)
        for other in self.further:
            other.on_load(state)

    def to_store(self, state: State) -> "Setup":
        options, further = blobs.store(state, self.options_bytes()), [f.to_store(state) for f in self.further]
        return replace(self, extraction={}, stored_options=options, further=tuple(further))

    def further_setups(self) -> list["Setup"]:
        """Returns a whole setup for each further tag field."""
        shared = {name: getattr(self, name) for name in _SHARED}
        return [replace(other, name=self.name, **shared) for other in self.further]

    def of_every_target(self) -> list["Setup"]:
        return [self, *self.further_setups()]

    def of_target(self, target: str | None) -> "Setup | None":
        return next((each for each in self.of_every_target() if each.target == target), None)

    def with_further(self, other: "Setup") -> "Setup":
        """Returns the setup with this further tag field, new or changed, and with its shared settings."""
        blank = Setup(name="", fields=())
        own = replace(other, name="", **{name: getattr(blank, name) for name in _SHARED})
        further = {each.target: each for each in (*self.further, own)}
        return replace(
            self, further=tuple(further.values()), **{name: getattr(other, name) for name in _SHARED}
        )

    def options_bytes(self) -> bytes:
        return msgspec.json.encode(self.extraction, order="sorted")

    @property
    def options(self) -> Options:
        return options_from(self.options_bytes())

    def inputs(self) -> Inputs:
        inputs = {"options": blobs.key_of(self.options_bytes()), **self.owner_inputs}
        return inputs | ({"profile": self.profile.key} if self.profile else {})

    def blob_keys(self) -> set[str]:
        further = (key for other in self.further for key in other.blob_keys())
        return {
            *further,
            *self.inputs().values(),
            *self.earlier_options,
            *self.earlier_corrections,
            *(self.former_inputs or {}).values(),
        }

    @property
    def tenant(self) -> str:
        return self.name if self.is_tenant else ""

    @property
    def source_fields(self) -> tuple[str, ...]:
        """The parts of `_source` that tags are made from."""
        return (*self.fields, self.tags_field) if self.tags_field else self.fields

    @property
    def terms_field(self) -> str:
        """The keyword field to facet and filter on."""
        return f"{self.target}.{FACET_ALIAS if self.has_guessed_mapping else 'terms'}"

    @property
    def facet_fields(self) -> tuple[str, ...]:
        """These are the fields that the search page has as facets, beside its own tags."""
        return (*(other.terms_field for other in self.further_setups()), *self.facets)

    @property
    def broader_field(self) -> str:
        """Holds the labels of a document's concepts, and of all above them."""
        return f"{self.target}.broader"

    @property
    def tag_fields(self) -> list[str]:
        """The parts of `_source` that hold the tags and their weights, in any format."""
        return [f"{self.target}.{name}" for name in ("terms", "term_weights", "weights")]

    @property
    def is_tagged(self) -> dict[str, Any]:
        """A query for the tagged documents, those with no keyword included."""
        return {"exists": {"field": f"{self.target}.fingerprint"}}

    def digest(self) -> str:
        """Returns a hash that changes whenever tags may change, so not with `display` or `facets`."""
        further = [(other.target, other.digest()) for other in self.further]
        parent = [self.parent_field] if self.parent_field else []
        return digest_of(self.inputs(), self.fields, self.title_field, self.tags_field, *further, *parent)


def digest_of(*parts: object) -> str:
    """Returns a hash of these parts, and of the version of this release's extraction."""
    described = msgspec.json.encode([_model_digest(), *parts], order="sorted")
    return hashlib.blake2b(described, digest_size=8).hexdigest()


@functools.cache
def _model_digest() -> str:
    return Options().digest()


@functools.lru_cache(maxsize=64)
def options_from(stored: bytes) -> Options:
    return Options.from_dict(msgspec.json.decode(stored))


@functools.lru_cache(maxsize=1024)
def _stored_options(cluster: Cluster, key: str) -> dict[str, Any]:
    return msgspec.json.decode(blobs.load(State(cluster), key), type=dict[str, Any])


def change_setup(
    state: State, name: str, change: Callable[[Setup | None], Setup | None], unsaved: Sequence[bytes] = ()
) -> Setup | None:
    """Stores what `change` makes of the latest setup, and returns it. This is the only way to write one.

    `change` gets None if there is no setup, returns None to write nothing, and runs again if someone else
    wrote first. `unsaved` holds the blobs that the changed setup names, if they may not be stored yet.
    """
    for content in unsaved:
        blobs.store(state, content)
    stored = state.update(Setup, name, change, refresh=True)
    for content in unsaved if stored else ():  # `forget` may have just taken one for unused
        blobs.store(state, content)
    return stored


def change_target(
    state: State, setup: Setup, change: Callable[[Setup], Setup | None], unsaved: Sequence[bytes] = ()
) -> Setup:
    """Does as `change_setup` to the tag field that `setup` stands for, and returns the whole setup."""

    def changed(whole: Setup | None) -> Setup | None:
        if not whole or not (old := whole.of_target(setup.target)) or not (new := change(old)):
            return None
        return new if old is whole else whole.with_further(new)

    return change_setup(state, setup.name, changed, unsaved) or load_setup(state.cluster, setup.name)


def list_setups(cluster: Cluster) -> list[Setup]:
    return sorted(State(cluster).find(Setup), key=lambda setup: setup.name)


def used_blobs(cluster: Cluster) -> set[str]:
    return {key for setup in list_setups(cluster) for key in setup.blob_keys()}


def indices_of(cluster: Cluster, setup: Setup, name: str | None = None) -> list[Index]:
    """Returns the setup's indices, or those of `name`, with the identities that its records are kept by."""
    return [index.for_tenant(setup.tenant) for index in resolve(cluster, name or setup.name).values()]


def find_setup(cluster: Cluster, name: str) -> Setup | None:
    """Returns the setup of that name, or else the one that covers every index the name stands for.

    The setup of one among several filtered aliases covers no other name, which may show other tenants.
    """
    if setup := State(cluster).get(Setup, name):
        return setup
    if not (indices := resolve(cluster, name).keys()):
        return None
    for setup in list_setups(cluster):
        if indices <= (own := resolve(cluster, setup.name).keys()):
            filters = {} if setup.name in own else alias_filters(cluster, name)
            if setup.name not in filters or len(filters) == 1:
                return setup
    return None


def setups_sharing(cluster: Cluster, name: str) -> list[Setup]:
    """Returns the other setups that have any of the indices of `name`."""
    indices = resolve(cluster, name).keys()
    return [s for s in list_setups(cluster) if s.name != name and indices & resolve(cluster, s.name).keys()]


def load_setup(cluster: Cluster, name: str, target: str | None = None) -> Setup:
    """Returns the setup that covers the name, or with `target`, that of one of its tag fields."""
    if not (setup := find_setup(cluster, name)):
        raise SwkeysError(f"{name} is not set up. Run: swkeys setup {name} --field FIELD")
    if not (chosen := setup.of_target(target or setup.target)):
        known = ", ".join(each.target for each in setup.of_every_target())
        raise SwkeysError(f"{name} has no tag field {target}. It has {known}.")
    return chosen
