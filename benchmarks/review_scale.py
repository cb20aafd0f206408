"""Times a backfill and the review page beside many decisions: python -m benchmarks.review_scale DATA SIZE

A tenth of the documents have a person's decision. With --url it uses that cluster, and not one of its own.
"""

import argparse
import random
import secrets
import threading
import time
from contextlib import ExitStack
from itertools import count
from pathlib import Path
from statistics import median
from unittest.mock import patch

import numpy as np
from fastapi.testclient import TestClient
from msgspec.structs import replace

from benchmarks.growing import with_new_words
from benchmarks.ingest_rig import PROCESSES, Rig, made_up
from swkeys.cli.local.servers import opensearch
from swkeys.cluster.connection import Cluster, ConnectionSettings, path_of
from swkeys.cluster.decisions import PERSON, Address, Decision
from swkeys.cluster.decisions.matching import identities_of
from swkeys.cluster.setups import Setup
from swkeys.cluster.state import State
from swkeys.ingest.backfill import Backfill
from swkeys.ingest.decisions import read_documents, with_decisions
from swkeys.ingest.setup import set_up
from swkeys.ingest.tagging.batch import BatchTagger, Tally
from swkeys.review.app import create_app
from swkeys.review.index import ReviewedIndex

CHARACTERS, REQUESTS = 500, 15


def decide_on_a_tenth(cluster: Cluster, setup: Setup, size: int) -> None:
    state, numbers = State(cluster), range(0, size, 10)
    identity = identities_of(state, setup)[setup.name]
    for start in range(0, len(numbers), 2000):
        addresses = [Address(setup.name, f"text-{number}") for number in numbers[start : start + 2000]]
        blanks = [
            Decision.blank(setup, PERSON, seen, identity)
            for seen in read_documents(cluster, setup, addresses)
        ]
        tags = (f"added {random.randrange(500)}" for _ in blanks)
        state.put(
            {
                b.key: replace(b, added=(tag,), removed=("algorithm",))
                for b, tag in zip(blanks, tags, strict=True)
            }
        )


def time_backfill(backfill: Backfill) -> None:
    """Every other batch is tagged as if there were no decisions, so that both kinds meet the same load."""
    plain_tag, plain_choices, turns, batch = BatchTagger.tag, BatchTagger._choices, count(), threading.local()
    costs: dict[bool, list[tuple[int, float, float]]] = {False: [], True: []}
    lookups: list[float] = []

    def choices(*arguments: object) -> object:
        if not batch.has_decisions:
            return {}
        began, found = time.monotonic(), plain_choices(*arguments)
        lookups.append(time.monotonic() - began)
        return found

    def tag(*arguments: object, **named: object) -> Tally:
        batch.has_decisions = next(turns).bit_count() % 2 == 1  # no shard or thread keeps to one kind
        began, used, tally = time.monotonic(), time.thread_time(), plain_tag(*arguments, **named)
        costs[batch.has_decisions].append((tally.tagged, time.monotonic() - began, time.thread_time() - used))
        return tally

    with patch.multiple(BatchTagger, tag=tag, _choices=choices):
        backfill.run()
    without, with_them = (np.sum(runs, 0) for runs in costs.values())
    for label, (documents, seconds, cpu) in (("without decisions", without), ("with them", with_them)):
        print(
            f"{documents:,.0f} documents {label}: {1e6 * seconds / documents:.0f} µs each to tag and write,",
            f"and {1e6 * cpu / documents:.0f} µs of the main process's CPU",
        )
    slowing = (with_them[1] / with_them[0]) / (without[1] / without[0]) - 1
    print(f"Decisions add {slowing:.1%}. Finding them takes {sum(lookups) / with_them[1]:.1%}.", flush=True)


def time_page(cluster: Cluster, name: str, size: int) -> None:
    app = create_app(ReviewedIndex(cluster, name), "token")
    http = TestClient(app, "http://localhost/api/", headers={"Authorization": "Bearer token"})
    http.get("suggestions")  # the last of what the server prepares as it starts
    common = [each["tag"] for each in http.get("tags").json()["tags"]]
    requests = {
        "A decision, written": lambda n: http.post(
            "decisions", json={"id": f"text-{size - 1 - n}", "add": ["new"]}
        ),
        "Overview": lambda n: http.get("overview"),
        "The queue's next four": lambda n: http.get("queue", params={"size": 4}),
        "Documents": lambda n: http.get("documents", params={"page": n + 1}),
        "Documents, by words": lambda n: http.get("documents", params={"q": common[n]}),
        "Tags": lambda n: http.get("tags", params={"page": n + 1}),
        "Tags, searched": lambda n: http.get("tags", params={"q": common[n][:6]}),
        "Completions": lambda n: http.get("completions", params={"q": common[n][:3]}),
        "Suggestions": lambda n: http.get("suggestions"),
        "Preview of a block": lambda n: http.post(
            "tags/preview", json={"action": "block", "tags": common[n:]}
        ),
        "Quality": lambda n: http.get("quality"),
        "History": lambda n: http.get("history"),
    }
    for label, request in requests.items():
        times = []
        for number in range(REQUESTS + 1):
            began = time.monotonic()
            request(number).raise_for_status()
            times.append(1000 * (time.monotonic() - began))
        first, *rest = times
        print(f"{label:24} first {first:5.0f} ms, then median {median(rest):4.0f}, most {max(rest):4.0f}")


def fill(cluster: Cluster, name: str, data: Path, size: int) -> None:
    settings = {"number_of_shards": 3, "number_of_replicas": 0}
    mappings = {"properties": {"text": {"type": "text"}}}
    cluster.request("PUT", path_of(name), {"settings": settings, "mappings": mappings})
    Rig(cluster, "", 0).add(name, with_new_words(made_up(data, size, CHARACTERS)))
    cluster.request("POST", path_of(name, "_refresh"), timeout=300)
    setup = with_decisions(cluster, set_up(cluster, name, {}, fields=("text",)).setup)
    decide_on_a_tenth(cluster, setup, size)


def main(data: Path, size: int, url: str | None) -> None:
    with ExitStack() as stack:
        url = url or stack.enter_context(opensearch(heap="2g", java_options=())).url
        name = f"review-scale-{secrets.token_hex(3)}"
        cluster = Cluster(ConnectionSettings(url, state_index=f"{name}-state"))
        for index in (name, f"{name}-state"):
            stack.callback(cluster.request, "DELETE", path_of(index), ignore=(404,))
        fill(cluster, name, data, size)
        time_backfill(Backfill(cluster, name, processes=PROCESSES))
        time_page(cluster, name, size)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("size", type=int)
    parser.add_argument("--url")
    main(**vars(parser.parse_args()))
