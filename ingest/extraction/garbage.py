"""Tunes the garbage collector for batch work."""

import gc


def collect_garbage_rarely() -> None:
    """A batch makes tens of thousands of small objects and no cycles. For our own processes only."""
    gc.freeze()
    gc.set_threshold(100_000)
