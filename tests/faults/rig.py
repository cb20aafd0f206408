"""Two nodes, Redis and a proxy of our own to break, and a trial of workers and writers on them."""

import random
import tempfile
import threading
import time
import uuid
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from swkeys.cli.local.process import LOOPBACK, free_port
from swkeys.cli.local.servers import Redis, SearchNode, opensearch
from swkeys.cluster.connection import Cluster, ClusterError, ConnectionSettings, path_of
from tests.faults.audit import audit
from tests.faults.owner import Owner
from tests.faults.writer import CHUNK_MAPPING, MAPPING, VECTOR_MAPPING, Writer
from tests.support.commands import run_swkeys, swkeys_process
from tests.support.proxy import Proxy, pass_on
from tests.support.waiting import wait_until

WORKER_TIMEOUT = 4


@dataclass
class Servers:
    first: SearchNode
    """Manages the cluster, so that it carries on without the second."""
    second: SearchNode
    redis: Redis
    repository: Path
    """For snapshots."""


@contextmanager
def servers(further_settings=lambda repository: {}, **node_options):
    port = free_port()
    shared = {
        "cluster.name": "faults",
        "discovery.type": None,
        "discovery.seed_hosts": [f"{LOOPBACK}:{port}"],
        "cluster.initial_cluster_manager_nodes": ["first"],
        "cluster.routing.rebalance.enable": "none",
    }
    own = [{"node.name": "first", "transport.port": port}, {"node.name": "second", "node.roles": ["data"]}]
    with ExitStack() as stack:
        repository = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        repository.chmod(0o777)  # the nodes may run as another user
        shared |= {"path.repo": [str(repository)]} | further_settings(repository)
        nodes = [opensearch(settings=shared | settings, **node_options) for settings in own]
        for node in nodes:
            stack.enter_context(closing(node)).launch()
        redis = stack.enter_context(Redis())
        yield Servers(*(node.start() for node in nodes), redis, repository)


def is_probe(request):
    """The bulk that checks privileges before each write-back. Faults aim at the writes themselves."""
    return b"swkeys-probe" in request.body


class Trial:
    """Workers behind the proxy tag two indices, one with external versions, while a writer changes each."""

    def __init__(self, servers, *, rate, workers=1, seed=0, lateness=5, vectors=False, chunks=False):
        """With `chunks`, each document has a parent, and nested objects that get tags of their own."""
        self.vectors, self.chunks = vectors, chunks
        self.servers, self.random, self.lateness = servers, random.Random(seed), lateness
        self.name = f"trial-{uuid.uuid4().hex[:8]}"
        self.cluster = Cluster(ConnectionSettings(servers.first.url, state_index=f"state-{self.name}"))
        self.proxy = Proxy(servers.first.url)
        writer = partial(Writer, self.cluster, vectors=vectors, chunks=chunks)
        self.writers = [
            writer(f"{self.name}-internal", rate=rate * 3 // 4, seed=seed),
            writer(f"{self.name}-external", rate=rate // 4, seed=seed + 1, external=True),
        ]
        self.owner = Owner(self.writers[0], servers.repository)
        through_proxy = {"SWKEYS_URL": self.proxy.url, "SWKEYS_TIMEOUT": WORKER_TIMEOUT}
        self.workers = [
            swkeys_process(
                "worker",
                "--concurrency",
                2,
                cluster=self.cluster,
                broker=servers.redis.url,
                env=through_proxy,
            )
            for _ in range(workers)
        ]
        self.held_messages, self.late_requests = [], []
        self._stack, self._writing = ExitStack(), ExitStack()

    def __enter__(self):
        with ExitStack() as stack:
            for part in (self.proxy, *self.workers):
                stack.enter_context(part)
            settings = {"number_of_shards": 3, "number_of_replicas": 1} | (
                {"knn": True} if self.vectors else {}
            )
            mappings = VECTOR_MAPPING if self.vectors else CHUNK_MAPPING if self.chunks else MAPPING
            for writer in self.writers:
                self.cluster.request(
                    "PUT", path_of(writer.index), {"settings": settings, "mappings": mappings}
                )
            self.swkeys("setup", f"{self.name}-*", "--field", "title", "--field", "text")
            if self.chunks:
                self.swkeys("setup", f"{self.name}-*", "--parent-field", "page")
                self.swkeys("setup", f"{self.name}-*", "--target", "parts.tags", "--field", "parts.text")
            self.wait_for_replicas()
            stack.enter_context(self._writing)
            for writer in self.writers:
                self._writing.enter_context(writer)
            self.wait_for_tagging(seconds=240)
            self._writing.enter_context(self.owner)
            self._stack = stack.pop_all()
        return self

    def __exit__(self, failure, *_):
        if failure:
            print(*(worker.log[-20_000:] for worker in self.workers), sep="\n")
        self._stack.close()

    @property
    def writes(self):
        return sum(writer.writes for writer in self.writers)

    @property
    def indices(self):
        """With our state index, which is hidden from patterns."""
        return f"{self.name}-*,{self.cluster.settings.state_index}"

    def swkeys(self, *arguments, **options):
        return run_swkeys(*arguments, cluster=self.cluster, broker=self.servers.redis.url, **options)

    def wait_for_replicas(self):
        def is_green():
            try:
                return self.cluster.request("GET", "/_cluster/health")["status"] == "green"
            except ClusterError:
                return False

        wait_until(is_green, "the replicas", seconds=180)

    def wait_for_tagging(self, seconds=120):
        """Until documents added now, enough to reach every shard, are tagged."""
        added = [{"_index": writer.index, "_id": name} for writer in self.writers for name in writer.add(12)]

        def are_tagged():
            try:
                found = self.cluster.request("POST", "/_mget", {"docs": added})["docs"]
            except ClusterError:
                return False
            return all("swkeys" in document.get("_source", {}) for document in found)

        wait_until(are_tagged, "tagging to be under way", seconds)

    def suffer(self, fault):
        """Seconds from the start of the fault until it was over, and until new documents were tagged."""
        started = time.monotonic()
        fault(self)
        over = time.monotonic() - started
        self.wait_for_tagging()
        return over, time.monotonic() - started

    def is_write_back(self, request):
        is_ours = request.path.startswith(f"/{self.name}-") and request.path.endswith("/_bulk")
        return is_ours and not is_probe(request)

    @contextmanager
    def intercepting(self, rule):
        self.proxy.intercept = rule
        try:
            yield
        finally:
            self.proxy.intercept = pass_on

    def at_a_write_back(self, rule):
        """Has `rule` deal with the next bulk of tags, and returns when it has."""
        first, done = threading.Lock(), threading.Event()

        def once(request, forward):
            if not (self.is_write_back(request) and first.acquire(blocking=False)):
                return forward(request)
            try:
                return rule(request, forward)
            finally:
                done.set()

        with self.intercepting(once):
            assert done.wait(120), "No tags were written back"

    def finish(self, seconds=120):
        """Stops the writers, lets tagging catch up, and returns the harm found on either node."""
        self._writing.close()
        for request in self.late_requests:
            request.join()
        self.owner.tidy_up()
        self.wait_for_tagging()
        deadline = time.monotonic() + seconds
        while True:
            harmed = {}
            nodes = ["first", "second"] if self.servers.second.running else ["first"]
            for writer in self.writers:
                for node in nodes:
                    for harm, names in audit(writer, f"_only_nodes:{node}").items():
                        harmed.setdefault(harm, set()).update(f"{writer.index}/{name}" for name in names)
            if not harmed.keys() & {"stale", "revived"} or time.monotonic() > deadline:
                return harmed
            time.sleep(2)
