"""Hands out the documents to review: mostly those where a decision teaches most, and some at random."""

import secrets
import threading
from collections import deque
from contextlib import suppress

from cachetools import TTLCache

from swkeys.cluster.decisions import PERSON, Address, Decision
from swkeys.cluster.decisions.matching import stored_for
from swkeys.cluster.decisions.records import in_groups
from swkeys.cluster.reading.indices import resolve
from swkeys.cluster.setups import Setup
from swkeys.cluster.tags import read_tags
from swkeys.errors import SwkeysError
from swkeys.ingest.decisions.documents import Hit, hits_with_ids
from swkeys.keywords.fitting.corrections import MOST_REVIEWS, most_telling
from swkeys.review import models
from swkeys.review.documents import shown
from swkeys.review.index import ReviewedIndex
from swkeys.review.quality import tagger_of

RANDOM_EVERY = 5

_POOL, _PLANNED = 1000, 60
_SECONDS_HELD, _MOST_HELD = 600, 10_000


class Queue:
    """Threads may share it. A document that was handed out is not handed out again for ten minutes."""

    def __init__(self, index: ReviewedIndex) -> None:
        self._index, self._planning, self._ahead = index, threading.RLock(), threading.Lock()
        self._planned = deque[tuple[Address, bool]]()
        """Each with whether it was drawn at random."""
        self._held: TTLCache[Address, None] = TTLCache(_MOST_HELD, _SECONDS_HELD)

    def take(self, size: int) -> list[models.ShownDocument]:
        with self._planning:
            if len(self._planned) < size:
                self.prepare()
            if not self._planned:  # all that are left were skipped, or are on someone's screen
                self._held.clear()
                self.prepare()
            is_drawn = dict(self._planned.popleft() for _ in range(min(size, len(self._planned))))
            self._held.update(dict.fromkeys(is_drawn))
            if 0 < len(self._planned) < _PLANNED // 3 and self._ahead.acquire(blocking=False):
                threading.Thread(target=self._prepare_ahead, daemon=True).start()
        setup = self._index.setup()
        found = hits_with_ids(self._index.cluster, setup, {address.id for address in is_drawn})
        hits = {_address(hit): hit for hit in found}
        # Their tags are those of today's tagger, even where workers have not got that far.
        documents = shown(
            self._index, setup, [hits[address] for address in is_drawn if address in hits], retag=True
        )
        for document in documents:
            document.drawn = (
                tagger_of(setup) if is_drawn[Address(document.index, document.id, document.routing)] else None
            )
        waiting = [document for document in documents if not document.is_confirmed]
        return waiting if waiting or not is_drawn else self.take(size)

    def prepare(self) -> None:
        """Plans the next documents, from a new random pool."""
        with self._planning:
            taken = {*self._held, *dict(self._planned)}
        setup = self._index.setup()
        pool = {address: tags for address, tags in self._pool(setup).items() if address not in taken}
        # The pool is in random order. Its first are drawn before any is chosen, to be a fair sample.
        drawn, rest = [*pool][: (share := -(-min(len(pool), _PLANNED) // RANDOM_EVERY))], [*pool][share:]
        reviewed = [*self._reviewed(setup), *(pool[address] for address in drawn)]
        best = most_telling([pool[address] for address in rest], reviewed, _PLANNED - share)
        chosen = [rest[at] for at in best]
        step, plan = RANDOM_EVERY - 1, []
        for turn, address in enumerate(drawn):
            plan += [(address, True), *((other, False) for other in chosen[turn * step : (turn + 1) * step])]
        with self._planning:
            taken = {*self._held, *dict(self._planned)}
            self._planned += (entry for entry in plan if entry[0] not in taken)

    def _prepare_ahead(self) -> None:
        try:
            with suppress(SwkeysError):  # `take` will meet the same trouble, and report it
                self.prepare()
        finally:
            self._ahead.release()

    def _pool(self, setup: Setup) -> dict[Address, list[str]]:
        """Returns the tags of random documents that nobody has confirmed."""
        shuffled = {
            "random_score": {"seed": secrets.randbits(31), "field": "_seq_no"},
            "boost_mode": "replace",
        }
        body = {"query": {"function_score": shuffled}, "_source": setup.tag_fields, "track_total_hits": False}
        size = min(
            [_POOL, *(index.result_window for index in resolve(self._index.cluster, setup.name).values())]
        )
        hits = self._index.search(body | {"size": size})["hits"]["hits"]
        stored = stored_for(self._index.state, setup, [hit["_id"] for hit in hits])
        confirmed = {key for key, each in stored.items() if any(d.by == PERSON and d.room == 0 for d in each)}
        pool = {_address(hit): [*dict(read_tags(hit.get("_source", {}), setup))] for hit in hits}
        return {address: tags for address, tags in pool.items() if address[1:] not in confirmed}

    def _reviewed(self, setup: Setup) -> list[list[str]]:
        """Returns the tags that each document had when it was confirmed."""
        return [[*dict(d.kept), *d.removed] for d in latest_reviews(self._index, setup) if d.room == 0]


def latest_reviews(index: ReviewedIndex, setup: Setup) -> list[Decision]:
    return index.state.find(
        Decision, in_groups(setup, PERSON), limit=MOST_REVIEWS, sort=[{"_seq_no": "desc"}]
    )


def _address(hit: Hit) -> Address:
    return Address(hit["_index"], hit["_id"], hit.get("_routing"))
