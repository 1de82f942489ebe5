"""`crispgraph graph predict`."""

from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from crispgraph.cli.graphs.reading import inputs_of, read_data
from crispgraph.cli.output import note
from crispgraph.cli.paths import check_outputs, open_model
from crispgraph.cli.rows import show_classes
from crispgraph.core.errors import InputError
from crispgraph.core.file_kinds import CLASSES
from crispgraph.formats.graphs.data import GraphsData, NodeData
from crispgraph.formats.graphs.tu import NODE_LABEL
from crispgraph.graph_learning.graph_classifier import GraphClassifier
from crispgraph.graph_learning.node_classifier import NodeClassifier


def run(
    model_path: Path, path: Path, features: Path | None, output: Path | None, as_json: bool
) -> None:
    check_outputs((output, CLASSES), inputs=inputs_of(path, features))
    model = open_model(model_path, NodeClassifier.KIND, GraphClassifier.KIND)
    data = read_data(path, features, directed=model.reading_.get("directed", False))
    ids, probabilities = probabilities_of(
        model, data, f"{model_path} does not fit {features or path}"
    )
    show_classes("id", ids, model.classes_.tolist(), probabilities, output, as_json)


def probabilities_of(
    model: NodeClassifier | GraphClassifier, data: NodeData | GraphsData, misfit: str
) -> tuple[list[str], np.ndarray]:
    """The ids, and a row for each. `misfit` starts the message if the model cannot take them."""
    try:
        if isinstance(model, NodeClassifier) and isinstance(data, NodeData):
            ids, probabilities = data.ids, model.predict_proba(data.graph, _of_nodes(model, data))
        elif isinstance(model, GraphClassifier) and isinstance(data, GraphsData):
            ids = [str(number + 1) for number in range(len(data.graphs))]
            probabilities = model.predict_proba(data.graphs, _of_graphs(model, data))
        else:
            wanted = "one graph" if isinstance(model, NodeClassifier) else "a TU folder"
            raise InputError(f"It is a {model.KIND}. Give it {wanted}.")
    except InputError as error:
        raise InputError(f"{misfit}: {error}") from error
    return ids, probabilities


def _of_nodes(model: NodeClassifier, data: NodeData) -> Any:
    """The features as the model saw them: columns by name, or else nodes by id."""
    if known := model.reading_.get("ids"):
        column = {id: position for position, id in enumerate(known)}
        found = np.array([(row, column[id]) for row, id in enumerate(data.ids) if id in column])
        if not len(found):
            raise InputError("It knows nodes by id, and none of these. Train on this graph.")
        if new := len(data.ids) - len(found):
            note(f"{new:,} nodes are new to the model, and are judged by their neighbours alone.")
        if data.features is not None:
            note("The model was trained without features, and does not use these.")
        return sparse.csr_array((np.ones(len(found)), found.T), (len(data.ids), len(known)))
    names = model.reading_.get("feature_names")
    if data.features is None:
        if model.reading_:
            raise InputError("It was trained with features. Give their table with --features.")
        return None
    if not names or not data.feature_names or names == data.feature_names:
        return data.features
    if len(set(names)) < len(names):
        raise InputError("Its features have repeated names. Give the same columns, in order.")
    return data.features[:, _positions(names, data.feature_names, optional=())]


def _of_graphs(model: GraphClassifier, data: GraphsData) -> list[np.ndarray]:
    """A node label that this folder happens to lack is a column of zeros."""
    names = model.reading_.get("feature_names", data.feature_names)
    has_labels = any(name.startswith(NODE_LABEL) for name in data.feature_names)
    columns = _positions(names, data.feature_names, (NODE_LABEL,) if has_labels else ())
    return [np.pad(values, ((0, 0), (0, 1)))[:, columns] for values in data.features]


def _positions(wanted: list[str], given: list[str], optional: tuple[str, ...]) -> list[int]:
    """Where each wanted name is; −1 for an absent one that starts in an optional way."""
    position = {name: index for index, name in enumerate(given)}
    for name in wanted:
        if name not in position and not name.startswith(optional):
            raise InputError(f"The feature {name!r} is missing. Add it.")
    if unused := sorted(set(given) - set(wanted)):
        note(
            f"Not using {len(unused):,} features that are new to the model, such as {unused[0]!r}."
        )
    return [position.get(name, -1) for name in wanted]
