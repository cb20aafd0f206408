"""Changes the vocabulary and the model that a setup tags with, and goes back to the former ones."""

from msgspec.structs import replace

from swkeys.cluster import blobs
from swkeys.cluster.setups import Setup
from swkeys.errors import SwkeysError


def with_sources(setup: Setup, vocabulary: bytes | None, model: bytes | None) -> tuple[Setup, list[bytes]]:
    """The changed setup, and the blobs to store. Each is a stored form; None keeps, and b"" takes away."""
    given = {
        name: content
        for name, content in (("vocabulary", vocabulary), ("model", model))
        if content is not None
    }
    keys = {name: blobs.key_of(content) if content else None for name, content in given.items()}
    if (sources := replace(setup.sources, **keys)) != setup.sources:
        setup = replace(setup, sources=sources, former_sources=setup.sources)
    return setup, [content for content in given.values() if content]


def with_former_sources(setup: Setup) -> Setup:
    """Doing it twice changes nothing."""
    if setup.former_sources is None:
        raise SwkeysError(
            f"{setup.name} has had no other model or vocabulary, so there is none to go back to."
        )
    return replace(setup, sources=setup.former_sources, former_sources=setup.sources)
