"""The tags that a backfill would write, for a few documents. Nothing is written."""

from typing import Any, NamedTuple

from swkeys.cluster import feed
from swkeys.cluster.connection import Cluster
from swkeys.cluster.indices import describe, resolve
from swkeys.cluster.queries import all_of
from swkeys.cluster.setups import load_setup
from swkeys.cluster.state import State
from swkeys.cluster.tags import read_tags
from swkeys.ingest.extraction import borrowed_extraction
from swkeys.ingest.tagging import Tagger
from swkeys.keywords.types import Keyword

_EVERYTHING = (-1, 2**62)


class Sample(NamedTuple):
    index_name: str
    id: str
    keywords: list[Keyword]
    error: str | None


def preview(cluster: Cluster, name: str, query: dict[str, Any] | None, size: int) -> list[Sample]:
    setup = load_setup(cluster, name)
    tagger, samples = Tagger(State(cluster), setup), list[Sample]()
    for index_name in resolve(cluster, name):
        index, schema = describe(cluster, index_name)
        wanted = all_of(query, schema.filter_of(setup.name))
        for shard in range(index.shards):
            if len(samples) >= size:
                return samples[:size]
            hits = feed.read(cluster, index, shard, _EVERYTHING, size - len(samples), wanted).hits
            with borrowed_extraction() as extraction:
                verdicts = tagger.judge(hits, extraction, force=True)
            for hit, _, _, tags, error in verdicts:
                keywords = read_tags({setup.target: tags}, setup)
                samples.append(Sample(index_name, hit.id, keywords, str(error) if error else None))
    return samples[:size]
