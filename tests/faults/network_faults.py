"""Faults between the workers and the cluster, made by the proxy. Each returns once it is over."""

import json
import threading
import time
from contextlib import suppress
from dataclasses import replace

from swkeys.cluster.connection import ClusterError
from tests.faults.rig import WORKER_TIMEOUT, is_probe
from tests.support.proxy import Reply
from tests.support.waiting import wait_until

_PAST_GC_DELETES = 75
_WRITE_BACKS = ("internal/_bulk", "external/_bulk")
_BUSY = {"type": "rejected_execution_exception", "reason": "the queue is full"}


def _spoil(trial, rule, *endings, times=3):
    """Gives `rule` every other request, until it has had `times` of those whose path has each ending."""
    left = dict.fromkeys(endings, times)

    def some(request, forward):
        ending = next((ending for ending in endings if request.path.endswith(ending)), None)
        if not left.get(ending) or is_probe(request) or trial.random.random() < 0.5:
            return forward(request)
        left[ending] -= 1
        return rule(request, forward)

    with trial.intercepting(some):
        wait_until(lambda: not any(left.values()), f"requests to {endings}")


def too_many_requests(trial):
    _spoil(
        trial, lambda *_: Reply.error(429, *_BUSY.values()), "/_bulk", "/_search", "/_mget", "/_refresh", ""
    )


def time_outs(trial):
    """Some requests are carried out and some are not; no answer comes in time."""

    def rule(request, forward):
        if trial.random.random() < 0.5:
            forward(request)
        time.sleep(WORKER_TIMEOUT + 0.5)

    _spoil(trial, rule, "ternal/_bulk", f"{trial.name}/_bulk", times=1)


def cut_connections(trial):
    def rule(request, forward):
        reply = forward(request)
        promised = reply.headers | {"content-length": len(reply.body)}
        return Reply(reply.status, reply.body[: len(reply.body) // 2], promised)

    _spoil(trial, rule, "/_bulk", "/_search", "/_mget")


def _bulk_items(body):
    lines = iter(body.splitlines(keepends=True))
    return [line if "delete" in json.loads(line) else line + next(lines) for line in lines]


def partly_failed_bulks(trial):
    def rule(request, forward):
        items = _bulk_items(request.body)
        # Our guards stay: they keep the request from creating an index, and from arriving late.
        refused = [b'"_id":"swkeys-' not in item and trial.random.random() < 0.4 for item in items]
        kept = b"".join(item for item, refuse in zip(items, refused, strict=True) if not refuse)
        outcomes = iter(forward(replace(request, body=kept)).json()["items"])
        failure = {"index": {"status": trial.random.choice((429, 503)), "error": _BUSY}}
        return Reply.of(
            {"errors": True, "items": [failure if refuse else next(outcomes) for refuse in refused]}
        )

    _spoil(trial, rule, "ternal/_bulk", f"{trial.name}/_bulk", times=5)


def partly_failed_shards(trial):
    """Answers of 200 that leave something out, and say so only in their small print."""

    def rule(request, forward):
        if request.path.endswith("/_refresh"):
            return Reply.of({"_shards": {"total": 6, "successful": 4, "failed": 2}})
        reply = forward(request)
        if reply.status != 200:
            return reply
        answer = reply.json()
        if "docs" in answer:
            answer["docs"][0] = {"error": {"type": "no_shard_available_action_exception", "reason": "away"}}
        elif "hits" in answer:
            answer["hits"]["hits"] = []
            if trial.random.random() < 0.5:
                answer["timed_out"] = True
            else:
                answer["_shards"] |= {"successful": answer["_shards"]["total"] - 1, "failed": 1}
        else:
            for index in answer["indices"].values():
                index["shards"].popitem()
        return Reply.of(answer)

    _spoil(
        trial,
        rule,
        "ternal/_search",
        f"{trial.name}/_search",
        "/_refresh",
        "/_mget",
        "/_stats/refresh",
        times=2,
    )


def late_writes(trial):
    """Writes whose connection was lost arrive after all, while other faults go on."""

    def deliver(request):
        time.sleep(trial.lateness)
        with suppress(ClusterError):  # one that finds the cluster down is lost
            trial.cluster.send(request.method, request.target, request.body)

    def rule(request, _):
        trial.late_requests.append(late := threading.Thread(target=deliver, args=(request,), daemon=True))
        late.start()

    _spoil(trial, rule, *_WRITE_BACKS, f"{trial.name}/_bulk", times=1)


def stalled_writes(trial):
    """Writes hang on their connection until the cluster has forgotten the deletes made meanwhile."""

    def rule(request, forward):
        trial.late_requests.append(stall := threading.Timer(_PAST_GC_DELETES, lambda: None))
        stall.start()
        stall.join()
        return forward(request)

    _spoil(trial, rule, *_WRITE_BACKS, times=1)
