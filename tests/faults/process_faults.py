"""Faults of the workers, the broker and the cluster. Each returns once it is over."""

import os
import signal
import time
from contextlib import suppress

import psutil
import redis

from swkeys.cluster.connection import path_of
from tests.support.waiting import has_ended, wait_until


def _kill_mid_batch(trial, victims):
    """While tags are on their way to the cluster, or their acknowledgement on its way back."""
    arrives = trial.random.random() < 0.5

    def rule(request, forward):
        if arrives:
            forward(request)
        for victim in victims():
            with suppress(ProcessLookupError):
                os.kill(victim, signal.SIGKILL)

    trial.at_a_write_back(rule)


def kill_workers(trial):
    """`kill -9` of the main processes alone. Their children must notice."""
    children = [child for worker in trial.workers for child in psutil.Process(worker.pid).children(True)]
    _kill_mid_batch(trial, lambda: [worker.pid for worker in trial.workers])
    wait_until(lambda: all(map(has_ended, children)), "the killed workers' children to end", seconds=30)
    for worker in trial.workers:
        worker.kill()
        worker.start()


def kill_pool_children(trial):
    _kill_mid_batch(trial, lambda: [c.pid for w in trial.workers for c in psutil.Process(w.pid).children()])


def restart_redis_empty(trial):
    trial.servers.redis.kill()
    time.sleep(2)
    trial.servers.redis.start()


def repeat_and_delay_messages(trial):
    """Takes messages from under the workers, and later sends them three times, with all taken before."""
    with redis.Redis.from_url(trial.servers.redis.url) as broker:
        prefix = b"_kombu.binding."
        queues = [key.removeprefix(prefix) for key in broker.keys(prefix + b"*%s*" % trial.name.encode())]
        assert queues, broker.keys()
        for _ in range(6):
            trial.held_messages.append(wait_until(lambda: broker.brpop(queues, 1), "a message"))
        time.sleep(1)
        for queue, message in trial.held_messages:
            broker.lpush(queue, *[message] * 3)


def _block(trial, indices, block):
    path = path_of(indices, "_settings")
    trial.cluster.request("PUT", path, {f"index.blocks.{block}": True})
    time.sleep(3)
    trial.cluster.request("PUT", path, {f"index.blocks.{block}": None})


def block_writes(trial):
    def rule(request, forward):
        # Set as a bulk is on its way, after any check that the worker makes.
        trial.cluster.request("PUT", path_of(f"{trial.name}-*", "_settings"), {"index.blocks.write": True})
        return forward(request)

    trial.at_a_write_back(rule)
    _block(trial, f"{trial.name}-*", "write")


def fill_the_disk(trial):
    """The block that a full disk sets, on our state index too."""
    _block(trial, trial.indices, "read_only_allow_delete")


def restart_cluster(trial):
    nodes = trial.servers.first, trial.servers.second
    _kill_mid_batch(trial, lambda: [node.pid for node in nodes if node.running])
    for node in nodes:
        node.kill()
        node.launch()
    for node in nodes:
        node.start()


def move_primaries_to_second_node(trial):
    """Fails each primary on the first node, so that its replica takes over."""
    trial.servers.second.start()
    trial.wait_for_replicas()
    shards = trial.cluster.request("GET", path_of("_cat", "shards", trial.indices), params={"format": "json"})
    commands = [
        {"cancel": {"index": shard["index"], "shard": shard["shard"], "node": "first", "allow_primary": True}}
        for shard in shards
        if (shard["prirep"], shard["node"]) == ("p", "first")
    ]
    trial.cluster.request("POST", "/_cluster/reroute", {"commands": commands})
    trial.wait_for_replicas()


def lose_the_primaries(trial):
    """Follows `move_primaries_to_second_node`, and leaves that node down."""
    _kill_mid_batch(trial, lambda: [trial.servers.second.pid])
    trial.servers.second.kill()
