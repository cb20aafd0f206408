"""Plain Celery tasks to compare a backfill with. Each takes a range of one shard."""

import functools
import json
import os

import msgspec
from celery import Celery

from swkeys.cluster import feed
from swkeys.cluster.bulk import action, bulk
from swkeys.cluster.connection import Cluster
from swkeys.cluster.indices import describe
from swkeys.cluster.tags import stored_form
from swkeys.keywords.types import Keyword

app = Celery("peers", broker=os.environ.get("SWKEYS_BROKER"))
_CONSTANT = stored_form([Keyword(f"constant keyword {number}", 0.5) for number in range(10)])
_ENDING = b"," + json.dumps({"swkeys": _CONSTANT | {"fingerprint": "0"}}).encode()[1:]


@functools.cache
def _cluster() -> Cluster:
    return Cluster()


def _read(name: str, shard: int, after: int, upto: int) -> list[feed.Hit]:
    return feed.read(_cluster(), describe(_cluster(), name)[0], shard, (after, upto), upto - after).hits


def _if_unchanged(hit: feed.Hit) -> dict[str, object]:
    return {"_id": hit.id, "if_seq_no": hit.seq_no, "if_primary_term": hit.primary_term}


@app.task(name="ceiling")
def write_constants(name: str, shard: int, after: int, upto: int) -> None:
    """The fastest write there is: the whole document, undecoded."""
    hits = _read(name, shard, after, upto)
    bulk(_cluster(), name, [action("index", _if_unchanged(h), bytes(h.source)[:-1] + _ENDING) for h in hits])


@app.task(name="yake")
def write_yake(name: str, shard: int, after: int, upto: int) -> None:
    import yake

    extractor, actions = yake.KeywordExtractor(lan="en", n=3, top=10), []
    for hit in _read(name, shard, after, upto):
        found = extractor.extract_keywords(msgspec.json.decode(hit.source)["text"])
        tags = stored_form([Keyword(text, max(0.001, 1 - float(score))) for text, score in found])
        update = {"doc": {"swkeys": tags | {"fingerprint": "0"}}}
        actions.append(action("update", _if_unchanged(hit), json.dumps(update).encode()))
    bulk(_cluster(), name, actions)
