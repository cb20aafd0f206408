import json
import time
from pathlib import Path

import pytest

from swkeys.cluster.connection import path_of
from swkeys.cluster.state import State
from swkeys.errors import SwkeysError
from swkeys.ingest.backfill import Backfill
from swkeys.ingest.following.presence import poller_lease
from swkeys.ingest.remove import remove
from swkeys.ingest.status import read_status
from tests.ingest.helpers import (
    CORAL,
    SOLAR,
    backfill,
    create,
    get,
    hits,
    is_write_of_tags,
    many,
    put,
    raw,
    settings,
    setup,
    tag,
    tagged_ids,
    tags,
    through,
    weights,
)
from tests.support.proxy import Proxy, Reply
from tests.support.waiting import wait_until


def seq_nos(cluster, index):
    return {id_: hit["_seq_no"] for id_, hit in hits(cluster, index).items()}


def test_dry_run_filter_and_whole_backfill_from_the_command_line(cluster, index, swkeys):
    create(cluster, index, shards=3)
    put(cluster, index, many(120) | {"sun": {"text": SOLAR}})
    setup(cluster, index)
    before = seq_nos(cluster, index)
    shown = swkeys("backfill", index, "--dry-run", "--query", "text:solar", broker=None).stdout
    assert shown.startswith("sun: solar panel (")
    assert seq_nos(cluster, index) == before
    query = '{"range": {"number": {"lt": 30}}}'
    done = swkeys(
        "backfill", index, "--inline", "--concurrency", 1, "--query", query, "--format", "json", broker=None
    )
    assert json.loads(done.stdout)["tagged"] == 30
    assert "30/30" in done.stderr
    assert tagged_ids(cluster, index) == set(many(30))
    report = backfill(cluster, index)
    assert (report.read, report.tagged) == (121, 91)
    assert "100%" in swkeys("status").stdout


def test_unchanged_documents_are_skipped_unless_forced_or_the_settings_change(cluster, index):
    put(cluster, index, many(20))
    tag(cluster, index)
    before = seq_nos(cluster, index)
    setup(cluster, index, facets=("number",))
    assert backfill(cluster, index).tagged == 0
    assert seq_nos(cluster, index) == before
    assert backfill(cluster, index, force=True).tagged == 20
    longer = sum(len(hit["_source"]["swkeys"]["terms"]) > 1 for hit in hits(cluster, index).values())
    assert tag(cluster, index, chosen={"top": 1}).tagged == longer > 0
    assert {len(hit["_source"]["swkeys"]["terms"]) for hit in hits(cluster, index).values()} == {1}
    assert read_status(cluster).health == "ok"


def test_it_resumes_and_keeps_to_its_rate(cluster, index):
    def interrupt(report):
        if report.read:
            raise KeyboardInterrupt

    create(cluster, index, shards=2)
    put(cluster, index, many(100))
    setup(cluster, index)
    started = time.monotonic()
    with pytest.raises(KeyboardInterrupt):
        Backfill(cluster, index, force=True, rate=10, processes=2).run(interrupt)
    first = {
        id_: seq_no for id_, seq_no in seq_nos(cluster, index).items() if id_ in tagged_ids(cluster, index)
    }
    assert 0 < len(first) <= 10 * (time.monotonic() - started + 1)
    report = backfill(cluster, index, force=True)
    assert (report.resumed, report.tagged) == (True, 100)
    assert first.items() <= seq_nos(cluster, index).items()


def test_it_backs_off_and_resends_only_what_was_turned_away(cluster, index, url):
    sent = []

    def push_back(request, forward):
        if not is_write_of_tags(request, index):
            return forward(request)
        lines = request.body.splitlines(keepends=True)
        sent.append(request.body.count(b'"fingerprint"'))
        if len(sent) == 1:
            return Reply.error(429, "rejected_execution_exception", "queue full")
        if len(sent) > 2:
            return forward(request)
        request.body = b"".join(lines[6:])
        rejected = {"index": {"status": 429, "error": {"type": "rejected", "reason": "queue full"}}}
        return Reply.of({"items": [rejected] * 3 + forward(request).json()["items"]})

    put(cluster, index, many(14))
    setup(cluster, index)
    with Proxy(url, push_back) as proxy:
        assert backfill(through(proxy, cluster), index).tagged == 14
    assert sent == [14, 8, 3, 6]


def test_a_blocked_index_is_reported_and_the_others_are_done(cluster, index):
    for name in "ab":
        put(cluster, f"{index}-{name}", many(5))
    setup(cluster, f"{index}-*")
    settings(cluster, f"{index}-a", **{"blocks.write": True})
    report = backfill(cluster, f"{index}-*")
    assert report.tagged == 5
    assert "index.blocks.write" in report.skipped[f"{index}-a"]


def test_a_bad_query_is_named_before_anything_starts(cluster, index):
    put(cluster, index, many(2))
    setup(cluster, index)
    with pytest.raises(SwkeysError, match="nonsense"):
        backfill(cluster, index, query={"nonsense": {}})
    assert not read_status(cluster).indices[0].sweeps


def test_documents_with_no_text_and_a_tiny_index_get_sane_tags(cluster, index):
    sources = {
        "null": {"text": None},
        "none": {},
        "list": {"text": [SOLAR, None, CORAL]},
        "dot": {"text": "Node.js"},
    }
    put(cluster, index, sources)
    assert tag(cluster, index).tagged == 4
    assert tags(cluster, index, "null")["terms"] == tags(cluster, index, "none")["terms"] == []
    assert {"solar panel", "coral reef"} <= set(tags(cluster, index, "list")["terms"])
    assert all(0 < weight <= 1 for weight in weights(cluster, index, "list").values())
    assert list(weights(cluster, index, "dot")) == ["node.js", "javascript"]


def test_a_filtered_alias_leaves_other_tenants_alone(cluster, index):
    only_low = {f"{index}-alias": {"filter": {"range": {"number": {"lt": 3}}}}}
    create(cluster, index, mappings={"properties": {"number": {"type": "long"}}}, aliases=only_low)
    put(cluster, index, many(10))
    tag(cluster, f"{index}-alias")
    assert tagged_ids(cluster, index) == {"0", "1", "2"}


def test_a_shrunk_index_whose_documents_share_sequence_numbers(cluster, index):
    create(cluster, f"{index}-wide", shards=3)
    put(cluster, f"{index}-wide", many(200))
    settings(cluster, f"{index}-wide", **{"blocks.write": True})
    body = {"settings": {"number_of_shards": 1, "number_of_replicas": 0, "blocks.write": None}}
    cluster.request(
        "POST", path_of(f"{index}-wide", "_shrink", index), body, params={"wait_for_active_shards": 1}
    )
    assert tag(cluster, index).tagged == 200


def test_a_long_history_and_a_small_result_window(cluster, index):
    create(cluster, index, max_result_window=7)
    put(cluster, index, many(10))
    put(cluster, index, {"0": {"text": SOLAR}})
    lines = b'{"delete":{"_id":"absent"}}\n' * 5000
    cluster.send("POST", path_of(index, "_bulk"), lines)
    put(cluster, index, many(20, start=10))
    assert tag(cluster, index).tagged == 30


@pytest.mark.full_distribution
def test_nested_text_and_join_children(cluster, index):
    properties = {"parts": {"type": "nested"}, "family": {"type": "join", "relations": {"post": "reply"}}}
    create(cluster, index, shards=3, mappings={"properties": properties})
    put(cluster, index, {"post": {"family": "post", "parts": [{"text": SOLAR}, {"text": "More."}]}})
    put(
        cluster,
        index,
        {"reply": {"family": {"name": "reply", "parent": "post"}, "text": CORAL}},
        routing="post",
    )
    assert tag(cluster, index, "text", "parts.text").tagged == 2
    assert tags(cluster, index, "post")["terms"][0] == "solar panel"
    assert tags(cluster, index, "reply", routing="post")["terms"][0] == "coral reef"


def test_remove_keeps_the_tags_until_asked_and_then_restores_every_byte(cluster, index, swkeys):
    original = b'{"text": "%s", "price": 1.10}' % SOLAR.encode()
    put(cluster, index, many(80))
    put(cluster, index, {"odd": original}, version=9, version_type="external")
    tag(cluster, index)
    with pytest.raises(SwkeysError, match=f"is set up as {index}"):
        remove(cluster, f"{index}*", fields=True)
    remove(cluster, index, fields=False)
    assert len(tagged_ids(cluster, index)) == 81
    assert not hits(cluster, cluster.settings.state_index)
    assert "81 documents" in swkeys("remove", index, "--fields").stdout
    assert not tagged_ids(cluster, index)
    assert (raw(cluster, index, "odd"), get(cluster, index, "odd")["_version"]) == (original, 9)
    assert tag(cluster, index).tagged == 81


def test_it_waits_for_a_worker_that_is_slow_to_start(cluster, index, start_worker, monkeypatch, tmp_path):
    put(cluster, index, many(3))
    setup(cluster, index)
    slow = {"PYTHONPATH": Path(__file__).with_name("slow_start"), "STARTED": tmp_path / "started"}
    start_worker("--concurrency", 1, env=slow)
    wait_until(lambda: read_status(cluster).workers, "the worker to show itself")
    assert not poller_lease(State(cluster))
    monkeypatch.setattr("swkeys.ingest.backfill._LONGEST_WAIT_FOR_A_WORKER", 3)
    assert Backfill(cluster, index).run().tagged == 3
    wait_until(lambda: read_status(cluster).workers == 1, "the worker to be counted once")
