"""Runs `swkeys` as a user does: in a process of its own."""

import os
import subprocess
import sys

from swkeys.cli.local.process import Process

SWKEYS = (sys.executable, "-m", "swkeys")


def environment(cluster=None, broker=None, **variables):
    """Our own variables, and those that point a command at a `Cluster`, its state index and a broker."""
    chosen = {"SWKEYS_BROKER": broker}
    if cluster:
        chosen |= {"SWKEYS_URL": cluster.settings.url, "SWKEYS_STATE_INDEX": cluster.settings.state_index}
    return {**os.environ, **{name: str(v) for name, v in (chosen | variables).items() if v is not None}}


def run_swkeys(*arguments, cluster=None, broker=None, status=0, env=None, input=None, timeout=300):
    """The finished process, with text output. Fails unless it exits with `status`; None takes any."""
    done = subprocess.run(
        [*SWKEYS, *map(str, arguments)],
        env=environment(cluster, broker, **(env or {})),
        input=input,
        capture_output=True,
        text=True,
        timeout=timeout,
    )
    assert status in (None, done.returncode), f"Exit status {done.returncode}\n{done.stdout}\n{done.stderr}"
    return done


def swkeys_process(*arguments, cluster=None, broker=None, env=None):
    """A long-running command, such as `worker` or `serve`. Not started yet: use it in a `with`."""
    command = [*SWKEYS, *map(str, arguments)]
    return Process(f"swkeys {arguments[0]}", command, environment(cluster, broker, **(env or {})))
