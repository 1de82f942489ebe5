"""`crispgraph graph predict`."""

import csv
import io
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from crispgraph.cli.arguments import check_outputs, open_model
from crispgraph.cli.graph_reading import inputs_of, read_data
from crispgraph.cli.output import note, show
from crispgraph.core.errors import InputError
from crispgraph.core.writing import write_atomically
from crispgraph.formats.graphs.data import GraphsData, NodeData
from crispgraph.formats.graphs.tu import NODE_LABEL
from crispgraph.graph_learning.graph_classifier import GraphClassifier
from crispgraph.graph_learning.node_classifier import NodeClassifier
from crispgraph.report.predictions import as_text


def run(
    model_path: Path, path: Path, features: Path | None, output: Path | None, as_json: bool
) -> None:
    check_outputs([output], inputs_of(path, model_path, features))
    model = open_model(model_path, NodeClassifier.KIND, GraphClassifier.KIND)
    data = read_data(path, features, directed=model.reading_.get("directed", False))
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
        raise InputError(f"{model_path} does not fit {features or path}: {error}") from error

    classes = model.classes_.tolist()
    result = [
        {
            "id": id,
            "label": classes[row.argmax()],
            "confidence": float(row.max()),
            "probabilities": dict(zip(classes, row.tolist(), strict=True)),
        }
        for id, row in zip(ids, probabilities, strict=True)
    ]
    lines = ("{id}\t{label}\t{confidence:.3f}".format(**row) for row in result)
    if output:
        write_atomically(output, _as_csv(result, classes))
        note(f"Wrote {len(result):,} rows to {output}.")
    if as_json or not output:
        show(result, lines, as_json)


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


def _as_csv(result: list[dict[str, Any]], classes: list[Any]) -> bytes:
    table = io.StringIO()
    writer = csv.writer(table)
    writer.writerow(["id", "label", "confidence", *(f"p({label})" for label in classes)])
    for row in result:
        numbers = (f"{n:.6f}" for n in (row["confidence"], *row["probabilities"].values()))
        writer.writerow([as_text(row["id"]), as_text(str(row["label"])), *numbers])
    return table.getvalue().encode(errors="replace")
