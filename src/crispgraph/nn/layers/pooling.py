"""Pooling: onto a coarser graph, or over whole graphs."""

import numpy as np
import torch
from torch import Tensor

from crispgraph.core.errors import InputError
from crispgraph.graph.batch import GraphBatch
from crispgraph.graph.coarsening import PADDING, coarsen
from crispgraph.graph.graph import Graph
from crispgraph.nn.layers.base import batch_last, check_signal, kept_on, product
from crispgraph.nn.sparse.matrix import SparseMatrix
from crispgraph.nn.sparse.pattern import Pattern


def _check_reduction(reduce: str, *known: str) -> None:
    if reduce not in known:
        raise InputError(f"There is no pooling {reduce!r}. Choose one of {', '.join(known)}.")


class GraclusPool(torch.nn.Module):
    """The maximum or mean over up to 2^levels nodes, which Graclus coarsening merges into one.

    The signal is put in binary-tree order and pooled as in one dimension. Padding nodes never
    affect the result. A graph is coarsened once, and the members of a batch each by itself.

    >>> pooled, coarse = GraclusPool()(torch.tensor([[-3.0], [-1.0]]), Graph.from_edges([(0, 1)]))
    >>> pooled, coarse.n_nodes
    (tensor([[-1.]]), 1)
    """

    def __init__(self, levels: int = 1, reduce: str = "max", seed: int = 0) -> None:
        super().__init__()
        _check_reduction(reduce, "max", "mean")
        self.levels, self.reduce, self.seed = levels, reduce, seed

    def coarser(self, graph: Graph) -> Graph:
        """The graph that `forward` returns, for sizing the layers that follow."""
        return self._trees(graph)[1]

    def forward(self, signal: Tensor, graph: Graph) -> tuple[Tensor, Graph]:
        check_signal(signal, graph)
        leaves, coarse = self._trees(graph)
        key = self.levels, self.seed

        def sources() -> np.ndarray:
            # Padding repeats the tree's first leaf, which is real, and so cannot change a maximum.
            return np.where(leaves != PADDING, leaves, leaves[:, :1]).ravel()

        def shares() -> np.ndarray:
            real = leaves != PADDING
            return real / real.sum(axis=1, keepdims=True)

        def pool(columns: Tensor) -> Tensor:
            order = kept_on(graph, ("leaves", key), sources, signal)
            trees = columns.flatten(1).index_select(0, order).unflatten(0, leaves.shape)
            if self.reduce == "mean":
                pooled = kept_on(graph, ("leaf shares", key), shares, signal)[:, None] @ trees
            else:
                # Several times faster than `amax`, above all backwards.
                image = trees[None].permute(0, 3, 1, 2)
                pooled = torch.nn.functional.max_pool2d(image, (1, leaves.shape[1]))
                pooled = pooled.permute(0, 2, 3, 1)
            return pooled.reshape(len(leaves), *columns.shape[1:])

        return batch_last(pool, signal), coarse

    def _trees(self, graph: Graph) -> tuple[np.ndarray, Graph]:
        def build() -> tuple[np.ndarray, Graph]:
            if not isinstance(graph, GraphBatch):
                coarsening = coarsen(graph, self.levels, self.seed)
                return coarsening.order.reshape(-1, 2**self.levels), coarsening.graphs[-1]
            trees, graphs = zip(*map(self._trees, graph.graphs), strict=True)
            firsts = zip(trees, graph.sizes.cumsum() - graph.sizes, strict=True)
            shifted = [np.where(tree == PADDING, PADDING, tree + first) for tree, first in firsts]
            return np.concatenate(shifted), GraphBatch(graphs)

        return graph.derived(("trees", self.levels, self.seed), build)

    def extra_repr(self) -> str:
        return f"levels={self.levels}, reduce={self.reduce!r}"


def pool_graphs(signal: Tensor, graph: Graph, reduce: str = "mean") -> Tensor:
    """The mean, sum or max over each member of a batch: (..., graphs, channels).

    >>> pool_graphs(torch.tensor([[1.0], [3.0]]), Graph.from_edges([(0, 1)]))
    tensor([[2.]])
    """
    check_signal(signal, graph)
    _check_reduction(reduce, "mean", "sum", "max")
    matrix = graph.derived(("pooling", reduce), lambda: _pooling(graph, reduce == "mean"))
    if reduce != "max":
        return product(matrix, signal)
    owners = kept_on(graph, "owners", lambda: matrix.pattern.rows, signal)
    least = signal.new_full((*signal.shape[:-2], matrix.shape[0], signal.shape[-1]), -torch.inf)
    return least.scatter_reduce(-2, owners[:, None].expand(signal.shape), signal, "amax")


def _pooling(graph: Graph, averages: bool) -> SparseMatrix:
    """(members, nodes)."""
    nodes = graph.n_nodes
    sizes = graph.sizes if isinstance(graph, GraphBatch) else np.array([nodes])
    starts = np.append(0, sizes.cumsum())
    pattern = Pattern(starts, np.arange(nodes, dtype=np.int32), (len(sizes), nodes))
    values = np.repeat(1 / sizes, sizes) if averages else np.ones(nodes)
    return SparseMatrix(pattern, torch.from_numpy(values))
