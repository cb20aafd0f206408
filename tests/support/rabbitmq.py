"""RabbitMQ from conda-forge, on loopback."""

import os
import secrets
from contextlib import contextmanager

from swkeys.cli.local.packages import installed
from swkeys.cli.local.process import LOOPBACK, Process, free_port


class RabbitMQ(Process):
    def __init__(self, prefix, name_server_port):
        super().__init__("RabbitMQ", [prefix / "lib/rabbitmq/sbin/rabbitmq-server"])
        port, password = free_port(), secrets.token_hex(16)
        self.url = f"amqp://swkeys:{password}@{LOOPBACK}:{port}//"
        (self.folder / "rabbitmq.conf").write_text(
            f"listeners.tcp.1 = {LOOPBACK}:{port}\n"
            f"distribution.listener.interface = {LOOPBACK}\n"
            f"default_user = swkeys\ndefault_pass = {password}\n"
        )
        self.environment = {
            "PATH": f"{prefix / 'bin'}{os.pathsep}{os.defpath}",
            "HOME": str(self.folder),
            "LANG": "C.UTF-8",
            "ERL_EPMD_ADDRESS": LOOPBACK,
            "ERL_EPMD_PORT": str(name_server_port),
            "RABBITMQ_NODENAME": "swkeys@localhost",
            "RABBITMQ_DIST_PORT": str(free_port()),
            "RABBITMQ_CONFIG_FILE": str(self.folder / "rabbitmq.conf"),
            "RABBITMQ_ENABLED_PLUGINS_FILE": str(self.folder / "plugins"),
            "RABBITMQ_MNESIA_BASE": str(self.folder / "data"),
            "RABBITMQ_LOG_BASE": str(self.folder),
            "RABBITMQ_LOGS": "-",
        }

    def is_ready(self):
        return "Server startup complete" in self.log


@contextmanager
def rabbitmq():
    prefix, port = installed("rabbitmq-server"), free_port()
    # Erlang would start its name server as a daemon, which nothing ends.
    name_server = Process("epmd", [prefix / "bin/epmd", "-address", LOOPBACK, "-port", str(port)])
    with name_server, RabbitMQ(prefix, port) as server:
        yield server
