"""Waits out a busy or restarting cluster, for commands that have no worker to try again for them."""

import logging
import time
from collections.abc import Callable
from typing import TypeVar

from swkeys.cluster.connection import Unavailable

log = logging.getLogger(__name__)

_PAUSES = (0.5, 1, 2, 4, 8, 15, 15, 15)
T = TypeVar("T")


def patiently(attempt: Callable[[], T]) -> T:
    for pause in _PAUSES:
        try:
            return attempt()
        except Unavailable as error:
            log.warning("%s", error)
            time.sleep(pause)
    return attempt()
