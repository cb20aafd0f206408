"""Indices that roll over, route, never refresh or are made again, while their owner goes on writing."""

import time
from contextlib import suppress

import pytest

from swkeys.cluster.connection import Unavailable, path_of
from swkeys.cluster.reading.queries import count
from swkeys.ingest.remove import remove
from tests.faults.audit import audit
from tests.faults.writer import MAPPING, StreamWriter, Writer
from tests.ingest.helpers import create, setup, wait_until_idle
from tests.support.waiting import wait_until


@pytest.fixture(scope="module")
def worker(start_module_worker):
    return start_module_worker("--concurrency", 2)


@pytest.fixture
def cluster(module_cluster, worker, index):
    yield module_cluster
    remove(module_cluster, index, fields=False)


def writing(cluster, name, kind=Writer, seed=0, **details):
    return kind(cluster, name, rate=100, seed=seed, **details)


def go_on(writer):
    """Until tags have been written in the midst of its writes. It leaves refreshing to swkeys."""
    goal, added = writer.writes + 200, {"ids": {"values": writer.add(6)}}
    tagged = {"exists": {"field": "swkeys.fingerprint"}}

    def is_under_way():
        with suppress(Unavailable):  # a new index takes a moment to start
            return writer.writes > goal and count(writer.cluster, writer.index, added, tagged) == 6

    wait_until(is_under_way, "tags")


def assert_unharmed(cluster, name, *writers):
    wait_until_idle(cluster, name)
    assert [(audit(writer), writer.rejected) for writer in writers] == [({}, [])] * len(writers)


def test_custom_routing_with_refresh_off(cluster, index):
    create(cluster, index, shards=3, mappings=MAPPING | {"_routing": {"required": True}}, refresh_interval=-1)
    setup(cluster, index, "title", "text")
    with writing(cluster, index, routed=True) as writer:
        wait_until(lambda: writer.writes > 200)
    assert_unharmed(cluster, index, writer)


def test_rollover(cluster, index):
    create(cluster, f"{index}-000001", mappings=MAPPING, aliases={index: {"is_write_index": True}})
    setup(cluster, index, "title", "text")
    with writing(cluster, f"{index}-000001") as old:
        go_on(old)
        rolled = cluster.request("POST", path_of(index, "_rollover"), {"mappings": MAPPING})
        with writing(cluster, rolled["new_index"], seed=1) as new:
            go_on(new)
    assert_unharmed(cluster, index, old, new)


def test_a_data_stream(cluster, index):
    template = {"index_patterns": [index], "data_stream": {}, "template": {"mappings": MAPPING}}
    cluster.request("PUT", path_of("_index_template", index), template)
    cluster.request("PUT", path_of("_data_stream", index))
    setup(cluster, index, "title", "text")
    with writing(cluster, index, StreamWriter) as writer:
        go_on(writer)
        cluster.request("POST", path_of(index, "_rollover"))
        go_on(writer)
    assert_unharmed(cluster, index, writer)


def test_an_index_made_again_with_the_same_ids(cluster, index):
    create(cluster, index, mappings=MAPPING)
    setup(cluster, index, "title", "text")
    with writing(cluster, index) as first:
        go_on(first)
    cluster.request("DELETE", path_of(index))
    time.sleep(1)  # a write that is on its way at this moment is a documented limit
    create(cluster, index, mappings=MAPPING)
    with writing(cluster, index, seed=1) as second:
        go_on(second)
    assert_unharmed(cluster, index, second)
