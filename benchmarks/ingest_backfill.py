"""Backfill through Celery, beside the cluster's own ceiling and a plain task with yake."""

import statistics
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np
from celery import Celery

from benchmarks.corpora import texts_of
from benchmarks.ingest_rig import (
    PROCESSES,
    Rig,
    cpu_seconds,
    made_up,
    peak_megabytes,
    shared_megabytes,
    wait_for,
)
from swkeys.cli.local.process import Process
from swkeys.cluster.reading.checkpoints import visible_checkpoints, whole_position
from swkeys.cluster.reading.indices import describe
from swkeys.cluster.reading.queries import count
from swkeys.ingest.claims import heartbeat

_GLANCES_FOR_A_TREND = 10
_CEILINGS = {"updates": "partial updates", "ceiling": "whole documents, undecoded"}


class Timing(NamedTuple):
    rate: float
    """Documents a second."""
    worker_ms: float
    """The worker's CPU time for each."""
    whole_ms: float
    """The same, with the cluster's."""


def _peer(rig: Rig, task: str, texts: list[str], batch: int) -> float:
    """Documents a second."""
    command = ("celery", "-A", "benchmarks.ingest_peers", "worker", "-c", str(PROCESSES), "-l", "info")
    with rig.index(task, texts) as name, rig.process(*command, "--prefetch-multiplier", "1") as worker:
        wait_for(lambda: "ready." in worker.log)
        client, index = Celery(broker=rig.broker), describe(rig.cluster, name)[0]
        for _ in range(PROCESSES):  # an empty range, so that imports are not timed
            client.send_task(task, (name, 0, 10**9, 10**9 + 1))
        wait_for(lambda: worker.log.count("succeeded") == PROCESSES)
        started = time.monotonic()
        for shard, end in enumerate(visible_checkpoints(rig.cluster, index)):
            for after in range(-1, end, batch):
                client.send_task(task, (name, shard, after, min(end, after + batch)))

        def written() -> bool:
            return sum(whole_position(rig.cluster, index).checkpoints.values()) + index.shards == 2 * len(
                texts
            )

        wait_for(written, pause=0.2)
        visible_checkpoints(rig.cluster, index)
        rate = len(texts) / (time.monotonic() - started)
        assert count(rig.cluster, name, {"exists": {"field": "swkeys.fingerprint"}}) == len(texts)
        worker.stop()
        return rate


def timed_backfill(rig: Rig, worker: Process, name: str, label: str, documents: int, glance: float) -> Timing:
    """Memory is read every `glance` seconds, which takes a little of the cores' time."""
    before = cpu_seconds(worker.pid), cpu_seconds(rig.cluster_pid)
    shared = [0]
    with heartbeat.every(glance, lambda: shared.append(shared_megabytes(worker.pid))):
        rate = rig.backfill(name)
    worker_ms, cluster_ms = (
        (cpu_seconds(pid) - then) * 1000 / documents
        for pid, then in zip((worker.pid, rig.cluster_pid), before, strict=True)
    )
    peaks, together = peak_megabytes(worker.pid), max(*shared, shared_megabytes(worker.pid))
    print(
        f"{label}: {rate:,.0f} documents/s; CPU a document {worker_ms:.3f} ms in the worker and "
        f"{cluster_ms:.2f} ms in the cluster; peak MB of the worker's processes {peaks}, "
        f"together {together}",
        flush=True,
    )
    if len(shared) > _GLANCES_FOR_A_TREND:
        print("  the most MB in each fifth of the run:", *map(max, np.array_split(shared[1:], 5)))
    return Timing(rate, worker_ms, worker_ms + cluster_ms)


def ours(
    rig: Rig, label: str, texts: list[str], shards: int = 3, glance: float = 0.5, **chosen: object
) -> float:
    with rig.index("ours", texts, shards, **chosen) as name, rig.worker() as worker:
        return timed_backfill(rig, worker, name, label, len(texts), glance).rate


def abstracts_beside_peers(rig: Rig, data: Path) -> None:
    texts = list(made_up(data, rig.documents, 1000))
    _beside_peers(rig, f"{len(texts):,} abstracts", texts, batch=1000, for_yake=3000)


def abstracts_beside_updates(rig: Rig, data: Path) -> None:
    """The one comparison that has a target, in less time."""
    texts = list(made_up(data, rig.documents, 1000))
    _beside_ceilings(rig, f"{len(texts):,} abstracts", texts, 1000, ["updates"])


def papers_beside_peers(rig: Rig, data: Path) -> None:
    _beside_peers(rig, "2,000 papers", list(made_up(data, 2000, 50_000)), batch=60, for_yake=60)


def _beside_ceilings(rig: Rig, label: str, texts: list[str], batch: int, tasks: list[str]) -> float:
    # In turns, since the cluster's JVM goes on getting faster.
    rounds = [
        (ours(rig, label, texts, glance=5), *(_peer(rig, task, texts, batch) for task in tasks))
        for _ in range(rig.rounds)
    ]
    rate, *ceilings = map(statistics.median, zip(*rounds, strict=True))
    print(f"  median {rate:,.0f} documents/s")
    for task, ceiling in zip(tasks, ceilings, strict=True):
        print(
            f"  constant tags by {_CEILINGS[task]}: {ceiling:,.0f}/s, of which we reach {rate / ceiling:.0%}"
        )
    return rate


def _beside_peers(rig: Rig, label: str, texts: list[str], batch: int, for_yake: int) -> None:
    rate = _beside_ceilings(rig, label, texts, batch, [*_CEILINGS])
    yake = _peer(rig, "yake", texts[:for_yake], for_yake // 30)
    print(f"  yake {yake:,.1f}/s on the first {for_yake:,}, which we beat {rate / yake:.1f} times")


def growth(rig: Rig, data: Path) -> None:
    """Set these beside the 100,000 abstracts on 3 shards, and the papers."""
    ours(rig, "10,000 abstracts", list(made_up(data, 10_000, 1000)))
    ours(rig, "100,000 abstracts on 30 shards", list(made_up(data, 100_000, 1000)), shards=30)
    ours(rig, "10,000 texts of 10 kB", list(made_up(data, 10_000, 10_000)))
    ours(rig, "30 texts of 1 MB", list(made_up(data, 30, 1_000_000)))


def other_ways(rig: Rig, data: Path) -> None:
    """Those that count whole phrases, and the other commands, start-up included."""
    ours(rig, "500 Japanese news articles", texts_of(data, "wikinews-ja"))
    ours(rig, "30,000 Japanese texts", list(made_up(data, 30_000, 600, sets=("wikinews-ja", "web-ja"))))
    texts = list(made_up(data, 50_000, 1000))
    ours(rig, "50,000 abstracts by small-world", texts, method="small-world")
    with rig.index("commands", texts) as name:
        for arguments in (
            ("reindex", name, "copy", "--alias", "alias"),
            ("backfill", name, "--inline"),
            ("backfill", name, "--inline"),
            ("status",),
            ("remove", "alias", "--fields"),
        ):
            started = time.monotonic()
            with rig.process("swkeys", *arguments) as command:
                wait_for(lambda: not command.running, pause=0.02)
                said = next(
                    line for line in reversed(command.log.splitlines()) if not line.startswith("Note")
                )
            print(f"{' '.join(arguments)}, on 50,000 abstracts: {time.monotonic() - started:.1f} s ({said})")
    rig.cluster.request("DELETE", "/copy")
