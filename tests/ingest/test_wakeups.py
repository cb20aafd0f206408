"""When the poller sends a job, and when it refreshes."""

import pytest

from swkeys.cluster.reading.indices import Index
from swkeys.ingest.claims.progress import CLAIM_SECONDS, Progress
from swkeys.ingest.following.refreshing import is_refresh_due
from swkeys.ingest.following.wakeups import Wakeups


def sent_during(wakeups, seconds, work, **progress):
    """The times of the jobs, while the shard's record stands still."""
    record, times = Progress(identity="x", **progress), []
    for now in seconds:
        wakeups.note(record, now)
        if wakeups.is_due(record, work, now):
            wakeups.sent(now)
            times.append(now)
    return times


def test_a_job_that_never_arrives_is_sent_again_ever_more_rarely():
    assert sent_during(Wakeups(), range(1, 100), (-1, 9)) == [1, 6, 16, 36, 66, 96]


def test_no_job_is_sent_while_workers_pass_one_on_or_when_nothing_is_left():
    wakeups = Wakeups()
    assert sent_during(wakeups, [1], (-1, 99)) == [1]
    for now in range(2, 99):
        assert not sent_during(wakeups, [now], (-1, 99), woken_at=1, horizon=99, done=[(-1, now)])
    assert not sent_during(wakeups, range(99, 200), (-1, 99), woken_at=1, horizon=99, done=[(-1, 99)])


def test_new_changes_get_one_job_but_wait_for_the_last_to_arrive():
    wakeups = Wakeups()
    assert sent_during(wakeups, [1], (-1, 9)) == [1]
    assert not sent_during(wakeups, [2], (-1, 19))
    assert sent_during(wakeups, [3, 4], (-1, 19), woken_at=1, horizon=9, done=[(-1, 9)]) == [3]


def test_a_pause_and_a_dead_workers_claim_each_end_with_a_job():
    wakeups = Wakeups(sent_at=1)
    assert sent_during(wakeups, range(2, 12), (-1, 9), woken_at=1, horizon=9, not_before=10) == [10]
    held = Progress(identity="x", horizon=9)
    held.claim("dead", -1, 99, now=11)
    times = sent_during(wakeups, range(11, 30), (-1, 9), woken_at=10, horizon=9, claims=held.claims)
    assert times == [11 + CLAIM_SECONDS]


@pytest.mark.parametrize(
    ("interval", "since_refresh", "since_change", "lag", "due"),
    [
        (None, 0.4, 0, 0, False),
        (None, 0.5, 0, 0, True),
        ("10s", 9, 9, 9, False),
        ("10s", 10, 0, 0, True),
        ("5m", 30, 0, 0, True),
        ("-1", 600, 4, 600, False),
        ("-1", 600, 5, 600, True),
        ("-1", 3600, 0, 3600, True),
        ("-1", 1, 0, 3601, False),
    ],
)
def test_refreshes_follow_the_owners_interval(interval, since_refresh, since_change, lag, due):
    index = Index("x", {"index.refresh_interval": interval} if interval else {})
    assert is_refresh_due(index, since_refresh=since_refresh, since_change=since_change, lag=lag) == due


def test_tags_are_shown_sooner_once_their_batches_are_done_unless_the_owner_chose_an_interval():
    times = {"since_refresh": 0.3, "since_change": 0, "lag": 0}
    assert is_refresh_due(Index("x", {}), **times, is_working=False)
    assert not is_refresh_due(Index("x", {"index.refresh_interval": "1s"}), **times, is_working=False)
