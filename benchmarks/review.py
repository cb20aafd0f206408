"""A simulated reviewer, who corrects documents to their gold tags: python -m benchmarks.review DATA

It gives the F1 on other documents after each number of reviews, in the queue's order and in random order.
Then it reviews one collection of a mixture, and counts the documents of the others that change.
"""

import argparse
import random
import time
import zlib
from collections import Counter
from pathlib import Path
from statistics import fmean

import numpy as np

from benchmarks.corpora import rows_of
from swkeys import Document, Extractor
from swkeys.keywords.fitting.corrections import (
    PRIOR,
    Review,
    examples_of,
    learn_corrections,
    logistic_fit,
    review_order,
)
from swkeys.keywords.reports.evaluation import GoldDocument, match_key
from swkeys.keywords.taggers.corrections.layer import Corrections
from swkeys.keywords.taggers.decided import Choices

SETS = ("se-travel", "companies-yc", "blog-digitalgov")
PRIOR_SETS = ("blog-18f", "talks-pyvideo", "data-earthengine", "se-ai", "blog-ropensci")
MIXED_IN = ("se-cooking", "se-quantum")
STEPS = (0, 5, 10, 25, 50, 100, 200)
TIMED = (0, 50, 200, 1000)
DOCUMENTS, HELD_OUT = 1000, 300


class Collection:
    def __init__(self, data: Path, *names: str, size: int = DOCUMENTS) -> None:
        rows = []
        for name in names:
            own = rows_of(data / "keyphrase" / f"{name}.jsonl")
            rows += random.Random(0).sample(own, min(size, len(own)))
        self.documents = [Document(row["text"], row.get("title") or "") for row in rows]
        self.keys = [row["keywords"] for row in rows]
        self.extractor = Extractor(profile=Extractor().learn(self.documents))
        found, self.contents = self.extractor.with_contents(self.documents)
        self.found = [tags if isinstance(tags, list) else [] for tags in found]

    def be_lenient(self) -> None:
        """Makes the reviewer accept all but a fixed sixth of tags, and add only the commonest gold tag."""
        uses = Counter(key for keys in self.keys for key in keys)
        for place, (found, gold) in enumerate(zip(self.found, self.keys, strict=True)):
            liked = [text for text, _ in found if zlib.crc32(match_key(text).encode()) % 6]
            self.keys[place] = [*liked, *sorted(gold, key=uses.__getitem__)[-1:]]

    def review(self, place: int) -> Review:
        """The reviewer keeps the tags that are gold, removes the rest, and adds the gold tags that lack."""
        gold, found = {match_key(key): key for key in self.keys[place]}, self.found[place]
        kept = tuple(tag for tag in found if match_key(tag.text) in gold)
        removed = tuple(tag.text for tag in found if tag not in kept)
        added = tuple(key for matched, key in gold.items() if all(match_key(t) != matched for t, _ in kept))
        return Review(found, Choices(added, kept, removed, room=0))

    def learn(self, reviewed: range | list[int]) -> Corrections:
        others = self.contents.take(sorted({*range(len(self.found))} - {*reviewed}))
        return learn_corrections(list(map(self.review, reviewed)), self.contents.take(reviewed), others)

    def tags_after(self, reviewed: list[int], places: range | list[int]) -> list[list[str]]:
        found = [self.found[place] for place in places]
        if reviewed:
            found = self.extractor.corrected(self.learn(reviewed), self.contents.take(places), found)
        return [[text for text, _ in tags] for tags in found]

    def scores(self, reviewed: list[int], places: range | list[int]) -> tuple[float, float, float]:
        """Returns F1@10, F1 with precision out of the tags given, and the tags a document."""
        pairs = list(
            zip(
                (GoldDocument("", self.keys[p]) for p in places),
                self.tags_after(reviewed, places),
                strict=True,
            )
        )
        return (
            100 * fmean(gold.f1(tags, 10) for gold, tags in pairs),
            100 * fmean(gold.f1(tags, len(tags) or 1) for gold, tags in pairs),
            fmean(len(tags) for _, tags in pairs),
        )

    def queued(self, pool: list[int], count: int) -> list[int]:
        """Returns the order in which the queue hands out documents."""
        order: list[int] = []
        while len(order) < count:  # the server plans this many at a time, from a new random pool
            rest = sorted({*pool} - {*order})
            random.Random(pool[len(order)]).shuffle(rest)
            order += [
                rest[at] for at in review_order(self.contents.take(rest), self.contents.take(order), 60)
            ]
        return order


def curves(data: Path, runs: int) -> None:
    print(
        f"Mean of {runs} runs, each on {HELD_OUT} documents that are never reviewed\n{'':32}",
        *(f"{n:5}" for n in STEPS),
    )
    for name in SETS:
        collection, figures = Collection(data, name), {"queue": [], "random": []}
        for run in range(runs):
            places = random.Random(run).sample(range(len(collection.found)), len(collection.found))
            others, pool = places[:HELD_OUT], places[HELD_OUT:]
            for how, order in (("queue", collection.queued(pool, STEPS[-1])), ("random", pool)):
                figures[how].append([collection.scores(order[:step], others) for step in STEPS])
        queue, by_chance = (np.mean(figures[how], 0).T for how in figures)
        rows = {
            "F1@10, queue": queue[0],
            "F1@10, random": by_chance[0],
            "F1, queue": queue[1],
            "tags": queue[2],
        }
        for label, row in rows.items():
            print(f"{name:16}{label:16}", *(f"{value:5.1f}" for value in row), flush=True)


def leniently(data: Path) -> None:
    print("\nA lenient reviewer: F1 against its tags, with precision out of the tags given")
    for name in SETS:
        collection = Collection(data, name)
        collection.be_lenient()
        order = collection.queued(list(range(HELD_OUT, len(collection.found))), STEPS[-1])
        print(
            f"{name:32}", *(f"{collection.scores(order[:step], range(HELD_OUT))[1]:5.1f}" for step in STEPS)
        )


def mixture(data: Path, size: int = 300, reviews: int = 40) -> None:
    collection, reviewed = Collection(data, SETS[0], *MIXED_IN, size=size), list(range(reviews))
    similar, others = range(reviews, size), range(size, len(collection.found))
    before, after = (collection.scores(some, similar)[0] for some in ([], reviewed))
    pairs = zip(collection.tags_after([], others), collection.tags_after(reviewed, others), strict=True)
    print(f"\n{reviews} reviews of {SETS[0]}, mixed with {' and '.join(MIXED_IN)}:")
    print(f"F1@10 on its own documents goes from {before:.1f} to {after:.1f}.")
    print(f"{100 * fmean({*old} != {*new} for old, new in pairs):.1f}% of the other documents change.")


def speed(data: Path) -> None:
    """The extractors take turns, so that all meet the same load."""
    print(
        f"\nCPU microseconds to tag a document, by the number of reviews\n{'':16}",
        *(f"{n:12}" for n in TIMED),
    )
    for name in SETS:
        collection = Collection(data, name)
        documents, profile = collection.documents, collection.extractor.profile
        learned = [collection.learn(range(min(n, len(documents)))) if n else None for n in TIMED]
        counts, times = collection.extractor.count(documents), []
        for extractor in [Extractor(profile=profile, corrections=each) for each in learned] * 7:
            began = time.process_time()
            extractor.extract_many(documents, counts)
            times.append(1e6 * (time.process_time() - began) / len(documents))
        least = np.reshape(times, (-1, len(TIMED))).min(0)
        print(f"{name:16}", *(f"{each:5.0f} ({each / least[0]:.2f})" for each in least))


def fit_prior(data: Path) -> None:
    signs, labels = [], []
    for collection in (Collection(data, name, size=500) for name in PRIOR_SETS):
        for turn, places in enumerate((range(20), range(20, 70), range(70, 220)) * 2):
            if turn == 3:
                collection.be_lenient()
            own_signs, own_labels, _ = examples_of(
                collection.learn(places), [*map(collection.review, places)]
            )
            signs.append(own_signs)
            labels.append(own_labels)
    print(logistic_fit(np.vstack(signs), np.concatenate(labels), 0 * PRIOR, 1).round(2).tolist())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument(
        "--prior", action="store_true", help="Fit the prior coefficients on other collections."
    )
    arguments = parser.parse_args()
    if arguments.prior:
        fit_prior(arguments.data)
    else:
        curves(arguments.data, arguments.runs)
        leniently(arguments.data)
        mixture(arguments.data)
        speed(arguments.data)
