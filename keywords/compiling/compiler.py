"""The program of a compiling process: `python -m ... FOLDER MODULE...`.

Each byte that it reads is the number of a kernel to compile, so several can share one pipe. It loads and runs
no kernel, which lets it take `shortcuts`.
"""

import gc
import os
import sys
from importlib import import_module
from pathlib import Path
from typing import Any

_DEFAULT_METHOD = ("extractor", "languages.english.language", "scoring.blend.scorer")


def main(folder: str, *modules: str) -> None:
    from swkeys.keywords import compiled
    from swkeys.keywords.compiling import cache, shortcuts, signatures

    cache.KernelLocator.folder = Path(folder)
    compiled.KernelCache.load_overload = lambda *_: None  # type: ignore[method-assign]
    shortcuts.take()
    for module in (*(f"swkeys.keywords.{name}" for name in _DEFAULT_METHOD), *modules):
        import_module(module)
    # The small ones come last, so that the processes end together.
    kernels = sorted(compiled.KERNELS, key=lambda kernel: -_size(kernel.py_func))
    while (turn := os.read(0, 1)) and turn[0] < len(kernels):
        kernel = kernels[turn[0]]
        for arguments in signatures.example_calls(kernel.py_func):
            types = tuple(map(kernel.typeof_pyval, arguments))
            if not kernel._cache.holds(types, kernel.targetctx):
                kernel.compile(types)
        gc.collect()
        gc.freeze()


def _size(function: Any) -> int:
    """Of its code and that of the steps under it."""
    named = map(function.__globals__.get, function.__code__.co_names)
    steps = (each.py_func for each in named if hasattr(each, "py_func"))
    return len(function.__code__.co_code) + sum(map(_size, steps))


if __name__ == "__main__":
    gc.disable()  # once for each kernel is enough
    main(*sys.argv[1:])
    os._exit(0)  # taking the compiler's objects apart would take a second
