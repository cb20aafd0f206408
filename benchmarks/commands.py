"""The commands that need no cluster, as whole processes: wall time and peak memory."""

import compileall
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
from functools import partial
from itertools import cycle, islice
from pathlib import Path

import swkeys
from benchmarks.corpora import texts_of
from benchmarks.extraction import cpu_seconds
from benchmarks.growing import with_new_words
from swkeys.cli.output import print_table
from swkeys.keywords.warmup import warm_up

# A process inherits its parent's peak memory, so a small one starts the command and reports on it.
_MEASURE = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run([sys.executable, "-m", "swkeys", *sys.argv[1:]], stdout=subprocess.DEVNULL, check=True)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(time.perf_counter() - start, used.ru_utime + used.ru_stime, used.ru_maxrss)
"""
_ENGLISH = ("se-cooking", "se-crypto", "se-travel")
# One question on programming quotes a message in German, whose dictionary loads after the command's start.
_QUESTIONS = {"in English": _ENGLISH, "with some code and German": (*_ENGLISH, "se-stackoverflow")}
_LONG_ENOUGH = 5  # seconds, after which a command is not run again


def measure(arguments: list[str | Path], runs: int, **variables: str) -> tuple[float, float, int]:
    """The median seconds, by the clock and of CPU time, and the peak MB of its largest process."""
    command, rows = [sys.executable, "-c", _MEASURE, *arguments], []
    while len(rows) < runs and sum(row[0] for row in rows) < _LONG_ENOUGH:
        rows.append([*map(float, subprocess.check_output(command, env=os.environ | variables).split())])
    seconds, used, peak = map(statistics.median, zip(*rows, strict=True))
    return seconds, used, int(peak) // 1024


def _extract_and_library(texts: list[str], folder: Path) -> tuple[float, ...]:
    """The command's start is its time for ten of the texts."""
    few, many = folder / "few.jsonl", folder / "many.jsonl"
    lines = [json.dumps({"id": number, "text": text}) + "\n" for number, text in enumerate(texts)]
    few.write_text("".join(lines[:10]))
    many.write_text("".join(lines))
    (library,) = cpu_seconds(partial(swkeys.Extractor().extract_many, texts), rounds=1)
    (_, start, _), (_, whole, peak) = (
        measure(["extract", path, "--format", "jsonl"], 1) for path in (few, many)
    )
    return library, start, whole - start, library / (whole - start), peak


def beside_the_library(data: Path, size: int = 20_000, rounds: int = 5) -> None:
    rows = []
    for title, names in _QUESTIONS.items():
        questions = [text for name in names for text in texts_of(data, name)]
        texts = list(islice(with_new_words(cycle(questions)), size))
        with tempfile.TemporaryDirectory() as folder:
            runs = [_extract_and_library(texts, Path(folder)) for _ in range(rounds)]
        *seconds, share, peak = map(statistics.median, zip(*runs, strict=True))
        rows.append((title, *seconds, f"{share:.0%}", round(peak)))
    header = ("extract_many, CPU s", "extract's start", "the rest", "share of the speed", "peak MB")
    print_table((f"{size:,} questions", *header), rows, decimals=2)


def every_command(data: Path) -> None:
    papers, abstracts = data / "keyphrase/semeval2010.jsonl", data / "keyphrase/inspec.jsonl"
    with tempfile.TemporaryDirectory() as name:
        folder, text = Path(name), "\n\n".join(texts_of(data, "semeval2010"))
        for file, size in (("page", 3000), ("paper", 50_000), ("1mb", 1_000_000), ("10mb", 10_000_000)):
            (folder / file).write_text(text[:size], "utf-8")
        commands: dict[str, list[str | Path]] = {
            "--help": ["--help"],
            "extract, one page": ["extract", folder / "page"],
            "extract, 1 million characters": ["extract", folder / "1mb"],
            "extract, 10 million characters": ["extract", folder / "10mb"],
            "extract, 1,000 abstracts": ["extract", abstracts, "--format", "jsonl"],
            "extract, 243 papers": ["extract", papers, "--format", "jsonl"],
            "extract, those 10 times over": ["extract", *[papers] * 10, "--format", "jsonl"],
            "explain, one paper": ["explain", folder / "paper"],
            "explain, small-world, as SVG": [
                "explain",
                folder / "paper",
                "--method",
                "small-world",
                "--format",
                "svg",
            ],
            "evaluate, 1,000 abstracts, all methods": ["evaluate", abstracts],
        }
        rows = [(title, *measure(arguments, 3)) for title, arguments in commands.items()]
        # Any other cache folder would start with this install's kernels, so a copy without them is run.
        package = Path(swkeys.__file__).parent
        shutil.copytree(package, folder / "swkeys", ignore=shutil.ignore_patterns("*.nb?"))
        compileall.compile_dir(folder / "swkeys", quiet=1)
        cold = measure(commands["extract, one page"], 1, PYTHONPATH=name, PYTHONSAFEPATH="1")
    print_table(
        ("command", "seconds", "CPU seconds", "peak MB"),
        [*rows, ("extract, one page, compiling first", *cold)],
        decimals=2,
    )


def main(data: Path) -> None:
    warm_up()
    for benchmark in (beside_the_library, every_command):
        benchmark(data)
        print(flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
