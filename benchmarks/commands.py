"""The commands that need no cluster, as whole processes: wall time and peak memory."""

import compileall
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import swkeys
from benchmarks.corpora import texts_of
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
_LONG_ENOUGH = 5  # seconds, after which a command is not run again


def measure(arguments: list[str | Path], runs: int, **variables: str) -> tuple[float, float, int]:
    """The median seconds, by the clock and of CPU time, and the peak MB of its largest process."""
    command, rows = [sys.executable, "-c", _MEASURE, *arguments], []
    while len(rows) < runs and sum(row[0] for row in rows) < _LONG_ENOUGH:
        rows.append([*map(float, subprocess.check_output(command, env=os.environ | variables).split())])
    seconds, cpu_seconds, peak = map(statistics.median, zip(*rows, strict=True))
    return seconds, cpu_seconds, int(peak) // 1024


def main(data: Path) -> None:
    warm_up()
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


if __name__ == "__main__":
    main(Path(sys.argv[1]))
