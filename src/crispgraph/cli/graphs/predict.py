"""`crispgraph graph predict`."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from crispgraph.cli.graphs.reading import inputs_of, read_data
from crispgraph.cli.output import note, show
from crispgraph.cli.paths import check_outputs, open_model
from crispgraph.cli.rows import show_classes, write_table
from crispgraph.core.errors import InputError
from crispgraph.core.file_kinds import CLASSES, VALUES
from crispgraph.formats.graphs.data import GraphsData, NodeData
from crispgraph.graph_learning.answers import Regressor
from crispgraph.graph_learning.estimator import Estimator
from crispgraph.graph_learning.node_estimator import NodeEstimator

KINDS = ("node classifier", "graph classifier", "node regressor", "graph regressor")


def run(
    model_path: Path, path: Path, features: Path | None, output: Path | None, as_json: bool
) -> None:
    # The model tells which of the two it is, so that is checked once it is open.
    check_outputs((output, CLASSES | VALUES), inputs=inputs_of(path, features))
    model = open_model(model_path, *KINDS)
    is_measured = isinstance(model, Regressor)
    check_outputs((output, VALUES if is_measured else CLASSES))
    data = read_data(path, features, directed=model.reading_.get("directed", False))
    predict = model.predict if is_measured else model.predict_proba
    with matching(model, data, f"{model_path} does not fit {features or path}") as (graphs, notes):
        found = predict(graphs, data.features, notes=notes)
    ids = data.ids if isinstance(data, NodeData) else [str(n + 1) for n in range(len(graphs))]
    if is_measured:
        _show_values(list(zip(ids, found.tolist(), strict=True)), output, as_json)
    else:
        show_classes("id", ids, model.classes_.tolist(), found, output, as_json)


def _show_values(rows: list[tuple[str, float]], output: Path | None, as_json: bool) -> None:
    if output:
        write_table(output, VALUES, ["id", "predicted value"], rows)
    if as_json or not output:
        lines = (f"{id}\t{value:.7g}" for id, value in rows)
        show([{"id": id, "value": value} for id, value in rows], lines, as_json)


@contextmanager
def matching(
    model: Estimator, data: NodeData | GraphsData, misfit: str
) -> Iterator[tuple[Any, list[str]]]:
    """The graph or graphs, and notes to print. `misfit` starts the message if they do not fit."""
    notes: list[str] = []
    try:
        if isinstance(model, NodeEstimator) != isinstance(data, NodeData):
            wanted = "one graph" if isinstance(model, NodeEstimator) else "a TU folder"
            raise InputError(f"It is a {model.KIND}. Give it {wanted}.")
        yield data.graph if isinstance(data, NodeData) else data.graphs, notes
    except InputError as error:
        raise InputError(f"{misfit}: {error}") from error
    note(*notes)
