"""Reads the texts in which whole phrases are counted, which costs less than a query for each."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from swkeys.cluster.connection import Cluster
from swkeys.cluster.reading import feed
from swkeys.cluster.reading.indices import Index
from swkeys.cluster.setups import Setup
from swkeys.cluster.tags import document_of
from swkeys.cluster.writing.source import DocumentError, Source
from swkeys.keywords.types import Document

_MOST_DOCUMENTS, _MOST_BYTES, _MOST_BYTES_READ = 10_000, 16_000_000, 64_000_000
_LONGEST_TEXT = 100_000
_ALL_CHANGES = 2**62


def read_sample(cluster: Cluster, setup: Setup, shards: Sequence[tuple[Index, int]]) -> list[Document]:
    """A page from each shard in turn, until they end or the sample is full."""
    sample: dict[tuple[str, int, str], Document] = {}  # one that is written meanwhile comes twice
    size = read = 0
    readers = {(index.name, shard): _pages(cluster, index, shard) for index, shard in shards}
    while readers:
        for place, reader in list(readers.items()):
            if not (hits := next(reader, None)):
                del readers[place]
            for hit in hits or ():
                with suppress(DocumentError):
                    text, title = document_of(
                        Source(hit.source, setup.target).leading_to(setup.fields), setup
                    )
                    sample[*place, hit.id] = document = Document(text[:_LONGEST_TEXT], title[:_LONGEST_TEXT])
                    size += len("".join(document).encode())
                read += len(hit.source) or feed.MAX_SOURCE_BYTES // 4
                if len(sample) >= _MOST_DOCUMENTS or size >= _MOST_BYTES or read >= _MOST_BYTES_READ:
                    return list(sample.values())
    return list(sample.values())


def _pages(cluster: Cluster, index: Index, shard: int) -> Iterator[list[feed.Revision]]:
    pacing, after = feed.PageSize(), -1
    while after < _ALL_CHANGES:
        hits, after = feed.read(cluster, index, shard, (after, _ALL_CHANGES), pacing.documents)
        pacing = pacing.learned_from(hits, len(hits))
        yield hits
