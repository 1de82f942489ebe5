"""What a linear model sees of a node: tables about it, and their sums over its surroundings.

A view's name is a table's, then a colon before each step. "features:out:in" sums, over the nodes
that a node points to, the features of those that point to them. Model files hold these names.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from crispgraph.graph.graph import Graph
from crispgraph.graph.laplacians import or_one, scaled, without_loops
from crispgraph.graph_learning.data.features import Features
from crispgraph.graph_learning.linear.expansion import Expansion
from crispgraph.graph_learning.linear.structure import DEGREES, structure_of
from crispgraph.graph_learning.linear.views import Factor, NeighbourView, SpreadView, View

TAUGHT = "taught"
SPREAD = "taught:spread"


@dataclass
class NodeViews:
    """Makes views by name. Each table and step is worked out once, and only if it is needed.

    Attributes:
        features: scaled already.
        edges: gives a table of each node's edge features.
        taught: gives (nodes, taught), with a 1 where a node is one that trained.
    """

    graph: Graph
    features: Features | None
    edges: Callable[[], np.ndarray]
    taught: Callable[[], sparse.csr_array]
    expansion: Expansion

    def __post_init__(self) -> None:
        self._tables: dict[str, Factor] = {}

    def __getitem__(self, name: str) -> View:
        table, *ways = name.split(":")
        if table not in self._tables:
            self._tables[table] = Factor(self._table(table))
        if name == SPREAD:
            return SpreadView(self._tables[table], (step_of(self.graph, "near"),))
        steps = tuple(step_of(self.graph, way) for way in ways)
        return (NeighbourView if table == TAUGHT else View)(self._tables[table], steps)

    def _table(self, name: str) -> Features:
        standardised, leaves = self.expansion.standardised, self.expansion.leaves
        makers: dict[str, Callable[[], Features]] = {
            TAUGHT: self.taught,
            "features": lambda: _unit_rows(self.features),
            "feature leaves": lambda: leaves(name, np.asarray(self.features)),
            "feature pairs": lambda: _pairs(np.asarray(self.features)),
            "structure": lambda: standardised(name, structure_of(self.graph)),
            "degrees": lambda: standardised(
                name, np.hstack([self._degrees, np.expm1(self._degrees)])
            ),
            "degree leaves": lambda: leaves(name, self._degrees),
            "structure leaves": lambda: leaves(name, structure_of(self.graph)),
            "edges": lambda: standardised(name, self._edges),
            "edge leaves": lambda: leaves(name, self._edges),
        }
        return makers[name]()

    @property
    def _degrees(self) -> np.ndarray:
        return structure_of(self.graph)[:, :DEGREES]

    @cached_property
    def _edges(self) -> np.ndarray:
        return self.edges()


def pointers_to(taught: np.ndarray, digests: np.ndarray, notes: list[str]) -> sparse.csr_array:
    """(nodes, taught), with a 1 where a node has one of the sorted digests of training."""
    places = taught.searchsorted(digests)
    nodes = np.flatnonzero(taught.take(places, mode="clip") == digests)
    if len(nodes) < len(taught):
        notes.append(
            f"{len(taught) - len(nodes):,} of the {len(taught):,} nodes that trained are not here "
            "with the same id and features, so their labels do not inform their neighbours."
        )
    entries = np.ones(len(nodes), np.float32), (nodes, places[nodes])
    return sparse.csr_array(entries, (len(digests), len(taught)))


def _pairs(features: np.ndarray) -> np.ndarray:
    """The product of every two columns, with outliers held in."""
    first, second = np.triu_indices(features.shape[1])
    bounded = np.tanh(features / 2)
    return bounded[:, first] * bounded[:, second]


def _unit_rows(features: Features) -> Features:
    """Counts are compared by their angle, so that long documents do not dominate."""
    if isinstance(features, np.ndarray):
        return features
    lengths = np.sqrt(features.power(2).sum(axis=1))
    return scaled(features, 1 / or_one(lengths), np.ones(features.shape[1], np.float32))


def step_of(graph: Graph, way: str) -> Factor:
    """One step "out" along the edges or "in" against them; or "near": either way, or staying."""

    def build() -> sparse.csr_array:
        links, ones = without_loops(graph.adjacency), np.ones(graph.n_nodes)
        if way == "near":
            links = links.maximum(links.T)
            links = links + sparse.diags_array(ones * (links.data.mean() if links.nnz else 1))
            return scaled(links, *[links.sum(axis=1) ** -0.5] * 2).astype(np.float32)
        links = {"out": links, "in": sparse.csr_array(links.T)}[way]
        # Between a sum and a mean: more neighbours are more evidence, but hubs stay in bounds.
        lengths = np.sqrt(links.power(2).sum(axis=1))
        return scaled(links, 1 / or_one(lengths), ones).astype(np.float32)

    return graph.derived(("step", way), lambda: Factor(build()))
