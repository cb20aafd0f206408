"""A document on its way to an index, in any form that a writer may hold it."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import msgspec

from swkeys.cluster.reading.feed import MAX_SOURCE_BYTES
from swkeys.cluster.setups import Setup
from swkeys.cluster.tags import leads_to, texts_at, under
from swkeys.cluster.writing.source import DocumentError, Source
from swkeys.ingest.tag_first.readiness import OUR_FIELDS
from swkeys.ingest.tagging.documents import Tags
from swkeys.keywords.taggers.decided import Choices


class Incoming(NamedTuple):
    source: Any
    """A mapping, or JSON as text or bytes."""
    destination: str | None = None
    """The index that its action names, if any."""
    is_update: bool = False
    """Whether the cluster will merge it into a stored document."""
    id: object = None
    routing: object = None
    """Those that its action names, by which its decisions are found."""


class Result(NamedTuple):
    source: Any
    problem: str | None = None
    """Why it is left untouched, unless that is because it needs nothing."""


class Opened(NamedTuple):
    content: dict[str, Any]
    """The text fields, and any tags that it has already."""
    with_tags: Callable[[Tags], Any]
    """The document in its own form again. The writer's object is never changed."""
    choices: tuple[Choices, ...] = ()


def opened(incoming: Incoming, setup: Setup) -> Opened | None:
    """Returns the opened document, or None for an update that lacks some of the text. Raises
    `DocumentError`.
    """
    source = incoming.source
    if isinstance(source, bytes | str):
        return _opened_json(source, setup)
    if not isinstance(source, Mapping):
        raise DocumentError(f"It is of type {type(source).__name__}. Give a dict, or JSON as str or bytes.")
    content = {
        key: source[key] for key in source if any(leads_to(str(key), path) for path in setup.source_fields)
    }
    top = setup.target.partition(".")[0]
    if near := {key: source[key] for key in source if leads_to(top, str(key))}:
        # Only the shape matters here, and the client may well know how to send a value that we don't.
        shape = msgspec.Raw(msgspec.json.encode(near, enc_hook=repr))
        content = under(setup.target, Source(shape, setup.target).tags, content)
    if not incoming.is_update:
        return Opened(content, lambda tags: under(setup.target, tags, source))
    if not all(texts_at(content, path) for path in setup.source_fields):
        return None
    # Without the nulls, parts of the stored tags would outlive the merge.
    return Opened(content, lambda tags: under(setup.target, dict.fromkeys(sorted(OUR_FIELDS)) | tags, source))


def _opened_json(given: bytes | str, setup: Setup) -> Opened:
    whole = given if isinstance(given, bytes) else given.encode(errors="surrogatepass")
    if len(whole) > MAX_SOURCE_BYTES:
        raise DocumentError(f"It is over {MAX_SOURCE_BYTES // 10**6} MB. Split the document.")
    start, end = len(whole) - len(whole.lstrip()), len(whole.rstrip())
    if not whole.startswith(b"{", start):
        raise DocumentError("It is not a JSON object in UTF-8.")
    source = Source(msgspec.Raw(whole[start:end]), setup.target)

    def with_tags(tags: Tags) -> bytes | str:
        tagged = b"".join((whole[:start], source.with_tags(tags), whole[end:]))
        return tagged if isinstance(given, bytes) else tagged.decode(errors="surrogatepass")

    return Opened(under(setup.target, source.tags, source.leading_to(setup.source_fields)), with_tags)
