"""How keywords improve the order: the query's own, and those of its top hits."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from heapq import nlargest

from swkeys.cluster.tags import read_tags, weight_query
from swkeys.search.indices import SearchIndex
from swkeys.search.matching import Json, in_text
from swkeys.search.text.words import UNSPACED, telling_words

_MOST_QUERY_TAGS = 60
_FEWEST_WORDS, _WORDS_ADDED_PER_WORD = 8, 3
_USUAL_SCORE_OF_A_WORD = 2.0
# Clusters take 1,024 clauses, and each word makes one for every field.
_MOST_EXPANSION_CLAUSES = 256


@dataclass(frozen=True, kw_only=True)
class Boosting:
    """The strength of each part; 0 turns it off. `benchmarks.relevance` compares them."""

    query_tags: float = 0.25
    """For documents tagged with a word or phrase of the query."""
    top_words: float = 1.4
    """For documents whose text has the words of the top hits' tags."""
    hits: int = 8
    """How many top hits lend their tags."""
    words: int = 32
    """The most words that they add. A short query gets fewer, which is both better and quicker."""
    window: int = 50
    """How many of each shard's best matches are reordered."""


DEFAULT_BOOSTING = Boosting()


def tag_clause(index: SearchIndex, tag: str, boost: float) -> Json:
    """Scores `boost` times the document's weight for the tag."""
    return weight_query(index.setup, tag, boost)


def boost_clauses(index: SearchIndex, query: str, top_hits: Sequence[Json], boosting: Boosting) -> list[Json]:
    """Optional clauses, scaled so that they count the same for long and short queries."""
    length = max(1, len(telling_words(query)))
    best_score = (top_hits[0]["_score"] if top_hits else 0) or _USUAL_SCORE_OF_A_WORD * length
    of_words = _votes(index, top_hits, best_score)

    boosts: dict[str, float] = defaultdict(float)
    if boosting.query_tags:
        for tag in index.extractor.query_terms(query)[:_MOST_QUERY_TAGS]:
            boosts[tag] += boosting.query_tags * min(1, len(telling_words(tag)) / length)
    words = min(boosting.words, max(_FEWEST_WORDS, _WORDS_ADDED_PER_WORD * length))
    clauses = [tag_clause(index, tag, boost * best_score) for tag, boost in boosts.items() if boost]

    if boosting.top_words:
        most = min(words, _MOST_EXPANSION_CLAUSES // max(1, len(index.setup.fields)))
        for word, share in _shares(of_words, most):
            kind = "phrase" if UNSPACED.match(word) else "most_fields"
            clauses.append(in_text(index, word, kind, boost=round(boosting.top_words * length * share, 4)))
    return clauses


def _votes(index: SearchIndex, top_hits: Sequence[Json], best_score: float) -> dict[str, float]:
    """How strongly the top hits speak for each word of their tags."""
    of_words: dict[str, float] = defaultdict(float)
    for rank, hit in enumerate(top_hits, 1):
        trust = (hit["_score"] / best_score) ** 2 / rank**0.5
        # Square roots, so that a word of several hits beats the favourite of one.
        in_hit: dict[str, float] = defaultdict(float)
        for tag, weight in read_tags(hit.get("_source", {}), index.setup):
            for word in telling_words(tag):
                in_hit[word] += weight**0.5
        for word, weight in in_hit.items():
            of_words[word] += trust * weight**0.5
    return of_words


def _shares(votes: Mapping[str, float], most: int) -> list[tuple[str, float]]:
    best = nlargest(most, votes, key=votes.__getitem__)
    total = sum(votes[text] for text in best)
    return [(text, votes[text] / total) for text in best] if total else []
