"""Compiles the kernels that are not cached yet, in a few other processes at once.

That is quicker than leaving each to its first call, and keeps the compiler's memory out of this process.
"""

import fcntl
import os
import subprocess
import sys
from collections.abc import Iterable
from contextlib import ExitStack, suppress

from swkeys.keywords.compiling.cache import cache_folder

_MOST_PROCESSES = 4
_TURNS = bytes(range(256))  # more than there are kernels


def compile_ahead(modules: Iterable[str]) -> None:
    """Those of the default method and of these modules. Any that fails is left to its first call."""
    command = [sys.executable, "-P", "-m", f"{__package__}.compiler", str(cache_folder()), *modules]
    variables = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))}
    with suppress(OSError), ExitStack() as stack:
        cache_folder().mkdir(parents=True, exist_ok=True)
        # Processes that start together wait for the first one, and then find the work done.
        lock = os.open(cache_folder(), os.O_RDONLY)
        stack.callback(os.close, lock)
        fcntl.flock(lock, fcntl.LOCK_EX)
        turns, writing = os.pipe()
        stack.callback(os.close, turns)
        os.write(writing, _TURNS)
        os.close(writing)
        compilers = []
        for _ in range(min(os.cpu_count() or 1, _MOST_PROCESSES)):
            compiler = subprocess.Popen(
                command, stdin=turns, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, env=variables
            )
            stack.enter_context(compiler)
            stack.callback(compiler.kill)
            compilers.append(compiler)
        for compiler in compilers:
            compiler.wait()
