"""Time and memory of training on made-up documents with 10,000 tags, and of loading a large vocabulary."""

import resource
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from swkeys import Document, Extractor, Vocabulary, train

_SIZES, _TAGS, _WORDS, _TOPIC_WORDS, _LENGTH = (50_000, 200_000), 10_000, 300_000, 40, 150
_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprtvz" for vowel in "aeiou"]


def _word(number: int) -> str:
    return "".join(_SYLLABLES[(number + 7) // 65**place % 65] for place in range(4)) + "n"


def documents(count: int) -> Iterator[tuple[Document, list[str]]]:
    """Tags and words follow Zipf's law. A third of the words go with the document's tags."""
    random, words = np.random.default_rng(0), np.array([*map(_word, range(_WORDS))], object)
    topics = (_WORDS ** (0.4 + 0.6 * random.random((_TAGS, _TOPIC_WORDS)))).astype(int)
    for _ in range(count):
        tags = np.unique((20 * (1 + _TAGS / 20) ** random.random(random.integers(2, 7)) - 20).astype(int))
        numbers = (_WORDS ** random.random(_LENGTH)).astype(int)
        numbers[::3] = topics[
            random.choice(tags, _LENGTH // 3), random.integers(0, _TOPIC_WORDS, _LENGTH // 3)
        ]
        text = " ".join(
            "The {} {} of the {} {} and {} {}.".format(*row) for row in words[numbers].reshape(-1, 6)
        )
        yield Document(text), [f"{words[topics[tag, 0]]} {words[tag]}" for tag in tags]


def main(data: Path) -> None:
    train(documents(100))  # compiles the kernels
    with tempfile.TemporaryDirectory() as folder:
        lines = (
            f':c{n} skos:prefLabel "{_word(n)} {_word(n // 3)}"@en; skos:altLabel "{_word(2 * n)}"@en; '
            f"skos:broader :c{n // 10} .\n"
            for n in range(100_000)
        )
        prefixes = (
            "@prefix skos: <http://www.w3.org/2004/02/skos/core#> .\n@prefix : <http://example.org/> .\n"
        )
        (path := Path(folder, "large.ttl")).write_text(prefixes + "".join(lines))
        started = time.process_time()
        Extractor(vocabulary=Vocabulary.read(path)).extract(f"The {_word(2)} is here.")
        print(f"100,000 concepts of SKOS, to the first tags: {time.process_time() - started:.1f} s of CPU")
    for size in _SIZES:
        tagged = list(documents(size))
        started = time.process_time()
        training = train(tagged)
        seconds, megabytes = time.process_time() - started, len(training.model.to_bytes()) / 1e6
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6  # Linux counts kB
        print(
            f"{size:,} documents, {training.tags:,} tags: {seconds:.0f} s of CPU, {peak:.1f} GB at most, "
            f"a model of {megabytes:.0f} MB, F1 {100 * training.learned.f1:.1f}",
            flush=True,
        )
