"""Graphs over the rows or the columns, as given or built from features, and joined by id."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from crispgraph.completion.data.ids import Ids, as_ids
from crispgraph.core.errors import InputError, blaming
from crispgraph.core.memory import check_memory
from crispgraph.graph.adjacency import as_numpy
from crispgraph.graph.features import NamedFeatures
from crispgraph.graph.graph import Graph
from crispgraph.graph.laplacians import or_one, scaled, without_loops

NEIGHBOURS = 10
LEAST_WEIGHT = 0.05
MOST_DIMENSIONS = 24


@dataclass(frozen=True)
class NamedGraph:
    """Without `ids`, node i is row or column i."""

    name: str
    graph: Graph
    ids: np.ndarray | None

    def node_ids(self) -> np.ndarray:
        return np.arange(self.graph.n_nodes) if self.ids is None else self.ids

    def check_fits(self, rated: np.ndarray, size: int | None) -> None:
        """Raise unless it describes the `rated` ids, or a matrix's side of this `size`."""
        nodes, side = self.graph.n_nodes, self.name.partition("_")[0]
        if self.ids is not None:
            own = Ids.union([self.ids])
            if len(own) < nodes:
                repeated = own.names.item(np.bincount(own.find(self.ids)).argmax())
                raise InputError(f"{self.name} has the id {repeated!r} twice. Keep one.")
            if (own.find(rated) < 0).all():
                raise InputError(
                    f"{self.name} has ids such as {self.ids.item(0)!r}, and none is among the "
                    f"ratings' {side}s, such as {rated.item(0)!r}. Use the same ids in both."
                )
        elif rated.dtype == object:
            raise InputError(
                f"The ratings' {side}s are named by text, and {self.name} has no names. "
                f"Give it as a pair (ids, {self.name.partition('_')[2]})."
            )
        elif rated.min() < 0 or rated.max() >= nodes or size not in (None, nodes):
            low, high = (0, size - 1) if size else (rated.min(), rated.max())
            raise InputError(
                f"{self.name} describes {side}s 0 to {nodes - 1}, and the ratings have {side}s "
                f"{low} to {high}. Number both alike, or give it as a pair with its ids first."
            )

    def over(self, ids: Ids, size: int) -> Graph:
        """In the order of `ids`, with weights wᵢⱼ / √(dᵢ dⱼ), so that no hub or unit dominates."""
        links = without_loops(self.graph.adjacency)
        links = scaled(links, *[or_one(links.sum(axis=1)) ** -0.5] * 2).tocoo()
        place = ids.find(self.node_ids()).astype(np.int32)
        ends = place[links.row], place[links.col]
        return Graph(sparse.coo_array((links.data, ends), (size, size)))


def named_graph(name: str, given: Any, rated: np.ndarray) -> NamedGraph:
    """From an argument of `fit`: a graph or features, with or without ids."""
    holds_features, ids = name.endswith("features"), None
    if isinstance(given, tuple) and len(given) == 2:
        ids, given = given
    elif isinstance(given, Graph | NamedFeatures):
        ids = carried_ids(name, given.ids, rated)
    elif hasattr(given, "ids"):  # from read_graph
        ids, given = given.ids, given.features if holds_features else given.graph
    elif hasattr(given, "iloc"):  # a data frame
        ids = given.index
    elif hasattr(given, "is_multigraph"):
        ids, given = list(given), Graph.from_networkx(given)
    with blaming(name):
        graph = graph_of_features(given) if holds_features else as_undirected(given)
        ids = None if ids is None else as_ids(ids)
    if ids is not None and ids.shape != (graph.n_nodes,):
        raise InputError(f"{name} has {graph.n_nodes} nodes and {ids.size} ids. Give one id each.")
    return NamedGraph(name, graph, ids)


def carried_ids(name: str, carried: Sequence[str] | None, rated: np.ndarray) -> np.ndarray | None:
    """The ids that a graph or features carry; None if the ratings can only mean positions."""
    if carried is None:
        return None
    ids = as_ids(carried)
    if rated.dtype == object:
        return ids
    if all(re.fullmatch(r"0|-?[1-9]\d{0,17}", id) for id in carried):
        ids = ids.astype(np.int64)
    found = Ids.union([ids]).find(used := np.unique(rated)) >= 0
    if found.all() or used[0] < 0 or used[-1] >= len(ids):
        return ids
    if found.any():
        raise InputError(
            f"{name} has no id {used[found.argmin()]}, so the ratings could name its nodes by id "
            "or by position. Give it as a pair: (its ids, it) or (range(its length), it)."
        )
    return None


def in_positions(graph: Graph) -> Graph:
    """The graph with its nodes in the order of their ids, if those count from 0."""
    if graph.ids is None or set(graph.ids) != set(map(str, range(graph.n_nodes))):
        return graph
    order = np.argsort(list(map(int, graph.ids)))
    return Graph(graph.adjacency[order][:, order])


def as_undirected(given: Any) -> Graph:
    graph = given if isinstance(given, Graph) else Graph(given)
    graph.require("Completion", undirected=False)
    return graph.undirected() if graph.is_directed else graph


def graph_of_features(features: Any) -> Graph:
    """Join each node to its nearest. Units do not matter, and NaN stands for a column's mean."""
    if sparse.issparse(features):
        check_memory(40.0 * math.prod(features.shape), "The features", "Keep fewer columns.")
    try:
        table = as_numpy(features.toarray() if sparse.issparse(features) else features)
        table = table.astype(float)
    except (TypeError, ValueError) as error:
        raise InputError(f"features are numbers ({error}). Code categories as 0 and 1.") from error
    table = table[:, None] if table.ndim == 1 else table
    if table.ndim != 2 or not table.size or np.isinf(table).any():
        raise InputError("features are finite, with a row for each node. Check their shape.")
    known = ~np.isnan(table)
    counts = known.sum(axis=0).clip(1)
    points = np.where(known, table - np.nansum(table, axis=0) / counts, 0)
    # Standardising a rare category would let it outweigh all the others.
    is_flag = ((table == 0) | (table == 1) | ~known).all(axis=0)
    points /= np.where(is_flag, 1, or_one(2 * np.sqrt((points**2).sum(axis=0) / counts)))
    if points.shape[1] > MOST_DIMENSIONS:
        points = points @ np.linalg.svd(points, full_matrices=False)[2][:MOST_DIMENSIONS].T
    # Among equal points, the search would make hubs of the first few, and take quadratic time.
    jitter = np.random.default_rng(0).normal(0, 1e-6, points.shape)
    links = Graph.from_points(points + jitter, NEIGHBOURS).adjacency
    # Where most points coincide, the others would otherwise be all but cut off.
    links.data += LEAST_WEIGHT
    return Graph(links)


def spread_to_unrated(
    table: np.ndarray, others: np.ndarray, graph: Graph, is_rated: np.ndarray
) -> None:
    """Move the nodes without ratings toward their neighbours' mean, in place.

    They move as far as that mean predicts the rated nodes, which were fitted without the graph.
    """
    links = graph.adjacency
    unrated = np.flatnonzero(~is_rated & (graph.degrees > 0))
    reach = links @ is_rated
    if not len(unrated) or not (tested := is_rated & (reach > 0)).any():
        return
    own = table - table[is_rated].mean(axis=0)
    near = (links[tested] @ (own * is_rated[:, None])) / reach[tested, None]
    importance = np.append(1, np.square(others[:, 1:]).mean(axis=0))
    agreement, size = (near * own[tested]).sum(axis=0), np.square(near).sum(axis=0)
    share = np.clip(agreement @ importance / max(size @ importance, 1e-30), 0, 1)
    averaging = sparse.diags_array(1 / graph.degrees[unrated]) @ links[unrated]
    alone = table[unrated]
    for _ in range(20):
        table[unrated] = (1 - share) * alone + share * (averaging @ table)
