"""How kernels are compiled and cached, and the small integer helpers they share."""

import functools
import sys
from collections.abc import Callable
from importlib import import_module
from typing import Any, ClassVar, TypeVar, cast

import numpy as np

from swkeys.keywords.arrays import Array as Array
from swkeys.keywords.compiling.cache import KernelLocator, compiling_notice

# numba's type stubs lack the options used here.
numba: Any = import_module("numba")
caching: Any = import_module("numba.core.caching")
event: Any = import_module("numba.core.event")

Function = TypeVar("Function", bound=Callable[..., Any])

ONE = np.uint64(1)
ZERO = np.uint64(0)

KERNELS: list[Any] = []
# `KernelCache` uses parts of numba that are not public, so any other release gets numba's own cache.
_HAS_KNOWN_INTERNALS = numba.version_info.short == (0, 68)
_SPREAD = np.uint64(0x9E3779B97F4A7C15)


class KernelCache(caching.FunctionCache):  # type: ignore[misc]
    """Where one kernel with exact types is missing, others will be too, so all are compiled together."""

    _modules_tried: ClassVar[set[str]] = set()

    def load_overload(self, signature: Any, context: Any) -> Any:
        # numba would first import all that it needs to compile, which is most of the time and memory.
        import_module("numba.core.runtime").rtsys.initialize(context)
        found = self._load_overload(signature, context)
        if found is None:
            _announce()
            self._compile_ahead()
            found = self._load_overload(signature, context)
        return found

    def holds(self, signature: Any, context: Any) -> bool:
        return self._cache_file.load(self._index_key(signature, context.codegen())) is not None

    def _compile_ahead(self) -> None:
        from swkeys.keywords.compiling.ahead import compile_ahead
        from swkeys.keywords.compiling.signatures import example_calls

        modules = {each.__module__ for each in KERNELS if each.__module__.startswith("swkeys.")}
        if self._py_func.__module__ in modules - self._modules_tried and example_calls(self._py_func):
            self._modules_tried.update(modules)
            compile_ahead(sorted(modules))


@functools.cache
def _announce() -> None:
    print(compiling_notice(), file=sys.stderr, flush=True)


class _Announcer(event.Listener):  # type: ignore[misc]
    def on_start(self, started: Any) -> None:
        if started.data["dispatcher"] in KERNELS:
            _announce()

    def on_end(self, ended: Any) -> None:
        pass


event.register("numba:compile", _Announcer())


def kernel(function: Function) -> Function:
    """A compiled function that Python calls. It is cached on disk, and lets other threads run."""
    dispatcher = numba.njit(nogil=True, error_model="numpy", no_cfunc_wrapper=True)(function)
    # The setting is put back, since the program may have numba code of its own.
    usual = numba.config.CACHE_LOCATOR_CLASSES
    numba.config.CACHE_LOCATOR_CLASSES = f"{KernelLocator.__module__}.{KernelLocator.__name__}"
    try:
        if _HAS_KNOWN_INTERNALS:
            dispatcher._cache = KernelCache(function)
        else:
            dispatcher.enable_caching()
    finally:
        numba.config.CACHE_LOCATOR_CLASSES = usual
    KERNELS.append(dispatcher)
    return cast(Function, dispatcher)


def step(function: Function) -> Function:
    """A part of a kernel, which only compiled code calls."""
    return cast(
        Function, numba.njit(error_model="numpy", no_cpython_wrapper=True, no_cfunc_wrapper=True)(function)
    )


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
    low, size = 0, len(ordered)
    while size > 1:  # with no branch that depends on the key, and so none to mispredict
        half = size >> 1
        low, size = low + half * (ordered[np.uint64(low + half)] <= key), size - half
    return low if size and ordered[np.uint64(low)] == key else -1


@inner_step
def bit(index: Any) -> Any:
    return ONE << np.uint64(index)


def _count_trailing_zeros(typing_context: Any, bits: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], import_module("llvmlite.ir").IntType(1)(0))

    return bits(bits), generate


def _count_ones(typing_context: Any, bits: Any) -> Any:
    return bits(bits), lambda context, builder, signature, arguments: builder.ctpop(arguments[0])


_intrinsic = import_module("numba.extending").intrinsic
_trailing_zeros, count_bits = _intrinsic(_count_trailing_zeros), _intrinsic(_count_ones)


@inner_step
def lowest_bit(bits: Any) -> Any:
    return np.int64(_trailing_zeros(bits))
