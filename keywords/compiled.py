"""How kernels are compiled and cached, and the small integer helpers they share."""

import functools
import sys
from collections.abc import Callable
from importlib import import_module
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from swkeys.keywords.kernel_cache import KernelLocator, compiling_notice

# numba's type stubs lack the options used here.
numba: Any = import_module("numba")
events: Any = import_module("numba.core.event")

Array = NDArray[Any]
Function = TypeVar("Function", bound=Callable[..., Any])

ONE = np.uint64(1)
ZERO = np.uint64(0)

_SPREAD = np.uint64(0x9E3779B97F4A7C15)
_KERNELS: set[Callable[..., Any]] = set()


class _Announcer(events.Listener):  # type: ignore[misc]
    """Explains the wait, when the first kernel turns out not to be cached."""

    def on_start(self, event: Any) -> None:
        if getattr(event.data["dispatcher"], "py_func", None) in _KERNELS:
            _announce()

    def on_end(self, event: Any) -> None:
        pass


@functools.cache
def _announce() -> None:
    print(compiling_notice(), file=sys.stderr, flush=True)


events.register("numba:compile", _Announcer())


def kernel(function: Function) -> Function:
    """A compiled function that Python calls. It is cached on disk, and lets other threads run."""
    _KERNELS.add(function)
    # The setting is put back, since the program may have numba code of its own.
    usual = numba.config.CACHE_LOCATOR_CLASSES
    numba.config.CACHE_LOCATOR_CLASSES = f"{KernelLocator.__module__}.{KernelLocator.__name__}"
    try:
        compiler = numba.njit(cache=True, nogil=True, error_model="numpy", no_cfunc_wrapper=True)
        return cast(Function, compiler(function))
    finally:
        numba.config.CACHE_LOCATOR_CLASSES = usual


def step(function: Function) -> Function:
    """A part of a kernel, which only compiled code calls."""
    return cast(
        Function, numba.njit(error_model="numpy", no_cpython_wrapper=True, no_cfunc_wrapper=True)(function)
    )


def merged_step(function: Function) -> Function:
    """A `step` that is pasted into its one caller, so the large steps under it are optimised less often."""
    return cast(Function, numba.njit(inline="always")(function))


def inner_step(function: Function) -> Function:
    """A `step` for hot loops. It can't allocate, and so skips the counting of references to its arrays."""
    options = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "forceinline": True, "_nrt": False}
    dispatcher = numba.njit(error_model="numpy", **options)(function)
    # numba would compile it again for each constant that it is given.
    template_for = dispatcher.get_call_template
    dispatcher.get_call_template = lambda given, named: template_for(
        [*map(numba.types.unliteral, given)], named
    )
    return cast(Function, dispatcher)


@inner_step
def spread(key: Any) -> Any:
    """32 well-mixed bits of a 64-bit key."""
    key = np.uint64(key)
    return ((key ^ (key >> np.uint64(29))) * _SPREAD) >> np.uint64(32)


@inner_step
def table_size(entries: int) -> int:
    """A power of two above `entries`."""
    size = 16
    while size <= entries:
        size *= 2
    return size


@inner_step
def find_slot(slots: Array, size: int, keys: Array, key: Any) -> Any:
    """The slot that holds `key`, or the free one (-1) where it belongs. Slots hold positions in `keys`."""
    mask = np.uint64(size - 1)
    slot = spread(key) & mask
    while slots[slot] >= 0 and keys[np.uint32(slots[slot])] != key:
        slot = (slot + ONE) & mask
    return slot


@inner_step
def position(ordered: Array, key: Any) -> int:
    """Where `key` is in a sorted array, or -1."""
    low, high = 0, len(ordered)
    while low < high:
        middle = (low + high) >> 1
        if ordered[middle] < key:
            low = middle + 1
        else:
            high = middle
    return low if low < len(ordered) and ordered[low] == key else -1


@inner_step
def bit(index: Any) -> Any:
    return ONE << np.uint64(index)


def _count_trailing_zeros(typing_context: Any, bits: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], import_module("llvmlite.ir").IntType(1)(0))

    return bits(bits), generate


_trailing_zeros = import_module("numba.extending").intrinsic(_count_trailing_zeros)


@inner_step
def lowest_bit(bits: Any) -> Any:
    return np.int64(_trailing_zeros(bits))
