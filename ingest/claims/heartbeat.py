"""Keeps a lease alive while its holder works."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from swkeys.errors import SwkeysError

log = logging.getLogger(__name__)


@contextmanager
def every(seconds: float, renew: Callable[[], object]) -> Iterator[None]:
    ended = threading.Event()

    def repeat() -> None:
        while not ended.wait(seconds):
            try:
                renew()
            except SwkeysError as error:
                log.debug("A lease was not renewed: %s", error)

    threading.Thread(target=repeat, name="swkeys-heartbeat", daemon=True).start()
    try:
        yield
    finally:
        ended.set()
