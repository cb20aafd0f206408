"""Live tagging as a searcher sees it, and the cost of polling idle shards."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import numpy as np

from benchmarks.corpora import texts_of
from benchmarks.ingest_rig import Rig, cpu_seconds, made_up, wait_for
from swkeys.cluster.reading.queries import count, search
from swkeys.keywords.extractor import Extractor

_TAGGED = {"exists": {"field": "swkeys.fingerprint"}}
_WRITES_A_SECOND, _PROBES_A_SECOND = 10, 50


def real_texts(rig: Rig, data: Path) -> None:
    texts = texts_of(data, "semeval2010") + texts_of(data, "inspec")
    with rig.index("real") as name, rig.worker():
        started = time.monotonic()
        rig.add(name, texts)
        wait_for(lambda: count(rig.cluster, name, _TAGGED) == len(texts))
        seconds = time.monotonic() - started
    print(
        f"243 papers and 1,000 abstracts, from the first write to the last searchable tag: {seconds:.1f} s, "
        f"{len(texts) / seconds:.0f} documents/s"
    )


def delay(rig: Rig, data: Path, rate: int, seconds: int = 60, backfilled: int = 0) -> None:
    """Into an empty index. Some documents carry a number, and a search looks for those 20 times a second."""
    texts, every = list(made_up(data, rate * seconds, 1000, seed=rate)), rate // _PROBES_A_SECOND
    # A draw of formulae may not look like English, and then gets no tags to wait for.
    results = Extractor().extract_many(texts[::every])
    probes = {place * every: None for place, found in enumerate(results) if isinstance(found, list)}
    written: dict[int, float] = {}
    searchable: dict[int, float] = {}
    tagged: dict[int, float] = {}

    def write(name: str) -> None:
        started, batch = time.monotonic(), rate // _WRITES_A_SECOND
        for first in range(0, len(texts), batch):
            time.sleep(max(0, started + first / rate - time.monotonic()))
            numbers = range(first, first + batch)
            sources = [{"text": texts[n]} | ({"probe": n} if n in probes else {}) for n in numbers]
            rig.write(name, list(zip(map(str, numbers), sources, strict=True)))
            written.update(dict.fromkeys(numbers, time.monotonic()))

    def look(name: str) -> bool:
        lowest = next((number for number in probes if number not in tagged), None)
        wanted = {"filter": {"range": {"probe": {"gte": lowest}}}, "should": _TAGGED}
        body = {"query": {"bool": wanted}, "size": 5000, "_source": False}
        hits, now = search(rig.cluster, name, body)["hits"]["hits"], time.monotonic()
        for hit in hits:
            searchable.setdefault(int(hit["_id"]), now)
            if hit["_score"]:
                tagged.setdefault(int(hit["_id"]), now)
        return len(tagged) == len(probes)

    old = made_up(data, backfilled, 1000)
    with (
        rig.index("old", old) as other,
        rig.index("live") as name,
        rig.worker(),
        ThreadPoolExecutor() as pool,
    ):
        backfill = pool.submit(rig.backfill, other)
        writer = pool.submit(write, name)
        wait_for(lambda: look(name), pause=0.05)
        writer.result()
        if backfilled:
            assert not backfill.done(), "The backfill ended too soon to compete."
            print(f"Beside an unlimited backfill ({backfill.result():,.0f} documents/s):")
    delays = np.array([tagged[number] - searchable[number] for number in probes])
    from_write = np.percentile([tagged[number] - written[number] for number in probes], 95)
    thirds = ", ".join(f"{np.percentile(third, 95):.2f}" for third in np.array_split(delays, 3))
    achieved = len(texts) / (max(written.values()) - min(written.values()) + 1 / _WRITES_A_SECOND)
    print(
        f"{achieved:.0f} documents/s for {seconds} s, searchable to tags searchable: "
        f"p50 {np.median(delays):.2f} s, p95 {np.percentile(delays, 95):.2f} s (by thirds {thirds}), "
        f"most {delays.max():.2f} s; "
        f"from the write, p95 {from_write:.2f} s"
    )


def idle(rig: Rig, seconds: int = 30) -> None:
    def share_of_a_core(*pids: int) -> list[float]:
        before = [cpu_seconds(pid) for pid in pids]
        time.sleep(seconds)
        return [(cpu_seconds(pid) - then) / seconds for pid, then in zip(pids, before, strict=True)]

    rig.cluster.request("PUT", "/_cluster/settings", {"persistent": {"cluster.max_shards_per_node": 2000}})
    for shards in (100, 1000):
        with ExitStack() as stack:
            for number in range(10):
                stack.enter_context(rig.index(f"idle-{number}", shards=shards // 10))
            with rig.worker() as worker:
                time.sleep(35)  # until the poller counts them as idle
                in_worker, in_cluster = share_of_a_core(worker.pid, rig.cluster_pid)
            [alone] = share_of_a_core(rig.cluster_pid)
        print(
            f"{shards:,} idle shards, share of one core: worker {in_worker:.1%}, cluster {in_cluster:.1%} "
            f"({alone:.1%} with no worker)"
        )
