"""KeyGraph (Ohsawa, Benson and Yachida, 1998): the terms that hold a document's foundations together."""

import numpy as np

from swkeys.keywords.compiled import Array

_FREQUENT_TERMS = 30
_HIGH_KEY_TERMS = 12


def keygraph_scores(terms: Array, sentences: Array, term_count: int) -> Array:
    """`terms` and `sentences` give each occurrence's term and sentence, both counted from 0.

    The frequent terms are linked by their strongest co-occurrences, and the groups that stay connected
    without any single link are the foundations. The terms most based on foundations are tied to the
    frequent ones by columns, and a term's score is the sum of the columns that touch it.
    """
    import networkx as nx

    cells, uses = np.unique(sentences.astype(np.int64) * term_count + terms, return_counts=True)
    sentences, terms = np.divmod(cells, term_count)
    sentence_count = int(sentences.max()) + 1

    def uses_by_sentence(chosen: Array) -> Array:
        column = np.full(term_count, -1)
        column[chosen] = np.arange(len(chosen))
        table, is_chosen = np.zeros((sentence_count, len(chosen)), np.int32), column[terms] >= 0
        table[sentences[is_chosen], column[terms[is_chosen]]] = uses[is_chosen]
        return table

    def together(left: Array, right: Array) -> Array:
        return np.array(
            [np.minimum(column[column > 0, None], right[column > 0]).sum(axis=0) for column in left.T]
        )

    frequent = np.argsort(-np.bincount(terms, uses, term_count), kind="stable")[:_FREQUENT_TERMS]
    frequent_uses = uses_by_sentence(frequent)
    association = np.triu(together(frequent_uses, frequent_uses), 1)
    strongest = np.argsort(-association, axis=None, kind="stable")[: len(frequent) - 1]
    graph: nx.Graph[int] = nx.empty_graph(len(frequent))
    graph.add_edges_from(divmod(int(cell), len(frequent)) for cell in strongest if association.flat[cell])
    graph.remove_edges_from(list(nx.bridges(graph)))

    unsupported = np.ones(term_count)
    for foundation in map(sorted, nx.connected_components(graph)):
        is_member = np.zeros(term_count, bool)
        is_member[frequent[foundation]] = True
        others = frequent_uses[:, foundation].sum(axis=1)[sentences] - uses * is_member[terms]
        based = np.bincount(terms, uses * others, term_count)
        unsupported *= 1 - based / max(based.sum(), 1)

    high_key = np.argsort(unsupported, kind="stable")[:_HIGH_KEY_TERMS]
    columns = together(uses_by_sentence(high_key), frequent_uses) * (high_key[:, None] != frequent)
    scores = np.zeros(term_count)
    scores[high_key] += columns.sum(axis=1)
    is_counted = np.isin(high_key, frequent)[:, None] & np.isin(frequent, high_key)
    scores[frequent] += (columns * ~is_counted).sum(axis=0)
    return scores
