"""Tagging before indexing: one short document, and a whole load beside loading and then backfilling."""

import json
import os
import re
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from http.client import HTTPConnection
from pathlib import Path

from opensearchpy import OpenSearch, helpers

from benchmarks.corpora import texts_of
from benchmarks.ingest_rig import PROCESSES, Rig, cpu_seconds, made_up, wait_for, warm_rig
from swkeys import Extractor, IndexTagger
from swkeys.cluster.reading.checkpoints import count_changes, whole_position
from swkeys.cluster.reading.indices import describe
from swkeys.cluster.reading.queries import count
from swkeys.cluster.setups import load_setup
from swkeys.ingest.backfill import Backfill
from swkeys.ingest.remove import remove
from swkeys.ingest.setup import set_up
from swkeys.ingest.status import read_status

_WARM_UP = 200


def _time_each(label: str, tag: Callable[[bytes], bytes], texts: Sequence[str]) -> None:
    """First on new texts, whose new words it must ask the cluster about, and then on the same again."""
    sources = [json.dumps({"text": text}).encode() for text in texts]
    for source in sources[:_WARM_UP]:
        tag(source)
    for words in ("new texts", "known words"):
        times = []
        for source in sources[_WARM_UP:]:
            started = time.perf_counter()
            tagged = tag(source)
            times.append((time.perf_counter() - started) * 1000)
            assert tagged != source
        p95 = statistics.quantiles(times, n=20)[-1]
        print(f"{label}, {words}: median {statistics.median(times):.1f} ms, p95 {p95:.1f} ms")


def one_document(rig: Rig, data: Path) -> None:
    texts = texts_of(data, "inspec")
    with rig.index("one", made_up(data, 20_000, 1000)) as name:
        _time_each("IndexTagger.tag", IndexTagger(name, rig.cluster).tag, texts)
        with rig.process("swkeys", "serve-tags", name, "--port", "0") as server:
            wait_for(lambda: "Serving" in server.log)
            rig.settle(server.pid)
            connection = HTTPConnection(re.findall(r"http://(.*)/", server.log)[0])

            def post(source: bytes) -> bytes:
                connection.request("POST", f"/tag/{name}", source, {"content-type": "application/json"})
                return connection.getresponse().read()

            _time_each("POST /tag", post, texts)


def pipe(rig: Rig, data: Path) -> None:
    """`swkeys tag` from one pipe to another, beside `extract_many` on the same texts."""
    texts = list(made_up(data, rig.documents, 1000))
    lines = [json.dumps({"text": text}).encode() + b"\n" for text in texts]

    def timed(name: str, given: list[bytes]) -> float:
        command = [sys.executable, "-m", "swkeys", "tag", name, "--concurrency", str(PROCESSES)]
        variables = os.environ | {"SWKEYS_URL": rig.cluster.settings.url}
        started = time.monotonic()
        done = subprocess.run(command, input=b"".join(given), capture_output=True, env=variables, check=True)
        seconds = time.monotonic() - started
        assert done.stdout.count(b'"fingerprint"') >= 0.999 * len(given), done.stderr
        return seconds

    with rig.index("pipe", made_up(data, 20_000, 1000, seed=1)) as name:
        start, whole = timed(name, lines[:1]), timed(name, lines)
    extractor = Extractor()
    corpus = extractor.count(texts[:5000])
    extractor.extract_many(texts[:_WARM_UP], corpus)
    started = time.monotonic()
    extractor.extract_many(texts, corpus)
    alone = time.monotonic() - started
    print(
        f"swkeys tag with {PROCESSES} processes: {start:.1f} s for one line, and after that "
        f"{len(lines) / (whole - start):,.0f} lines/s; extract_many on one core {len(texts) / alone:,.0f}/s"
    )


def _load(rig: Rig, name: str, actions: Iterable[object]) -> None:
    client = OpenSearch(rig.cluster.settings.url, timeout=300)
    helpers.bulk(client, actions, index=name)
    client.indices.refresh(index=name)


def _actions(texts: Sequence[str]) -> Iterable[dict[str, str]]:
    return ({"_id": str(number), "text": text} for number, text in enumerate(texts))


class _Stopwatch:
    """The servers and any worker are our descendants, so their CPU time counts in the whole."""

    def __init__(self, rig: Rig) -> None:
        self._rig = rig
        self._started = self._readings()

    def _readings(self) -> tuple[float, float, float]:
        return time.monotonic(), cpu_seconds(os.getpid()), cpu_seconds(self._rig.cluster_pid)

    def report(self, label: str) -> float:
        wall, whole, cluster = (now - then for now, then in zip(self._readings(), self._started, strict=True))
        print(
            f"{label}: {wall:.1f} s; CPU {whole:.1f} s, of which {cluster:.1f} s in the cluster", flush=True
        )
        return wall


def _tagged_afterwards(rig: Rig, texts: Sequence[str]) -> float:
    with rig.index("afterwards") as name, rig.worker():
        remove(rig.cluster, name, fields=False)  # or the worker would tag as we load
        watch = _Stopwatch(rig)
        _load(rig, name, _actions(texts))
        watch.report("Loading")
        set_up(rig.cluster, name, {}, fields=("text",))
        rig.backfill(name)
        return watch.report("Loading, setup and backfill")


def _tagged_first(rig: Rig, texts: Sequence[str], processes: int, then_backfill: bool = False) -> float:
    with rig.index("first") as name:
        watch = _Stopwatch(rig)
        _load(rig, name, IndexTagger(name, rig.cluster, processes=processes).tag_actions(_actions(texts)))
        seconds = watch.report(f"Tagged first, {processes=}")
        assert count(rig.cluster, name, load_setup(rig.cluster, name).is_tagged) > 0.999 * len(texts)
        if then_backfill:
            print(f"  a backfill rewrites {_rewritten(rig, name, len(texts)):.1%} for a new profile")
        return seconds


def loading(rig: Rig, data: Path) -> None:
    """With opensearch-py's `helpers.bulk` into an empty index, until every tag is searchable."""
    texts = list(made_up(data, rig.documents, 1000))
    # In turns, since the cluster's JVM goes on getting faster.
    rounds = [
        (
            _tagged_afterwards(rig, texts),
            _tagged_first(rig, texts, 0),
            _tagged_first(rig, texts, PROCESSES, then_backfill=number == rig.rounds - 1),
        )
        for number in range(rig.rounds)
    ]
    twice, alone, helped = map(statistics.median, zip(*rounds, strict=True))
    print(f"Medians: {twice / alone:.2f} times as fast, and {twice / helped:.2f} with {PROCESSES} processes")


def _rewritten(rig: Rig, name: str, documents: int) -> float:
    first = load_setup(rig.cluster, name).profile
    with rig.worker():
        wait_for(lambda: load_setup(rig.cluster, name).profile != first)
        Backfill(rig.cluster, name).run()  # the same checks as the worker's own sweep, without its pauses
        wait_for(lambda: not read_status(rig.cluster, name).indices[0].pending_changes, pause=1)
    return count_changes([whole_position(rig.cluster, describe(rig.cluster, name)[0])]) / documents - 1


def main(data: Path) -> None:
    with warm_rig(data) as rig:
        one_document(rig, data)
        loading(rig, data)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
