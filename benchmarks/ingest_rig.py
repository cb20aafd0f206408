"""Servers, corpora and workers for the ingest benchmarks."""

import json
import os
import random
import re
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import accumulate, islice
from pathlib import Path

import psutil

from benchmarks.corpora import ENGLISH_SETS, texts_of
from swkeys.cli.local.process import Process
from swkeys.cli.local.servers import local_servers
from swkeys.cluster.connection import Cluster, path_of
from swkeys.cluster.state import State
from swkeys.cluster.writing.bulk import action, bulk
from swkeys.ingest.backfill import Backfill
from swkeys.ingest.following.presence import poller_lease
from swkeys.ingest.remove import remove
from swkeys.ingest.setup import set_up

PROCESSES = 2


def made_up(
    data: Path, count: int, characters: int, seed: int = 0, sets: Sequence[str] = ENGLISH_SETS
) -> Iterator[str]:
    """Each is a fresh draw of sentences from one real text, or from several if it must be longer."""
    chance = random.Random(seed)
    real = [text for name in sets for text in texts_of(data, name)]
    sentences = [re.split(r"(?<=[.!?])\s+|(?<=。)", " ".join(text.split())) for text in real]
    ends = list(accumulate(map(len, real)))
    for _ in range(count):
        drawn, size = [], 0
        while size < characters:
            [source] = chance.choices(sentences, cum_weights=ends)
            for sentence in chance.sample(source, min(len(source), characters // 60)):
                if size < characters:
                    drawn.append(sentence[:1000])
                    size += len(drawn[-1]) + 1
        yield " ".join(drawn)


def wait_for(condition: Callable[[], object], pause: float = 0.1) -> None:
    deadline = time.monotonic() + 1800
    while not condition():
        assert time.monotonic() < deadline, "The benchmark is stuck."
        time.sleep(pause)


def _family(pid: int) -> list[psutil.Process]:
    return [parent := psutil.Process(pid), *parent.children(recursive=True)]


def cpu_seconds(pid: int) -> float:
    """Of the process and its descendants, also those that have ended."""
    return sum(sum(member.cpu_times()[:4]) for member in _family(pid))


def peak_megabytes(pid: int) -> list[int]:
    """Of each. Only Linux keeps this."""
    statuses = (Path(f"/proc/{member.pid}/status").read_text() for member in _family(pid))
    return [int(status.partition("VmHWM:")[2].split()[0]) // 1024 for status in statuses]


def shared_megabytes(pid: int) -> int:
    """Of them all, counting shared pages once."""
    return sum(member.memory_full_info().pss for member in _family(pid)) // 2**20


@dataclass
class Rig:
    cluster: Cluster
    broker: str
    cluster_pid: int
    documents: int = 100_000
    """How many abstracts the parts take that have no size of their own."""
    rounds: int = 3

    def process(self, *arguments: str) -> Process:
        root = str(Path(__file__).parent.parent)
        variables = {
            "SWKEYS_URL": self.cluster.settings.url,
            "SWKEYS_BROKER": self.broker,
            "PYTHONPATH": root,
        }
        return Process(arguments[0], [sys.executable, "-m", *arguments], os.environ | variables)

    @contextmanager
    def worker(self, processes: int = PROCESSES) -> Iterator[Process]:
        """Started and idle, with an empty df cache."""
        State(self.cluster).create()
        with self.process("swkeys", "worker", "--concurrency", str(processes)) as worker:
            wait_for(lambda: poller_lease(State(self.cluster)))
            self.settle(worker.pid)
            yield worker
            worker.stop()

    def settle(self, pid: int) -> None:
        def quiet() -> bool:
            before = cpu_seconds(pid)
            time.sleep(0.5)
            return cpu_seconds(pid) - before < 0.15

        wait_for(quiet)

    @contextmanager
    def index(self, name: str, texts: Iterable[str] = (), shards: int = 3, **chosen: object) -> Iterator[str]:
        """Filled, and then set up."""
        settings = {"number_of_shards": shards, "number_of_replicas": 0}
        mappings = {"properties": {"text": {"type": "text"}, "probe": {"type": "long"}}}
        self.cluster.request("PUT", path_of(name), {"settings": settings, "mappings": mappings}, timeout=300)
        self.add(name, texts)
        self.cluster.request("POST", path_of(name, "_flush"), timeout=300)
        set_up(self.cluster, name, chosen, fields=("text",))
        self.settle(self.cluster_pid)
        yield name
        remove(self.cluster, name, fields=False)
        self.cluster.request("DELETE", path_of(name), timeout=300)

    def add(self, name: str, texts: Iterable[str]) -> None:
        numbered = enumerate(texts)
        while batch := list(islice(numbered, 200)):
            self.write(name, [(f"text-{number}", {"text": text}) for number, text in batch])

    def write(self, name: str, documents: Sequence[tuple[str, object]]) -> None:
        actions = [action("index", {"_id": id_}, json.dumps(source).encode()) for id_, source in documents]
        assert not any(outcome.error for outcome in bulk(self.cluster, name, actions))

    def backfill(self, name: str) -> float:
        """Documents a second, from the request to the last tag being searchable."""
        started = time.monotonic()
        report = Backfill(self.cluster, name).run()
        # A draw of formulae may not look like English.
        assert report.tagged + report.failed == report.documents >= 1000 * report.failed, report
        return report.tagged / (time.monotonic() - started)


@contextmanager
def warm_rig(data: Path, **sizes: int) -> Iterator[Rig]:
    """The cluster's JVM has already compiled what tagging uses."""
    with local_servers(heap="2g", java_options=()) as (node, redis):
        rig = Rig(Cluster(node.url), redis.url, node.pid, **sizes)
        with rig.index("warm-up", made_up(data, 40_000, 1000, seed=9)) as name, rig.worker():
            rig.backfill(name)
        yield rig
