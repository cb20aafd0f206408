"""The paper's definitions, stated plainly with networkx. The kernels are held equal to these."""

from fractions import Fraction
from itertools import combinations

import networkx as nx


def contributions(graph):
    """CB_v = L'_Gv - L'_v for each node."""
    w_sum = sum(nx.diameter(graph.subgraph(nodes)) for nodes in nx.connected_components(graph))

    def mean_extended_length(lengths, nodes):
        pairs = list(combinations(nodes, 2))
        return Fraction(sum(lengths[i].get(j, w_sum) for i, j in pairs), max(len(pairs), 1))

    whole = dict(nx.all_pairs_shortest_path_length(graph))
    result = {}
    for node in graph:
        rest = graph.copy()
        rest.remove_node(node)
        without = dict(nx.all_pairs_shortest_path_length(rest))
        result[node] = float(mean_extended_length(without, rest) - mean_extended_length(whole, rest))
    return result
