"""From a caller's nodes and columns to a model's: nodes by id, and columns by name.

A model's `reading` has the `feature_names` it was trained on or, without features, the `ids`;
the positions of the file's columns that were `left_out`; whether the graph was `directed`; and any
number of `edge_features`, with their `edge_names`.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import sparse

from crispgraph.core.errors import InputError
from crispgraph.graph.features import NamedFeatures, category_of, names_of
from crispgraph.graph.graph import Graph, check_graph
from crispgraph.graph_learning.data.features import Features, as_features

Reading = dict[str, Any]


def has_categories(features: Any) -> bool:
    return any(map(category_of, names_of(features) or ()))


def checked_reading(reading: Any) -> Reading:
    """A reading from a model file. Raises what `load` takes for damage."""
    if not isinstance(reading, dict):
        raise ValueError("its reading options are not a table")
    kinds = {"feature_names": str, "ids": str, "edge_names": str, "left_out": int}
    for name, kind in kinds.items():
        values = reading.get(name)
        if values is None and (name != "left_out" or name not in reading):
            continue
        if not (isinstance(values, list) and all(type(value) is kind for value in values)):
            raise ValueError(f"its {name!r} is not a list of {kind.__name__}")
    if type(reading.get("edge_features", 0)) is not int:
        raise ValueError("its number of edge features is no number")
    return reading


def node_reading(graph: Graph, features: Any) -> Reading:
    """What a model that trains on these must remember of them."""
    check_graph(graph)
    reading: Reading = {"feature_names": names_of(features), "directed": graph.is_directed}
    if features is None:
        reading["ids"] = graph.ids and list(graph.ids)
    elif isinstance(features, NamedFeatures):
        if _in_another_order(features, graph):
            raise InputError(
                "The features' nodes are not the graph's, in its order. Read the edges, the "
                "features and the labels in one call of read_graph."
            )
        reading["left_out"] = list(features.left_out)
    return reading


def node_features(
    reading: Reading,
    width: int | None,
    graph: Graph,
    features: Any,
    notes: list[str],
    knows_nodes: bool = True,
) -> Features:
    """A row for each node, with the `width` columns of training, which is None during it.

    A model without features takes any graph, unless it `knows_nodes` one by one.
    """
    check_graph(graph)
    if reading.get("directed") and graph.mirrored:
        raise InputError(
            "The model was trained on a directed graph, and this one was read as undirected. "
            "Read it with directed=True."
        )
    if reading.get("ids") and graph.ids:
        if features is not None:
            notes.append("The model was trained without features, and does not use these.")
        found = _by_id(reading["ids"], graph.ids)
        if knows_nodes:
            _check_known(reading["ids"], graph.ids, found.nnz, notes)
        return found
    if features is None:
        # Early files of models trained in Python have no reading, and may know nodes by position.
        if reading and "ids" not in reading:
            raise InputError(
                "The model was trained with features. Give them too: to a command, with --features."
            )
        columns = graph.n_nodes if knows_nodes else width
        return as_features(sparse.eye_array(graph.n_nodes, columns), graph.n_nodes)
    values = features if width is None else columns_of(reading, width, features, notes)
    if isinstance(features, NamedFeatures) and _in_another_order(features, graph):
        row = {id: position for position, id in enumerate(features.ids or ())}
        if absent := [id for id in graph.ids or () if id not in row]:
            raise InputError(f"Node {absent[0]!r} has no features. Add its row.")
        values = values[[row[id] for id in graph.ids or ()]]
    return as_features(values, graph.n_nodes)


def columns_of(reading: Reading, width: int, features: Any, notes: list[str]) -> Any:
    """The columns of training: by name if both have names, and otherwise in their order."""
    whole = features
    if isinstance(features, NamedFeatures) and features.whole is not None:
        whole = features.whole
    wanted, given = reading.get("feature_names"), names_of(whole)
    if wanted is not None and given is not None:
        if wanted == names_of(features):
            return features
        for name in set(wanted) & set(given) - set(names_of(features) or ()):
            notes.append(
                f"This model did learn from {name!r}, so its score is too good. Retrain it."
            )
        return whole if wanted == given else _by_name(wanted, given, np.asarray(whole), notes)
    if isinstance(whole, np.ndarray) and whole.ndim == 2:
        left_out = reading.get("left_out", [])
        if whole.shape[1] == width + len(left_out):
            return np.delete(whole, left_out, axis=1) if left_out else whole
    return features


def _in_another_order(features: NamedFeatures, graph: Graph) -> bool:
    return bool(features.ids and graph.ids) and tuple(features.ids or ()) != graph.ids


def _by_id(known: Sequence[str], ids: Sequence[str]) -> sparse.csr_array:
    column = {id: position for position, id in enumerate(known)}
    found = np.array([(row, column[id]) for row, id in enumerate(ids) if id in column], int)
    return sparse.csr_array((np.ones(len(found)), found.reshape(-1, 2).T), (len(ids), len(known)))


def _check_known(known: Sequence[str], ids: Sequence[str], found: int, notes: list[str]) -> None:
    if not found:
        raise InputError(
            f"The model knows nodes by id, such as {known[0]!r}, and none of these, such as "
            f"{ids[0]!r}. Train on this graph. If its nodes are the same, in the same order, "
            "give Graph(graph.adjacency), which has no ids."
        )
    if new := len(ids) - found:
        notes.append(
            f"{new:,} nodes are new to the model, and are judged by their neighbours alone."
        )


def _by_name(
    wanted: list[str], given: list[str], values: np.ndarray, notes: list[str]
) -> np.ndarray:
    """A category that these nodes happen to lack is a column of zeros."""
    position = {name: index for index, name in enumerate(given)}
    if len(set(wanted)) < len(wanted) or any(
        given[index] in wanted for index in set(range(len(given))) - set(position.values())
    ):
        raise InputError("The features have repeated names. Give the same columns, in order.")
    columns = set(filter(None, map(category_of, given)))
    for name in wanted:
        if name not in position and category_of(name) not in columns:
            raise InputError(f"The feature {category_of(name) or name!r} is missing. Add it.")
    if unused := sorted(set(given) - set(wanted)):
        notes.append(
            f"Not using {len(unused):,} features that the model was not trained on, "
            f"such as {unused[0]!r}."
        )
    padded = np.column_stack([values, np.zeros(len(values))])
    return padded[:, [position.get(name, -1) for name in wanted]]
