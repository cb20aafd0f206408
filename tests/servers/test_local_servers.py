"""Local servers leave nothing behind, however their parent ends."""

import os
import signal
import socket
import sys
from pathlib import Path

import pytest

from swkeys.cli.local.process import LOOPBACK, Process
from swkeys.errors import SwkeysError
from tests.support.waiting import wait_until

PARENT = """
import signal, time
signal.signal(signal.SIGINT, signal.default_int_handler)
from swkeys.cli.local.servers import Redis
with Redis() as redis:
    print(redis.port, redis.folder, flush=True)
    time.sleep(600)
"""


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex((LOOPBACK, port)) == 0


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_nothing_outlives_the_parent(ending):
    with Process("parent", [sys.executable, "-c", PARENT]) as parent:
        port, folder = wait_until(lambda: parent.log.endswith("\n") and parent.log).splitlines()[-1].split()
        assert is_listening(int(port))
        os.killpg(parent.pid, ending)
        wait_until(lambda: not Path(folder).exists(), "the folder to go")
        assert not is_listening(int(port))


def test_a_server_that_fails_to_start_shows_its_log():
    class NeverReady(Process):
        def is_ready(self):
            return False

    server = NeverReady("Server", [sys.executable, "-c", "print('port taken')"])
    with pytest.raises(SwkeysError, match=r"Server did not start. Its log ends:\nport taken"), server:
        pass
    assert not server.folder.exists()
