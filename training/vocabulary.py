"""python -m training.vocabulary DATA: fits the rankers that a vocabulary has without training.

They learn from openly licensed sets, and from none that the documented figures are measured on but Finna's.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import click
import msgspec
import numpy as np
from scipy.optimize import minimize

from benchmarks.tagged_sets import Tagged, tagged_set
from swkeys import Extractor, Options, Vocabulary
from swkeys.keywords.fitting.model.boosting import fit_ranker
from swkeys.keywords.fitting.model.examples import sample_of, tag_matrix
from swkeys.keywords.fitting.model.fitting import Rows
from swkeys.keywords.kernels.arrays import Array
from swkeys.keywords.stages import Stages
from swkeys.keywords.taggers.vocabulary.ranker import Ranker
from swkeys.keywords.taggers.vocabulary.untrained import RANKER_FILE, Rankers, VocabularyScorer

SETS = (
    "se-crypto", "se-beer", "se-coffee", "se-ai", "se-quantum", "se-matheducators", "se-stackoverflow",
    "blog-digitalgov", "blog-ropensci", "blog-inkdroid", "data-earthengine", "data-scotland",
    "software-chocolatey", "software-nfcore", "talks-pyvideo", "yso-finna-en",
)  # fmt: skip
_MOST_DOCUMENTS = 500
_SHORT_LISTS, _CATEGORIES, _WORDS_OF_A_DESCRIPTION = (5, 30), 15, 4
_TREES = 150
_WORD_SIGNALS = (
    "is_mentioned", "own_mentions", "relative_mentions", "in_title", "earliness", "spread", "whole_share",
    "ending_share", "noun_share", "preferred_share", "ambiguity", "is_phrase", "commonness", "general",
    "rivals", "stem_mentions", "stem_in_title", "text_length", "label_share", "opening_label_share",
    "label_words", "label_rarity", "label_is_name", "vocabulary_size",
)  # fmt: skip
_MEANING_SIGNALS = ("cosine", "cosine_gap", "cosine_rank", "like_nearest")
_CATEGORY_SIGNALS = ("description_share", "label_share", "own_mentions")


def rows_of(tagged: Tagged, vocabulary: Vocabulary) -> Rows:
    examples = sample_of(tagged)[0][:_MOST_DOCUMENTS]
    documents, tags = [example.document for example in examples], tag_matrix(examples, vocabulary)
    options = Options(language="en")
    scorer, stages = VocabularyScorer(options, vocabulary), Stages(options)
    profile, parts = Extractor(options, vocabulary=vocabulary).learn(documents), []
    for places, batch in stages.analyse(stages.read(documents, {})):
        concepts, signals = scorer.propose(stages.propose(batch, None, profile.boilerplate).batch, profile)
        own = np.array(places)
        parts.append(Rows.of(signals, concepts, tags.take(own), own))
    return Rows.stacked(parts)


def tag_lists(data: Path, name: str) -> Iterator[Rows]:
    """Yields the rows of a set's whole list, and of its commonest tags as lists of their own."""
    tagged = tagged_set(data, name)
    if tagged.vocabulary_file:
        yield rows_of(tagged.train, Vocabulary.read(tagged.vocabulary_file))
        return
    uses = Counter(tag for _, tags in tagged.train for tag in tags)
    yield rows_of(tagged.train, Vocabulary(tagged.labels))
    # Documents of other sets show how near an unrelated text comes by chance.
    others = [each for other in SETS[:-1] if other != name for each in tagged_set(data, other).train[:10]]
    for size in _SHORT_LISTS:
        vocabulary = Vocabulary([tag for tag, _ in uses.most_common(size)])
        yield rows_of(tagged.train, vocabulary)
        foreign = rows_of(others, vocabulary)
        is_unmentioned = foreign.columns(["stem_mentions"])[:, 0] == 0
        yield Rows(foreign.names, *(column[is_unmentioned] for column in foreign[1:]))


def categories_of(tagged: Tagged) -> tuple[Tagged, Vocabulary]:
    """Returns the documents with just one of the commonest tags, which the tags found with them describe."""
    uses = Counter(tag for _, tags in tagged for tag in tags)
    labels = [tag for tag, count in uses.most_common() if count < 0.3 * len(tagged)][:_CATEGORIES]
    descriptions = []
    for label in labels:
        beside = Counter(tag for _, tags in tagged if label in tags for tag in tags if tag not in labels)
        typical = sorted(beside, key=lambda tag: (-(beside[tag] ** 2) / (uses[tag] + 3), tag))
        descriptions.append(", ".join(typical[:_WORDS_OF_A_DESCRIPTION]).replace("-", " "))
    single = [(document, own) for document, tags in tagged if len(own := [*{*tags} & {*labels}]) == 1]
    return single, Vocabulary(labels, descriptions=descriptions)


def fit_tags(rows: Rows, names: Sequence[str], is_used: Array) -> Ranker:
    return fit_ranker(names, rows.columns(names)[is_used], rows.is_hit[is_used], _TREES)


def fit_categories(own: Rows, foreign: Rows, names: Sequence[str]) -> Ranker:
    """Returns a conditional logit. The `foreign` documents are from other sets, and belong in no category."""
    table = Rows.stacked([own, foreign]).columns(names).astype(float)
    table = np.column_stack([table, np.ones(len(table))]).reshape(-1, _CATEGORIES, len(names) + 1)
    is_hit = np.append(own.is_hit, np.zeros(len(foreign.is_hit))).reshape(-1, _CATEGORIES)

    def loss(slopes: Array) -> tuple[float, Array]:
        odds = np.exp(log_odds := table @ slopes)
        totals = odds.sum(1, keepdims=True) + 1
        gradient = np.einsum("dc,dcs->s", odds / totals - is_hit, table)
        return (np.log(totals).sum() - np.sum(log_odds * is_hit)) / len(table), gradient / len(table)

    *slopes, intercept = minimize(loss, np.zeros(len(names) + 1), jac=True).x.tolist()
    return Ranker(list(names), slopes, intercept)


def category_rows(data: Path) -> tuple[Rows, Rows]:
    """Returns the rows of each set's documents under its own categories, and of a few under another set's."""
    sets = [categories_of(tagged_set(data, name).train) for name in SETS[:-1]]
    others = sets[len(sets) // 2 :] + sets[: len(sets) // 2]
    foreign = [rows_of(tagged[:40], other) for (tagged, _), (_, other) in zip(sets, others, strict=True)]
    return Rows.stacked([rows_of(*each) for each in sets]), Rows.stacked(foreign)


def fit(lists: Rows, own: Rows, foreign: Rows) -> Rankers:
    has_meaning = lists.columns(["has_meaning"])[:, 0] > 0
    tags = fit_tags(lists, _WORD_SIGNALS + _MEANING_SIGNALS, has_meaning)
    by_words = fit_tags(lists, _WORD_SIGNALS, np.ones(len(has_meaning), bool))
    rankers = Rankers(
        tags,
        by_words,
        fit_categories(
            own, foreign, (*_CATEGORY_SIGNALS, "cosine", "best_cosine", "crowding", "neighbours_vote")
        ),
        fit_categories(own, foreign, _CATEGORY_SIGNALS),
    )
    for ranker in msgspec.structs.astuple(rankers):
        ranker.slopes, ranker.intercept = np.round(ranker.slopes, 4).tolist(), round(ranker.intercept, 4)
    return rankers


@click.command()
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(data: Path) -> None:
    lists = Rows.stacked([rows for name in SETS for rows in tag_lists(data, name)])
    encoded = msgspec.json.encode(fit(lists, *category_rows(data)))
    (Path(__file__).parents[1] / "keywords/data" / RANKER_FILE).write_bytes(encoded + b"\n")


if __name__ == "__main__":
    main()
