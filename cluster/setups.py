"""What `swkeys setup` stores for an index, alias, pattern or data stream."""

import hashlib
from typing import Any, Literal

import msgspec

from swkeys.cluster.connection import Cluster
from swkeys.cluster.reading.indices import resolve
from swkeys.cluster.state import Record, State
from swkeys.errors import SwkeysError
from swkeys.keywords.options import Options

DEFAULT_TARGET = "swkeys"
Versioning = Literal["auto", "internal", "external"]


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

    @property
    def options(self) -> Options:
        return Options.from_dict(self.extraction)

    @property
    def terms_field(self) -> str:
        return f"{self.target}.terms"

    @property
    def weights_field(self) -> str:
        return f"{self.target}.weights"

    @property
    def is_tagged(self) -> dict[str, Any]:
        """A query for the tagged documents, those with no keyword included."""
        return {"exists": {"field": f"{self.target}.fingerprint"}}

    def digest(self) -> str:
        """Changes exactly when tags may change, so not with `display` or `facets`."""
        described = msgspec.json.encode([self.options.digest(), self.fields, self.title_field])
        return hashlib.blake2b(described, digest_size=8).hexdigest()


def list_setups(cluster: Cluster) -> list[Setup]:
    return sorted(State(cluster).find(Setup), key=lambda setup: setup.name)


def find_setup(cluster: Cluster, name: str) -> Setup | None:
    """The setup of that name, or else the one that covers every index the name stands for."""
    if setup := State(cluster).get(Setup, name):
        return setup
    if not (indices := resolve(cluster, name).keys()):
        return None
    return next((s for s in list_setups(cluster) if indices <= resolve(cluster, s.name).keys()), None)


def load_setup(cluster: Cluster, name: str) -> Setup:
    if setup := find_setup(cluster, name):
        return setup
    raise SwkeysError(f"{name} is not set up. Run: swkeys setup {name} --field FIELD")
