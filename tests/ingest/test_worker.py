"""Real workers on a real broker, with any client writing."""

import json
import re
import time
from urllib.request import urlopen

import pytest

from swkeys.cli.local.process import free_port
from swkeys.cluster.connection import path_of
from swkeys.cluster.reading.indices import describe
from swkeys.cluster.setups import list_setups, load_setup
from swkeys.cluster.state import State
from swkeys.ingest.backfill import Backfill
from swkeys.ingest.claims.progress import Progress, progress_key
from swkeys.ingest.following.followed import LIVE
from swkeys.ingest.remove import remove
from swkeys.ingest.status import read_status
from tests.ingest.helpers import (
    CORAL,
    FOOTER,
    SOLAR,
    create,
    get,
    hits,
    many,
    put,
    settings,
    setup,
    tagged_ids,
    tags,
    wait_for_tag,
    wait_until_idle,
    with_footer,
)
from tests.support.waiting import wait_until

METRICS_PORT = free_port()


@pytest.fixture(scope="module")
def workers(start_module_worker, module_cluster):
    State(module_cluster).create()
    common = ("--concurrency", 1, "--log-level", "debug")
    return [
        start_module_worker(*common, "--metrics-port", METRICS_PORT),
        start_module_worker(*common, "--log-format", "json"),
    ]


@pytest.fixture
def cluster(module_cluster, workers, index):
    """The workers' own, so each test stops them following its index afterwards."""
    for worker in workers:
        if not worker.running:  # another test stopped it
            worker.start()
    wait_until(lambda: read_status(module_cluster).workers == 2, "both workers")
    yield module_cluster
    for stored in list_setups(module_cluster):
        remove(module_cluster, stored.name, fields=False)


def wait_for_count(cluster, name, count):
    wait_until(lambda: len(tagged_ids(cluster, name)) == count, f"{count} tagged documents")
    wait_until_idle(cluster, name)


def test_new_and_edited_documents_are_tagged_and_nothing_else_is_written(cluster, index):
    create(cluster, index, shards=3)
    put(cluster, index, {"before": {"text": SOLAR}})
    setup(cluster, index, "title", "text")
    put(cluster, index, many(30) | {"a": {"title": "Solar panels", "text": SOLAR}}, refresh=False)
    wait_for_count(cluster, index, 31)
    assert not tags(cluster, index, "before")

    cluster.request("POST", path_of(index, "_update", "a"), {"doc": {"title": None, "text": CORAL}})
    wait_for_tag(cluster, index, "a", "coral reef")
    assert "solar panel" not in str(tags(cluster, index, "a"))

    copied = get(cluster, index, "a")["_source"] | {"text": SOLAR}
    put(cluster, index, {"copy": copied})
    wait_for_tag(cluster, index, "copy", "solar panel")

    cluster.request("POST", path_of(index, "_update", "0"), {"doc": {"number": 99}})
    before = hits(cluster, index)
    wait_until_idle(cluster, index)
    time.sleep(1.5)  # a loop on our own writes would show by now
    assert hits(cluster, index) == before


def test_changed_settings_retag_and_an_index_that_fills_loses_its_boilerplate(cluster, index):
    create(cluster, index)
    setup(cluster, index)
    put(cluster, index, {"early": {"text": f"{SOLAR}\n\n{FOOTER}"}})
    wait_for_tag(cluster, index, "early", "free shipping")
    setup(cluster, index, chosen={"synonyms": {"solar panel": "photovoltaics"}})
    wait_for_tag(cluster, index, "early", "photovoltaics")
    put(cluster, index, with_footer(10))
    wait_for_count(cluster, index, 11)
    wait_until(lambda: "shipping" not in str(hits(cluster, index)).replace(FOOTER, ""))
    put(cluster, index, with_footer(30, start=10))
    wait_until(lambda: load_setup(cluster, index).profile.sampled == 41, "a profile of them all")


def test_two_workers_share_a_backfill_of_one_shard_and_live_work_goes_first(cluster, index, workers, swkeys):
    create(cluster, index)
    put(cluster, index, many(3000))
    setup(cluster, index)
    read_when_live_was_done = []

    def write_meanwhile(report):
        if report.read and not get(cluster, index, "live")["found"]:
            put(cluster, index, {"live": {"text": SOLAR}}, refresh=False)
        elif tags(cluster, index, "live") and not read_when_live_was_done:
            read_when_live_was_done.append(report.read)
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        Backfill(cluster, index, rate=100).run(write_meanwhile)
    assert read_when_live_was_done[0] < 3000
    assert read_status(cluster, index).indices[0].sweeps[0].paused
    report = json.loads(swkeys("backfill", index, "--format", "json").stdout)
    assert (report["resumed"], report["tagged"]) == (True, 3000)
    assert all(re.search(rf"{index} shard 0: read \d\d+", worker.log) for worker in workers)


def test_custom_routing_and_no_refresh_interval(cluster, index):
    create(cluster, index, shards=3, mappings={"_routing": {"required": True}}, refresh_interval=-1)
    setup(cluster, index)

    def shard_of(routing):
        found = cluster.request("GET", path_of(index, "_search_shards"), params={"routing": routing})
        return found["shards"][0][0]["shard"]

    other = next(routing for routing in "bcdefghij" if shard_of(routing) != shard_of("a"))
    for routing, text in (("a", SOLAR), (other, CORAL)):  # the same id on two shards
        put(cluster, index, {"1": {"text": text}}, routing=routing, refresh=False)
    wait_for_tag(cluster, index, "1", "solar panel", routing="a")
    wait_for_tag(cluster, index, "1", "coral reef", routing=other)


def test_rollover_follows_the_new_index_and_finishes_the_old(cluster, index):
    create(cluster, f"{index}-000001", aliases={index: {}})
    setup(cluster, index)
    put(cluster, index, {"old": {"text": SOLAR}}, refresh=False)
    cluster.request("POST", path_of(index, "_rollover"))
    put(cluster, index, {"new": {"text": CORAL}})
    wait_for_tag(cluster, f"{index}-000001", "old", "solar panel")
    wait_for_tag(cluster, f"{index}-000002", "new", "coral reef")
    assert describe(cluster, f"{index}-000002")[1].fields()["swkeys.terms"]["type"] == "keyword"


@pytest.mark.full_distribution
def test_a_data_stream_through_a_rollover(cluster, index):
    cluster.request("PUT", path_of("_index_template", index), {"index_patterns": [index], "data_stream": {}})
    cluster.request("PUT", path_of("_data_stream", index))
    setup(cluster, index)
    for number in range(2):
        put(cluster, index, {str(number): {"@timestamp": "2026-01-01", "text": SOLAR}}, verb="create")
        cluster.request("POST", path_of(index, "_rollover"))
    wait_for_count(cluster, index, 2)


def test_an_index_made_again_under_its_name(cluster, index):
    create(cluster, index)
    setup(cluster, index)
    put(cluster, index, many(20))
    wait_for_count(cluster, index, 20)
    cluster.send("DELETE", path_of(index))
    put(cluster, index, {"0": {"text": CORAL}})
    wait_for_tag(cluster, index, "0", "coral reef")
    assert list(hits(cluster, index)) == ["0"]


def test_a_new_primary_that_gives_numbers_out_again_has_its_documents_tagged(cluster, index):
    create(cluster, index)
    setup(cluster, index)
    put(cluster, index, many(3))
    wait_for_count(cluster, index, 3)
    # As if the old primary had gone further, with writes that the new one lacks.
    identity = describe(cluster, index)[0].identity
    State(cluster).put({progress_key(identity, LIVE, 0): Progress(identity=identity, done=[(-1, 50)])})
    put(cluster, index, many(3, start=3))
    for step in ("_close", "_open"):  # raises the primary term
        cluster.request("POST", path_of(index, step))
    wait_for_count(cluster, index, 6)
    put(cluster, index, many(3, start=6))
    wait_for_count(cluster, index, 9)


def test_an_unfit_newcomer_is_reported_and_left_alone(cluster, index, swkeys):
    setup(cluster, f"{index}-*")
    create(cluster, f"{index}-unfit", mappings={"_source": {"excludes": ["secret"]}})
    for name in ("unfit", "fit"):
        put(cluster, f"{index}-{name}", {"1": {"text": SOLAR, "secret": "kept"}})
    wait_for_tag(cluster, f"{index}-fit", "1", "solar panel")
    wait_until(lambda: read_status(cluster).health == "critical", "the refusal")
    assert "leaves fields out of _source" in swkeys("status", status=2).stdout
    assert get(cluster, f"{index}-unfit", "1")["_seq_no"] == 0


def test_a_write_block_is_reported_and_waited_out(cluster, index):
    create(cluster, index, refresh_interval=-1)  # which leaves time to block it before "2" is tagged
    put(cluster, index, {"1": {"text": SOLAR}})
    setup(cluster, index)
    Backfill(cluster, index).run()
    put(cluster, index, {"2": {"text": CORAL}}, refresh=False)
    settings(cluster, index, refresh_interval=None, **{"blocks.write": True})
    setup(cluster, index, chosen={"top": 1})
    assert "blocked" in wait_until(lambda: read_status(cluster, index).indices[0].problem, "the problem")
    settings(cluster, index, **{"blocks.write": None})
    wait_until(lambda: tags(cluster, index, "1")["terms"] == ["solar panel"], "the new settings")
    wait_for_tag(cluster, index, "2", "coral reef")


def test_health_metrics_logs_and_a_clean_stop(cluster, index, workers, swkeys, broker):
    create(cluster, index)
    setup(cluster, index)
    put(cluster, index, many(5))
    wait_for_count(cluster, index, 5)
    assert json.loads(swkeys("health", "--local", "--format", "json").stdout)["healthy"]
    metrics = urlopen(f"http://127.0.0.1:{METRICS_PORT}/metrics").read().decode()
    for name, value in (("writes_total", 5), ("failed_documents", 0), ("lag_seconds", 0)):
        assert f'swkeys_{name}{{index="{index}",setup="{index}"}} {value}.0' in metrics

    assert [worker.stop() for worker in workers] == [0, 0]
    assert json.loads(workers[1].log.splitlines()[-1])["message"] == "Stopped"
    assert not any(broker.rpartition("@")[0] in worker.log for worker in workers if "@" in broker)
    assert "No worker is running" in swkeys("health", status=1).stdout
    put(cluster, index, many(1, start=5))
    assert "no worker runs" in swkeys("status", status=2).stdout
