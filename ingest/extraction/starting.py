"""Starts extraction processes: afresh, or as forks of one that has loaded the kernels and word lists.

Forks are ready at once, and share over 100 MB that would otherwise be each one's own.
"""

import atexit
import os
import socket
import subprocess
import sys
import threading
from contextlib import suppress

TEMPLATE = "template"

_template: socket.socket | None = None
"""Our end of the template's socket. The processes of a pool inherit it."""
_lock = threading.Lock()


class Fresh:
    """A child of this process, with the given end of a connection."""

    def __init__(self, descriptor: int, *arguments: str) -> None:
        # -P keeps the user's own modules in the working directory from shadowing our libraries.
        command = [sys.executable, "-P", "-m", "swkeys.ingest.extraction.server", str(descriptor), *arguments]
        self._process = subprocess.Popen(command, stdin=subprocess.DEVNULL, pass_fds=[descriptor])

    def exit_status(self) -> int | None:
        return self._process.wait()

    def end(self) -> None:
        self._process.kill()
        self._process.wait()


class Fork:
    """A child of the template, which ends it and tells its exit status when we hang up on its leash."""

    def __init__(self, descriptor: int, template: socket.socket) -> None:
        self._leash, theirs = socket.socketpair()
        with theirs:
            try:
                socket.send_fds(template, [b"."], [descriptor, theirs.fileno()], socket.MSG_NOSIGNAL)
            except OSError:
                self.end()
                raise

    def exit_status(self) -> int | None:
        """Returns None if the template is gone, since only that could tell."""
        with suppress(OSError, ValueError):
            self._leash.shutdown(socket.SHUT_WR)
            return int(self._leash.recv(16))
        return None

    def end(self) -> None:
        self._leash.close()


def start_template() -> None:
    """Has later extraction processes forked, where that is safe. On macOS, numpy does not survive a fork."""
    global _template
    with _lock:
        if _template is None and sys.platform == "linux":
            _template, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
            with theirs:
                atexit.register(_end_if_parent, Fresh(theirs.fileno(), TEMPLATE), os.getpid())


def _end_if_parent(process: Fresh, parent: int) -> None:
    if os.getpid() == parent:
        process.end()


def start_process(descriptor: int) -> Fresh | Fork:
    """Returns an extraction process that serves this end of a connection. It may not be ready yet."""
    if _template:
        with suppress(OSError):  # the template has been killed
            return Fork(descriptor, _template)
    return Fresh(descriptor)
