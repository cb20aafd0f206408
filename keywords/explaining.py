"""Lays open the graph and the signals behind one document's keywords."""

from swkeys.keywords.choosing.tags import choose
from swkeys.keywords.corpus import Counts
from swkeys.keywords.graph.statistics import clusters, small_world_statistics
from swkeys.keywords.proposing.terms import Terms
from swkeys.keywords.scoring.scorer import Scorer
from swkeys.keywords.types import ExplainedKeyword, Explanation, Node


def explain(scorer: Scorer, found: Terms, counts: Counts) -> Explanation:
    terms, signals, nodes, links, ranked = scorer.explain(found, counts)
    batch, spell = found.batch, found.batch.language.spell
    place_of = dict(zip(reversed(spell(batch, ranked.terms)), reversed(ranked.places.tolist()), strict=True))
    keywords = [
        ExplainedKeyword(
            text, weight, {name: float(values[place_of[text]]) for name, values in signals.items()}
        )
        for text, weight in choose(batch, ranked)[0]
    ]
    columns = [signals[name][nodes].tolist() for name in ("contribution", "idf", "score")]
    rows = zip(
        spell(batch, terms[nodes]),
        terms["count"][nodes].tolist(),
        *columns,
        clusters(len(nodes), links),
        strict=True,
    )
    return Explanation(
        method=scorer.options.method,
        language=batch.language.code,
        keywords=keywords,
        nodes=[Node(*row) for row in rows],
        links=[(first, second) for first, second in links.tolist()],
        statistics=small_world_statistics(len(nodes), links),
    )
