"""Seeded graphs without features, in which a node's label is its role."""

import networkx as nx
import numpy as np

import crispgraph as cg


def motifs(seed, count=60):
    """Houses, stars and rings hang from a ring, and a tenth more edges fall anywhere."""
    random = np.random.default_rng(seed)
    graph, roles = nx.cycle_graph(3 * count), ["ring"] * (3 * count)
    kinds = [
        (nx.house_graph(), ["door", "floor", "eaves", "eaves", "roof"]),
        (nx.star_graph(4), ["hub", *["leaf"] * 4]),
        (nx.cycle_graph(4), ["clasp", *["bead"] * 3]),
    ]
    for number in range(count):
        motif, names = kinds[number % len(kinds)]
        graph = nx.disjoint_union(graph, motif)
        graph.add_edge(3 * number, len(roles))
        roles += names
    graph.add_edges_from(random.integers(len(roles), size=(len(graph.edges) // 10, 2)).tolist())
    return cg.Graph.from_networkx(graph), np.array(roles)


def traffic(seed, nodes=600):
    """As with airports, the label is the quartile of a size, of which degree is a noisy sign."""
    random = np.random.default_rng(seed)
    sizes = random.lognormal(1.8, 1.0, nodes)
    graph = nx.expected_degree_graph(sizes, seed=seed, selfloops=False)
    return cg.Graph.from_networkx(graph), 4 * sizes.argsort().argsort() // nodes


def chain(seed, nodes=600, ranks=4):
    """Directed: each rank points mostly to the next, in a circle, so degrees say nothing."""
    random, labels = np.random.default_rng(seed), np.arange(nodes) % ranks
    sources, targets = random.integers(nodes - ranks, size=(2, 4 * nodes))
    targets += (sources + 1 - targets) % ranks * (random.random(len(sources)) < 0.8)
    pairs = np.unique(np.column_stack([sources, targets]), axis=0)
    return cg.Graph.from_edges(pairs, n_nodes=nodes, directed=True), labels
