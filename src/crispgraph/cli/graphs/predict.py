"""`crispgraph graph predict`."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from crispgraph.cli.graphs.reading import inputs_of, read_data
from crispgraph.cli.output import note
from crispgraph.cli.paths import check_outputs, open_model
from crispgraph.cli.rows import show_classes
from crispgraph.core.errors import InputError
from crispgraph.core.file_kinds import CLASSES
from crispgraph.formats.graphs.data import GraphsData, NodeData
from crispgraph.graph_learning.graph_classifier import GraphClassifier
from crispgraph.graph_learning.node_classifier import NodeClassifier


def run(
    model_path: Path, path: Path, features: Path | None, output: Path | None, as_json: bool
) -> None:
    check_outputs((output, CLASSES), inputs=inputs_of(path, features))
    model = open_model(model_path, NodeClassifier.KIND, GraphClassifier.KIND)
    data = read_data(path, features, directed=model.reading_.get("directed", False))
    with matching(model, data, f"{model_path} does not fit {features or path}") as (graphs, notes):
        probabilities = model.predict_proba(graphs, data.features, notes=notes)
    ids = data.ids if isinstance(data, NodeData) else [str(n + 1) for n in range(len(graphs))]
    show_classes("id", ids, model.classes_.tolist(), probabilities, output, as_json)


@contextmanager
def matching(
    model: NodeClassifier | GraphClassifier, data: NodeData | GraphsData, misfit: str
) -> Iterator[tuple[Any, list[str]]]:
    """The graph or graphs, and notes to print. `misfit` starts the message if they do not fit."""
    notes: list[str] = []
    try:
        if isinstance(model, NodeClassifier) != isinstance(data, NodeData):
            wanted = "one graph" if isinstance(model, NodeClassifier) else "a TU folder"
            raise InputError(f"It is a {model.KIND}. Give it {wanted}.")
        yield data.graph if isinstance(data, NodeData) else data.graphs, notes
    except InputError as error:
        raise InputError(f"{misfit}: {error}") from error
    note(*notes)
