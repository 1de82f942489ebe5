"""The weighted graph."""

from collections.abc import Iterable
from functools import cached_property
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from crispgraph.core.chebyshev import chebyshev_series, chebyshev_sum, rescaled
from crispgraph.core.domain import Domain
from crispgraph.core.errors import InputError
from crispgraph.core.signals import along_rows
from crispgraph.core.spectrum import Response, Spectrum, gains_of, spectrum_of
from crispgraph.graph import adjacency as matrices
from crispgraph.graph import laplacians
from crispgraph.graph.features import NamedFeatures, names_of, with_categories

DEFAULT_KIND = "unnormalised"


class Graph(Domain):
    """An immutable weighted graph: `adjacency[i, j]` is the weight of the edge from i to j.

    The adjacency is SciPy sparse or dense, and repeated entries add up. Signals have the shape
    (nodes,), (nodes, channels) or (..., nodes, channels). `kind` names a Laplacian:
    "unnormalised" D − W, "symmetric" D^-½ (D − W) D^-½ or "random_walk" D⁻¹ (D − W).

    Args:
        ids: a name for each node, by which models match it. They are kept as text.
        mirrored: whether a reader added the opposite direction to some edges of a file.
        edge_features: (entries, channels), with a row for each column of `edge_index`.

    >>> path = Graph.from_edges([(0, 1), (1, 2)])
    >>> path.spectrum().eigenvalues.round(6)
    array([0., 1., 3.])
    >>> float(path.dirichlet_energy([0, 1, 3]))
    5.0
    """

    def __init__(
        self,
        adjacency: Any,
        ids: Iterable[Any] | None = None,
        mirrored: bool = False,
        edge_features: Any = None,
    ) -> None:
        super().__init__()
        self._adjacency, self._mirrored = self._checked(adjacency), mirrored
        self._ids = None if ids is None else tuple(map(str, ids))
        if self._ids is not None and not len(self._ids) == len(set(self._ids)) == self.n_nodes:
            raise InputError(f"Give each of the {self.n_nodes:,} nodes one id of its own.")
        self._edge_features = None
        if edge_features is not None:
            self._edge_features = _edge_table(edge_features, self._adjacency.nnz)

    @staticmethod
    def _checked(adjacency: Any) -> sparse.csr_array:
        return matrices.checked(adjacency)

    @staticmethod
    def from_edge_index(
        edge_index: ArrayLike, edge_weight: ArrayLike | None = None, n_nodes: int | None = None
    ) -> "Graph":
        """From PyTorch Geometric's (2, edges), which lists an undirected edge in each direction."""
        ends = matrices.as_numpy(edge_index)
        if ends.ndim != 2 or len(ends) != 2:
            raise InputError(
                f"An edge_index has shape (2, edges), not {ends.shape}. "
                "For a list of pairs, use Graph.from_edges."
            )
        return Graph(matrices.from_ends(ends, edge_weight, n_nodes))

    @staticmethod
    def from_edges(
        edges: ArrayLike,
        weights: ArrayLike | None = None,
        n_nodes: int | None = None,
        directed: bool = False,
    ) -> "Graph":
        """From pairs (i, j). Repeats add up, but (i, j) with (j, i) is one undirected edge."""
        pairs = matrices.as_numpy(edges)
        if pairs.size and (pairs.ndim != 2 or pairs.shape[1] != 2):
            raise InputError(
                f"Edges have shape (edges, 2), not {pairs.shape}. Pass any weights separately."
            )
        matrix = matrices.from_ends(pairs.reshape(-1, 2).T, weights, n_nodes)
        return Graph(matrix if directed else matrices.mirrored(matrix, weights is not None))

    @staticmethod
    def from_networkx(graph: Any, weight: str | None = "weight") -> "Graph":
        """Node i is `list(graph)[i]`. Parallel edges add up, and a missing weight is 1.

        Nodes that are words or whole numbers become the ids.
        """
        number = {node: position for position, node in enumerate(graph)}
        edges = list(graph.edges(data=True))
        if not graph.is_directed():
            edges += [(target, source, data) for source, target, data in edges if source != target]
        pairs = [(number[source], number[target]) for source, target, _ in edges]
        weights = [data.get(weight, 1.0) for *_, data in edges]
        matrix = Graph.from_edges(pairs, weights, len(number), directed=True)._adjacency
        ids = [str(node) for node in number if isinstance(node, str | Integral)]
        return Graph(matrix, ids if len(set(ids)) == len(number) else None)

    @staticmethod
    def from_points(points: ArrayLike, neighbours: int = 8, width: float | None = None) -> "Graph":
        """Join each point to its nearest, with weight exp(−(distance / width)²).

        The width is by default the mean distance to a neighbour.
        """
        return Graph(matrices.nearest_neighbours(points, neighbours, width))

    def with_edge_features(self, edges: ArrayLike, features: Any) -> "Graph":
        """This graph with features, a row for each of your own pairs (i, j). Repeats are averaged.

        An edge that is listed in one direction only has the same features in both.
        """
        pairs = matrices.as_numpy(edges)
        if pairs.ndim != 2 or pairs.shape[1] != 2:
            raise InputError(f"Edges have shape (edges, 2), not {pairs.shape}. Give pairs.")
        table = _edge_table(features, len(pairs))
        numbers, wanted = matrices.listed_rows(self.edge_index, pairs.T, self.n_nodes)
        counts = np.bincount(numbers)
        sums = np.zeros((len(counts), table.shape[1]))
        np.add.at(sums, numbers, table)
        means = NamedFeatures.of((sums / counts[:, None])[wanted], table.names)
        return Graph(self._adjacency, self._ids, self._mirrored, means)

    @property
    def edge_features(self) -> NamedFeatures | None:
        """Read-only, in the order of `edge_index`."""
        return self._edge_features

    @property
    def adjacency(self) -> sparse.csr_array:
        """A copy of the weights."""
        return self._adjacency.copy()

    @property
    def ids(self) -> tuple[str, ...] | None:
        return self._ids

    @property
    def mirrored(self) -> bool:
        return self._mirrored

    @property
    def n_nodes(self) -> int:
        return int(self._adjacency.shape[0])

    @property
    def n_edges(self) -> int:
        """An undirected edge counts once."""
        return int((self._adjacency if self.is_directed else sparse.triu(self._adjacency)).nnz)

    @property
    def is_directed(self) -> bool:
        """Whether an edge's two directions differ by more than float32 rounding."""
        return self._symmetric is None

    @property
    def degrees(self) -> np.ndarray:
        """The total weight that leaves each node for another."""
        # SciPy's own sum is slow on the many small graphs of a classifier.
        matrix, nodes = self._adjacency, self.n_nodes
        sources = np.arange(nodes).repeat(np.diff(matrix.indptr))
        return 1.0 * np.bincount(sources, matrix.data * (matrix.indices != sources), nodes)

    @property
    def edge_index(self) -> np.ndarray:
        """(2, entries): every direction of every edge, sorted by source and then target."""
        return np.stack(self._adjacency.tocoo().coords).astype(np.int64)

    @property
    def edge_weight(self) -> np.ndarray:
        """The weights, in the order of `edge_index`."""
        return self._adjacency.data.copy()

    def laplacian(self, kind: str = DEFAULT_KIND) -> sparse.csr_array:
        stiffness, mass = self._pair(kind)
        if (mass == 1).all():
            return stiffness
        return laplacians.scaled(stiffness, 1 / mass, np.ones(self.n_nodes))

    def gradient(self, signal: ArrayLike) -> np.ndarray:
        """(∇f)ᵢⱼ = √(wᵢⱼ / 2) (fⱼ − fᵢ), with a row for each column of `edge_index`."""
        return along_rows(self._incidence().__matmul__, signal, self.n_nodes)

    def divergence(self, field: ArrayLike) -> np.ndarray:
        """The negative adjoint of the gradient, so that Δ = −div ∇."""
        incidence = self._incidence()
        return -along_rows(incidence.T.__matmul__, field, incidence.shape[0], "edge direction")

    def dirichlet_energy(self, signal: ArrayLike, kind: str = DEFAULT_KIND) -> np.ndarray:
        """⟨f, Δf⟩ for each channel; unless symmetric, that is ½ Σᵢⱼ wᵢⱼ (fᵢ − fⱼ)²."""
        stiffness, _ = self._pair(kind)
        terms = along_rows(lambda f: (f.conj() * (stiffness @ f)).real, signal, self.n_nodes)
        return terms.sum(axis=max(terms.ndim - 2, 0))

    def spectrum(self, k: int | None = None, kind: str = DEFAULT_KIND) -> Spectrum:
        """The k lowest eigenpairs. Without k, all of them, which takes nodes² memory."""
        key = ("spectrum", k, laplacians.kind_named(kind))
        return self.derived(key, lambda: spectrum_of(*self._pair(kind), k))

    def filter(
        self,
        signal: ArrayLike,
        response: Response,
        terms: int | None = None,
        kind: str = DEFAULT_KIND,
    ) -> np.ndarray:
        """τ(Δ) f, by a Chebyshev approximation that needs no eigenvectors.

        Without `terms`, as many are used as bring the error to 1e-10 of the largest gain.
        `spectrum().filter` is the exact filter.
        """
        laplacian, top = self.laplacian(kind), self.eigenvalue_bound(kind)
        series = chebyshev_series(lambda eigenvalues: gains_of(response, eigenvalues), top, terms)
        matrix = rescaled(laplacian, 0.0, top)
        return along_rows(lambda f: chebyshev_sum(matrix, series, f), signal, self.n_nodes)

    def eigenvalue_bound(self, kind: str = DEFAULT_KIND) -> float:
        """A number that no eigenvalue exceeds."""
        self.require("A Laplacian")
        return laplacians.eigenvalue_bound(self._adjacency, laplacians.kind_named(kind))

    def require(self, what: str, undirected: bool = True) -> None:
        """Raise unless the weights are non-negative and, if asked, the same in both directions."""
        matrix = self._adjacency
        if (negative := matrix.data < 0).any():
            raise InputError(
                f"{matrices.describe_edge(matrix, negative)}. {what} needs weights of at least 0. "
                "Remove such edges, or use the weights' absolute values."
            )
        if undirected and self.is_directed:
            raise InputError(
                f"{what} needs an undirected graph, and this one is directed. "
                "Use graph.undirected(), or list every edge in both directions."
            )

    def undirected(self) -> "Graph":
        """Each edge in both directions, with the mean weight where both were present."""
        present = (self._adjacency != 0).astype(float)
        means = (self._adjacency + self._adjacency.T) * (present + present.T).power(-1)
        graph = Graph(means, self._ids)
        if self._edge_features is None:
            return graph
        return graph.with_edge_features(self.edge_index.T, self._edge_features)

    @cached_property
    def _symmetric(self) -> sparse.csr_array | None:
        return matrices.symmetrised(self._adjacency)

    def _pair(self, kind: str) -> tuple[sparse.csr_array, np.ndarray]:
        self.require("A Laplacian")
        return laplacians.stiffness_and_mass(self._symmetric, laplacians.kind_named(kind))

    def _incidence(self) -> sparse.csr_array:
        self.require("The gradient", undirected=False)
        ends, roots = self.edge_index, np.sqrt(self._adjacency.data / 2)
        roots[ends[0] == ends[1]] = 0
        entries = (
            np.stack([-roots, roots], 1).ravel(),
            ends.T.ravel(),
            2 * np.arange(len(roots) + 1),
        )
        return sparse.csr_array(entries, (len(roots), self.n_nodes))

    def __reduce__(self) -> tuple[Any, ...]:
        return Graph, (self._adjacency, self._ids, self._mirrored, self._edge_features)

    def __repr__(self) -> str:
        edges = f"{self.n_edges:,} {'directed ' * self.is_directed}edges"
        return f"<{type(self).__name__}: {self.n_nodes:,} nodes, {edges}>"


def _edge_table(features: Any, rows: int) -> NamedFeatures:
    features = with_categories(features)
    values = matrices.as_numpy(features)
    values = values[:, None] if values.ndim == 1 else values
    is_table = values.ndim == 2 and len(values) == rows and values.shape[1]
    if not is_table or values.dtype.kind not in "biuf" or np.isinf(values).any():
        raise InputError(
            f"The edge features have shape {values.shape} and type {values.dtype}. Give a row of "
            f"finite numbers for each of the {rows:,} edges, or a data frame, which may hold words."
        )
    table = NamedFeatures.of(values.astype(np.float64), names_of(features))
    table.flags.writeable = False
    return table


def check_graph(graph: object) -> None:
    if not isinstance(graph, Graph):
        raise InputError(
            f"A Graph is needed, not a {type(graph).__name__}. Make it once, with "
            "Graph(adjacency), Graph.from_edge_index or Graph.from_networkx, and reuse it."
        )
