import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from crispgraph import Graph, coarsen


@given(st.lists(st.tuples(st.integers(0, 14), st.integers(0, 14)), max_size=40), st.integers(1, 4))
def test_levels_are_maximal_matchings_in_tree_order(pairs, levels):
    coarsening = coarsen(Graph.from_edges(pairs, n_nodes=16), levels)
    order, ancestors = coarsening.order, np.arange(16)
    assert sorted(order[order >= 0]) == list(range(16))
    for level, parents in enumerate(coarsening.parents):
        fine, coarse = (graph.adjacency.toarray() for graph in coarsening.graphs[level : level + 2])
        merge = np.eye(len(coarse))[parents]
        assert_allclose(coarse, merge.T @ fine @ merge)
        others = ~np.eye(len(fine), dtype=bool)
        siblings = (parents[:, None] == parents) & others
        assert siblings.sum(axis=1).max() <= 1
        assert fine[siblings].all()
        alone = ~siblings.any(axis=1)
        assert not (fine * others)[alone][:, alone].any()
        ancestors = parents[ancestors]
        runs = np.flatnonzero(order >= 0) // 2 ** (level + 1)
        merged = ancestors[order[order >= 0]]
        assert_array_equal(runs[:, None] == runs, merged[:, None] == merged)
    assert_array_equal(runs, merged)


def test_heavy_edges_merge_and_padding_is_filled():
    square = Graph.from_edges([(0, 1), (1, 2), (2, 3), (3, 0)], [1, 9, 1, 9], n_nodes=5)
    arranged = coarsen(square).arrange([10, 11, 12, 13, 14], fill=0).reshape(-1, 2)
    assert sorted(map(sorted, arranged.tolist())) == [[0, 14], [10, 13], [11, 12]]
