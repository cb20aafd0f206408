"""The compose file is valid, keeps its ports on loopback, and runs commands that exist."""

import json
import subprocess
from pathlib import Path

import click
import pytest

from swkeys.cli.local.packages import installed
from swkeys.cli.main import main

COMPOSE_FILE = Path(__file__).parents[2] / "docker/compose.yaml"


@pytest.fixture(scope="module")
def services():
    command = [
        installed("docker-compose") / "bin/docker-compose",
        "-f",
        COMPOSE_FILE,
        "config",
        "--format=json",
    ]
    return json.loads(subprocess.check_output(command))["services"]


def test_every_port_is_on_loopback(services):
    assert services.keys() == {"opensearch", "redis", "worker", "page"}
    assert {port["host_ip"] for service in services.values() for port in service.get("ports", ())} == {
        "127.0.0.1"
    }


def test_our_containers_run_real_commands_read_only(services, monkeypatch):
    for name, value in services["worker"]["environment"].items():
        monkeypatch.setenv(name, value)
    worker, page = services["worker"], services["page"]
    assert worker["read_only"] and page["read_only"]
    for name, *arguments in (worker["command"], page["command"], worker["healthcheck"]["test"][2:]):
        # Parsed and not run: nothing is contacted.
        assert main.get_command(click.Context(main), name).make_context(name, arguments).args == []
