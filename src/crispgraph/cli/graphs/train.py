"""`crispgraph graph train`."""

from pathlib import Path
from typing import Any

from crispgraph.cli.graphs.reading import read_data
from crispgraph.cli.output import progress_bar, show, stop_unless_leader
from crispgraph.cli.paths import check_outputs
from crispgraph.core.errors import InputError
from crispgraph.core.file_kinds import CHECKPOINT, MODEL
from crispgraph.formats.graphs.data import GraphsData, NodeData


def run(
    path: Path,
    features: Path | None,
    labels: Path | None,
    directed: bool,
    output: Path,
    checkpoint: Path,
    settings: dict[str, Any],
    as_json: bool,
) -> None:
    check_outputs((output, MODEL), (checkpoint, CHECKPOINT))
    data = read_data(path, features, labels, directed)
    if data.labels is None or all(label is None for label in data.labels):
        remedy = (
            "Add NAME_graph_labels.txt" if data.labels is None else "Give a table with --labels"
        )
        raise InputError(f"{labels or path} has no labels to learn from. {remedy}.")
    try:
        with progress_bar("Training") as progress:
            watching = {"progress": progress, "checkpoint": checkpoint}
            if isinstance(data, NodeData):
                model, result = _train_on_nodes(data, settings, watching)
            else:
                model, result = _train_on_graphs(data, settings, watching)
    except InputError as error:
        raise InputError(f"Cannot train on {path}: {error}") from error
    stop_unless_leader()
    model.reading_["directed"] = directed  # also if these edges happen to go both ways
    model.save(output)

    things = "nodes" if isinstance(data, NodeData) else "graphs"
    result |= {
        "model": str(output),
        "kind": model.KIND,
        "architecture": model.architecture_,
        "classes": model.classes_.tolist(),
        "weights": model.n_weights_,
        "validation_accuracy": model.validation_score_,
    }
    lines = [f"No estimate: too few different labelled {things} to hold any out."]
    if model.validation_score_ is not None:
        lines = [
            f"Validation: {model.validation_score_:.1%} right. These {things} chose when to stop, "
            "so expect a little less."
        ]
    if "accuracy" in result:
        lines.append(f"Test: {result['accuracy']:.1%} of {result['tested']:,} {things} right.")
    lines.append(
        f"Saved {output}: {model.architecture_}, {len(model.classes_)} classes from "
        f"{result['taught']:,} labelled {things}, {model.n_weights_:,} weights, "
        f"{output.stat().st_size / 1000:,.0f} kB."
    )
    show(result, lines, as_json)


def _train_on_nodes(data: NodeData, settings: dict[str, Any], watching: dict) -> tuple[Any, dict]:
    from crispgraph.graph_learning.node_classifier import NodeClassifier

    validation, tested = data.labelled("validation"), data.labelled("test")
    model = NodeClassifier(**settings).fit(
        data.graph,
        data.features,
        data.labels_of("train", "validation"),
        validation if len(validation) else None,
        **watching,
    )
    result: dict[str, Any] = {"taught": len(data.labelled("train"))}
    if len(tested):
        accuracy = model.score(data.graph, data.features, data.labels_of("test"))
        result |= {"tested": len(tested), "accuracy": accuracy}
    return model, result


def _train_on_graphs(
    data: GraphsData, settings: dict[str, Any], watching: dict
) -> tuple[Any, dict]:
    from crispgraph.graph_learning.graph_classifier import GraphClassifier

    model = GraphClassifier(**settings)
    model.fit(data.graphs, data.features, data.labels, **watching)
    return model, {"taught": len(data.graphs)}
