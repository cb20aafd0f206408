"""Hands out the documents to review: mostly those where a decision teaches most, and some at random."""

import secrets
import threading
from collections import deque
from collections.abc import Iterable
from contextlib import suppress

from cachetools import TTLCache

from swkeys.cluster.decisions import PERSON, Address, Decision, located
from swkeys.cluster.decisions.matching import stored_for
from swkeys.cluster.decisions.records import in_groups
from swkeys.cluster.reading.sample import sample_hits
from swkeys.cluster.setups import Setup
from swkeys.errors import SwkeysError
from swkeys.ingest.decisions.documents import Hit, hits_with_ids, read_documents
from swkeys.keywords.core.types import Document
from swkeys.keywords.fitting.corrections import MOST_REVIEWS, RANDOM_EVERY, review_order
from swkeys.keywords.taggers.corrections.contents import Contents
from swkeys.keywords.text.fields import with_texts_changed
from swkeys.review import models
from swkeys.review.documents import shown
from swkeys.review.index import ReviewedIndex
from swkeys.review.quality import tagger_of

_POOL, _POOL_BYTES, _PLANNED = 1000, 16_000_000, 60
_REVIEWS_READ, _LONGEST_READ = 400, 20_000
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
        pool = {address: document for address, document in self._pool(setup).items() if address not in taken}
        confirmed = [d.address for d in latest_reviews(self._index, setup, _REVIEWS_READ) if d.room == 0]
        reviewed = (seen.document for seen in read_documents(self._index.cluster, setup, confirmed))
        order = review_order(self._contents(pool.values()), self._contents(reviewed), _PLANNED)
        addresses = list(pool)
        plan = [(addresses[place], turn % RANDOM_EVERY == 0) for turn, place in enumerate(order)]
        with self._planning:
            taken = {*self._held, *dict(self._planned)}
            self._planned += (entry for entry in plan if entry[0] not in taken)

    def _prepare_ahead(self) -> None:
        try:
            with suppress(SwkeysError):  # `take` will meet the same trouble, and report it
                self.prepare()
        finally:
            self._ahead.release()

    def _pool(self, setup: Setup) -> dict[Address, Document]:
        """Returns random documents that nobody has confirmed, in random order."""
        cluster, seed = self._index.cluster, secrets.randbits(31)
        hits = list(sample_hits(cluster, setup, setup.fields, _POOL, None, _POOL_BYTES, seed))
        stored = stored_for(self._index.state, setup, [hit["_id"] for hit in hits])
        confirmed = {key for key, each in stored.items() if any(d.by == PERSON and d.room == 0 for d in each)}
        pool = (located(hit, setup) for hit in hits)
        return {seen.address: seen.document for seen in pool if seen.address[1:] not in confirmed}

    def _contents(self, documents: Iterable[Document]) -> Contents:
        openings = [with_texts_changed(document, lambda text: text[:_LONGEST_READ]) for document in documents]
        return self._index.tagger().collection.extractor().with_contents(openings)[1]


def latest_reviews(index: ReviewedIndex, setup: Setup, most: int = MOST_REVIEWS) -> list[Decision]:
    return index.state.find(Decision, in_groups(setup, PERSON), limit=most, sort=[{"_seq_no": "desc"}])


def _address(hit: Hit) -> Address:
    return Address(hit["_index"], hit["_id"], hit.get("_routing"))
