"""What the server holds for each tag field that is under review."""

import threading
from contextlib import suppress

from swkeys.errors import SwkeysError
from swkeys.review.index import ReviewedIndex
from swkeys.review.learning import Learning
from swkeys.review.queue import Queue
from swkeys.review.tags import Tags


class Desk:
    def __init__(self, index: ReviewedIndex, across_aliases: bool) -> None:
        self.index, self.tags, self.queue = index, Tags(index), Queue(index)
        self.learning = Learning(index, across_aliases)
        threading.Thread(target=self._prepare, daemon=True).start()

    def _prepare(self) -> None:
        for slow_at_first in (self.queue.prepare, lambda: self.tags.completions(""), self.tags.suggestions):
            with suppress(SwkeysError):  # the first request will meet the same trouble, and report it
                slow_at_first()


class Desks:
    """The first tag field's is made at once, and another's when it is asked for. Threads may share it."""

    def __init__(self, index: ReviewedIndex, across_aliases: bool) -> None:
        self._first, self._across_aliases, self._making = index, across_aliases, threading.Lock()
        self._desks = {index.target: Desk(index, across_aliases)}

    def of(self, target: str | None) -> Desk:
        target = target or self._first.target
        with self._making:
            if target not in self._desks:
                self._desks[target] = Desk(self._first.of_target(target), self._across_aliases)
            return self._desks[target]
