"""A worker with no broker, and a second one that stands by."""

import json
import os

import urllib3

from swkeys.cli.local.process import free_port
from swkeys.ingest.status import read_status
from tests.ingest.helpers import CORAL, SOLAR, create, many, put, tagged_ids, wait_for_tag, wait_until_idle
from tests.support.commands import run_swkeys
from tests.support.waiting import wait_until

WATCHING = "now watches the shards"


def test_one_worker_does_everything_and_a_second_takes_over(cluster, index, start_worker):
    def swkeys(*arguments, **options):
        return run_swkeys(*arguments, cluster=cluster, env={"SWKEYS_BROKER": ""}, **options)

    create(cluster, index, shards=2)
    put(cluster, index, many(1200))
    swkeys("setup", index, "--field", "text")
    assert "No worker is running" in swkeys("health", status=1).stdout
    first = start_worker("--concurrency", 2, "--metrics-port", port := free_port(), broker="")
    wait_until(lambda: WATCHING in first.log, "the first worker")
    probe = urllib3.request("GET", f"http://127.0.0.1:{port}/health", headers={"Host": "10.1.2.3:9108"})
    assert probe.json() == {"status": "ok"}
    second = start_worker("--concurrency", 1, broker="")

    swkeys("backfill", index)
    put(cluster, index, {"new": {"text": SOLAR}})
    wait_for_tag(cluster, index, "new", "solar panel")
    wait_until(lambda: read_status(cluster).workers == 2, "the standby")
    wait_until_idle(cluster, index)
    assert len(tagged_ids(cluster, index)) == 1201
    assert json.loads(swkeys("status", "--format", "json").stdout)["indices"][0]["tagged_total"] == 1201
    assert swkeys("health").stdout == "The cluster and a worker are up.\n"
    assert WATCHING not in second.log

    first.kill()
    put(cluster, index, {"later": {"text": CORAL}})
    wait_for_tag(cluster, index, "later", "coral reef")
    assert second.stop() == 0
    assert "Traceback" not in first.log + second.log
    assert "--uid" not in first.log and ("running as root" in first.log) == (os.geteuid() == 0)
