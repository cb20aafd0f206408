"""The poller and a worker in this process, with the messages in our hands."""

import threading

from celery import Celery

from swkeys.cluster.reading.checkpoints import visible_checkpoints
from swkeys.cluster.reading.indices import resolve
from swkeys.cluster.state import State
from swkeys.ingest.claims.work import Worker
from swkeys.ingest.following import presence, wakeups
from swkeys.ingest.following.followed import Followed, begin_sweeps, whole_sweep
from swkeys.ingest.following.poller import Poller
from swkeys.ingest.status import read_status
from swkeys.tasks import mount
from tests.ingest.helpers import (
    create,
    hits,
    many,
    poller_with_worker,
    put,
    settings,
    setup,
    tagged_ids,
    tags,
    through,
)
from tests.support.proxy import Proxy
from tests.support.waiting import wait_until


def test_lost_messages_are_reported_and_sent_again_and_repeats_write_nothing(cluster, index, monkeypatch):
    monkeypatch.setattr(presence, "_LONGEST_UNANSWERED", 0.5)
    monkeypatch.setattr(wakeups, "FIRST_RESEND", 0.5)
    create(cluster, index)
    setup(cluster, index)
    put(cluster, index, many(5))
    sent = []
    poller, worker = Poller(cluster, sent.append), Worker(cluster)

    def polling_until(condition):
        wait_until(lambda: poller.tick() or condition())

    polling_until(
        lambda: len(sent) > 1 and "No worker has taken a message" in str(read_status(cluster).reasons)
    )
    assert read_status(cluster).health == "critical"
    assert worker.work(sent[-1])
    assert len(tagged_ids(cluster, index)) == 5
    before = hits(cluster, index)
    polling_until(
        lambda: [worker.work(job) for job in sent] and not read_status(cluster).indices[0].pending_changes
    )
    polling_until(lambda: read_status(cluster).health == "ok")
    assert hits(cluster, index) == before


def test_an_index_that_left_its_alias_is_let_go_once_it_is_tagged(cluster, index, monkeypatch):
    monkeypatch.setattr("swkeys.ingest.following.watchlist._SECONDS_AFTER_LEAVING", 0)
    create(cluster, f"{index}-1", aliases={index: {}})
    setup(cluster, index)
    put(cluster, index, many(5))
    cluster.request("DELETE", f"/{index}-1/_alias/{index}")
    poller = Poller(cluster, Worker(cluster).work)
    wait_until(lambda: poller.tick() or not poller.watchlist.watches)
    assert len(tagged_ids(cluster, f"{index}-1")) == 5


def test_a_closed_index_holds_up_no_other(cluster, index):
    for name in "ab":
        create(cluster, f"{index}-{name}")
    setup(cluster, f"{index}-*")
    for name in "ab":
        put(cluster, f"{index}-{name}", many(5))
    cluster.request("POST", f"/{index}-a/_close")
    poller = Poller(cluster, Worker(cluster).work)
    wait_until(lambda: poller.tick() or tagged_ids(cluster, f"{index}-b"))
    only_reason = [f"{index}-a: It is closed, or some of its shards are away."]
    wait_until(lambda: poller.tick() or read_status(cluster).reasons == only_reason)
    cluster.request("POST", f"/{index}-a/_open")
    wait_until(lambda: poller.tick() or tagged_ids(cluster, f"{index}-a"))


def test_a_batch_that_fails_is_a_failed_task_in_celery(cluster, index):
    create(cluster, index)
    setup(cluster, index)
    put(cluster, index, many(2))
    settings(cluster, index, **{"blocks.write": True})
    sent = []
    poller = Poller(cluster, sent.append)
    wait_until(lambda: poller.tick() or sent)
    with Celery(set_as_current=False) as app:
        mount(app, cluster)
        result = app.tasks["swkeys.tag"].apply(tuple(sent[0]))
    assert result.state == "FAILURE"
    assert "blocked" in str(result.result)


def test_a_backfill_keeps_to_one_shard_until_that_is_nearly_done(cluster, index):
    create(cluster, index, shards=3)
    put(cluster, index, many(900))
    setup(cluster, index)
    [followed] = State(cluster).find(Followed)
    ends = visible_checkpoints(cluster, resolve(cluster, index)[index])
    begin_sweeps(State(cluster), "backfill", {followed.identity: whole_sweep(ends)})
    sent = []
    poller = Poller(cluster, sent.append)
    wait_until(lambda: poller.tick() or sent)
    assert [job.shard for job in sent] == [0]
    assert Worker(cluster).work(sent[0])
    wait_until(lambda: poller.tick() or any(job.shard == 1 for job in sent))


def test_a_slow_refresh_is_waited_for_and_holds_up_no_other_index(cluster, index, url):
    slow, quick, released, asked = f"{index}-slow", f"{index}-quick", threading.Event(), []

    def hold_refreshes(request, forward):
        if request.path == f"/{slow}/_refresh":
            asked.append(request)
            released.wait(60)
        return forward(request)

    for name in (slow, quick):
        create(cluster, name)
    setup(cluster, f"{index}-*")
    with Proxy(url, hold_refreshes) as proxy:
        poller = poller_with_worker(through(proxy, cluster))
        for number in range(3):
            for name in (slow, quick):
                put(cluster, name, many(1, number))
            wait_until(lambda number=number: poller.tick() or tags(cluster, quick, str(number)))
        assert len(asked) == 1
        released.set()
        wait_until(lambda: poller.tick() or tags(cluster, slow, "2"))
