"""The process that extraction processes are forked from. It never sees a document."""

import ctypes
import os
import signal
import socket
import traceback
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import wait


def fork_on_request(requests: socket.socket, serve: Callable[[int], None]) -> None:
    """Runs `serve` in a fork for each connection that is sent here, until nobody is left to send one."""
    with suppress(AttributeError):  # only glibc has it
        ctypes.CDLL(None).malloc_trim(0)
    children: dict[socket.socket, int] = {}
    while True:
        ready = wait([requests, *children])
        for leash in [leash for leash in children if leash in ready]:
            _end(children.pop(leash), leash)
        if requests not in ready:
            continue
        _, descriptors, *_ = socket.recv_fds(requests, 1, 2)
        if not descriptors:
            return
        connection, leash = descriptors[0], socket.socket(fileno=descriptors[1])
        if not (child := os.fork()):
            for inherited in (requests, leash, *children):
                inherited.close()
            _serve_and_exit(serve, connection)
        os.close(connection)
        children[leash] = child


def _serve_and_exit(serve: Callable[[int], None], connection: int) -> None:
    """Never returns, since the rest of the program is the template's."""
    try:
        serve(connection)
    except BaseException:
        traceback.print_exc()
        os._exit(1)
    os._exit(0)


def _end(child: int, leash: socket.socket) -> None:
    os.kill(child, signal.SIGKILL)  # one that has ended by itself keeps its status
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    with leash, suppress(OSError):
        leash.send(b"%d" % status)
