"""Time for a document and memory over a million questions, whose vocabulary keeps growing."""

import json
import sys
import tempfile
import time
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path

import psutil

from benchmarks.commands import measure
from benchmarks.corpora import texts_of
from benchmarks.extraction import as_in_a_worker
from benchmarks.growing import with_new_words
from swkeys.cli.output import print_table
from swkeys.keywords.warmup import warm_up

_DOCUMENTS, _PARTS, _BATCH = 1_000_000, 5, 1000


def _lasting_extractor(texts: Iterator[str]) -> None:
    tag, rows = as_in_a_worker(list(islice(texts, 5000))), []
    for part in range(1, _PARTS + 1):
        seconds, size = 0.0, _DOCUMENTS // _PARTS
        for _ in range(size // _BATCH):
            batch, start = list(islice(texts, _BATCH)), time.process_time()
            tag(batch)
            seconds += time.process_time() - start
        rows.append((part * size, 1e6 * seconds / size, psutil.Process().memory_info().rss >> 20))
    print_table(("one extractor, up to", "CPU microseconds each", "MB"), rows, decimals=0)


def _command(texts: Iterator[str]) -> None:
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for size in (_DOCUMENTS // 10, _DOCUMENTS):
            with (path := Path(folder, "texts.jsonl")).open("w") as file:
                file.writelines(json.dumps({"text": text}) + "\n" for text in islice(texts, size))
            _, seconds, peak = measure(["extract", path, "--format", "jsonl"], 1)
            rows.append((size, 1e6 * seconds / size, peak))
    print_table(("swkeys extract", "CPU microseconds each", "peak MB"), rows, decimals=0)


def main(data: Path) -> None:
    warm_up()
    texts = with_new_words(cycle(texts_of(data, "se-cooking")))
    for benchmark in (_lasting_extractor, _command):
        benchmark(texts)
        print(flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
