"""Works out the tags that some chunks should have from their parents."""

import hashlib
import logging
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import chain

from swkeys.cluster.collection import IndexedCollection
from swkeys.cluster.parents import Chunk, Chunks, Parent, SharedTags, Value, sortable
from swkeys.cluster.state import State
from swkeys.cluster.tags import document_of, texts_at
from swkeys.ingest.extraction.process import ExtractionProcess
from swkeys.ingest.parents.extracting import shared_terms
from swkeys.ingest.tagging.documents import DocumentTagger
from swkeys.keywords.core.types import Document

log = logging.getLogger(__name__)

MOST_CHUNKS = 20_000
_MOST_CHARACTERS, _CHUNKS_AT_ONCE = 30_000_000, 3000


@dataclass
class Inheritance:
    terms: dict[tuple[str, str, str | None], list[str]] = field(default_factory=dict)
    """The parent's tags, by the target and each chunk's id and routing."""
    behind: set[str] = field(default_factory=set)
    """The ids of tagged chunks that have other tags from their parent."""


@dataclass
class _Siblings:
    """The chunks that share their tags in one tag field."""

    collection: IndexedCollection
    settings: str
    chunks: list[Chunk]
    extracted: list[str] | None = None
    """The parent's tags, if they had to be extracted."""

    @property
    def target(self) -> str:
        return self.collection.setup.target

    @property
    def key(self) -> str:
        return f"{self.target} {self.chunks[0].tenant}"

    @cached_property
    def documents(self) -> list[Document]:
        return [document_of(chunk.source, self.collection.setup) for chunk in self.chunks]

    @cached_property
    def digest(self) -> str:
        return _hash([self.settings, *chain(*sorted(self.documents))])

    def needs_extracting(self, record: Parent | None) -> bool:
        shared = record.shared.get(self.key) if record else None
        return len(self.chunks) > 1 and (not shared or shared.digest != self.digest)

    def shared(self, record: Parent | None) -> SharedTags | None:
        """Returns their tags. Of two workers that read the same texts, the first to store its tags wins."""
        stored = record.shared.get(self.key) if record and len(self.chunks) > 1 else None
        is_newer = self.extracted is not None and self.needs_extracting(record)
        return SharedTags(self.digest, self.extracted or []) if is_newer else stored

    def former(self, record: Parent | None) -> list[str]:
        return self.terms(record) if record else self._held(self.chunks[0]) or []

    def terms(self, record: Parent) -> list[str]:
        return record.shared[self.key].terms if self.key in record.shared else []

    def behind(self, record: Parent) -> list[str]:
        return [chunk.id for chunk in self.chunks if self._held(chunk) not in (None, self.terms(record))]

    def _held(self, chunk: Chunk) -> list[str] | None:
        """Returns the parent's tags as the chunk has them, or None if it waits for its first tags."""
        is_tagged = any(texts_at(chunk.source, f"{self.target}.fingerprint"))
        return texts_at(chunk.source, f"{self.target}.parent_terms") if is_tagged else None


def parent_key(identity: str, value: Value) -> str:
    return f"{identity}:{_hash([sortable(value)])}"


def inherit(
    state: State,
    tagger: DocumentTagger,
    chunks: Chunks,
    sizes: Mapping[Value, int],
    process: ExtractionProcess,
) -> Inheritance:
    """Brings the records of the parents in `sizes` up to date, and returns what their chunks should have."""
    inheritance, identity = Inheritance(), chunks.index.identity
    for value in (value for value, size in sizes.items() if size > MOST_CHUNKS):
        log.warning(
            "%r has over %d chunks in %s, which get only their own tags. Check --parent-field.",
            *(value, MOST_CHUNKS, chunks.index.name),
        )
    collections = [
        (each.collection, each.setup.digest()) for each in (tagger, *tagger.further) if not each.setup.nested
    ]
    for values in _in_groups({value: size for value, size in sizes.items() if size <= MOST_CHUNKS}):
        stored = state.get_many(Parent, [parent_key(identity, value) for value in values])
        counted, by_tenant = _by_parent(values, chunks.of(values))
        groups = {
            value: [
                _Siblings(*each, members) for each in collections for members in by_tenant[value].values()
            ]
            for value in values
        }
        changed = [
            (siblings, record)
            for value, record in zip(values, stored, strict=True)
            for siblings in groups[value]
            if siblings.needs_extracting(record)
        ]
        for collection, _ in collections:
            _extract([pair for pair in changed if pair[0].collection is collection], process)
        latest = {
            value: Parent(identity=identity, document=sortable(value), chunks=counted[value])
            for value in values
        }
        state.update_many(
            Parent, {parent_key(identity, v): partial(_revised, latest[v], groups[v]) for v in values}
        )
        for value in values:
            for siblings in groups[value]:
                terms = siblings.terms(latest[value])
                inheritance.terms |= {(siblings.target, c.id, c.routing): terms for c in siblings.chunks}
                inheritance.behind.update(siblings.behind(latest[value]))
    return inheritance


def _by_parent(
    values: list[Value], chunks: list[Chunk]
) -> tuple[dict[Value, int], dict[Value, dict[str, list[Chunk]]]]:
    """Returns the number of each parent's chunks, and the chunks by tenant."""
    counted = dict.fromkeys(values, 0)
    by_tenant: dict[Value, dict[str, list[Chunk]]] = {value: defaultdict(list) for value in values}
    for chunk in chunks:
        for value in counted.keys() & chunk.parents:
            counted[value] += 1
            if len(chunk.parents) == 1:  # one with several would carry words from each to the others
                by_tenant[value][chunk.tenant].append(chunk)
    return counted, by_tenant


def _extract(changed: list[tuple[_Siblings, Parent | None]], process: ExtractionProcess) -> None:
    if changed:
        parents = [_cut(siblings.documents) for siblings, _ in changed]
        formers = [siblings.former(record) for siblings, record in changed]
        found = shared_terms(parents, formers, changed[0][0].collection, process)
        for (siblings, _), terms in zip(changed, found, strict=True):
            siblings.extracted = terms


def _revised(new: Parent, groups: list[_Siblings], stored: Parent | None) -> Parent | None:
    """Fills in the `new` record, and returns it if it is worth a write."""
    new.shared = {siblings.key: shared for siblings in groups if (shared := siblings.shared(stored))}
    new.is_behind = any(siblings.behind(new) for siblings in groups)
    return new if new != stored and (stored or new.chunks > 1 or new.is_behind) else None


def _in_groups(sizes: Mapping[Value, int]) -> Iterator[list[Value]]:
    group, chunks = list[Value](), 0
    for value, size in sizes.items():
        if group and chunks + size > _CHUNKS_AT_ONCE:
            yield group
            group, chunks = [], 0
        group.append(value)
        chunks += size
    if group:
        yield group


def _cut(documents: list[Document]) -> list[Document]:
    """Returns the opening of each chunk, if all of them would be too much to read."""
    if sum(len(document.text) for document in documents) <= _MOST_CHARACTERS:
        return documents
    return [Document(text[: _MOST_CHARACTERS // len(documents)], title) for text, title in documents]


def _hash(parts: Sequence[str]) -> str:
    return hashlib.blake2b("\0".join(parts).encode(errors="replace"), digest_size=12).hexdigest()
