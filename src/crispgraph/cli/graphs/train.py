"""`crispgraph graph train`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from crispgraph.cli.graphs.evaluate import errors_of
from crispgraph.cli.graphs.reading import read_data
from crispgraph.cli.output import note, progress_bar, show, stop_unless_leader
from crispgraph.cli.paths import check_outputs
from crispgraph.core.errors import InputError
from crispgraph.core.file_kinds import CHECKPOINT, MODEL
from crispgraph.formats.graphs.data import NodeData
from crispgraph.graph_learning.graph_classifier import GraphClassifier
from crispgraph.graph_learning.graph_regressor import GraphRegressor
from crispgraph.graph_learning.node_classifier import NodeClassifier
from crispgraph.graph_learning.node_regressor import NodeRegressor
from crispgraph.training.labels import look_measured

TEST_SCORES = ("tested", "accuracy", "r2", "rmse", "mae")


def run(
    path: Path,
    features: Path | None,
    labels: Path | None,
    directed: bool,
    regress: bool,
    output: Path,
    checkpoint: Path,
    settings: dict[str, Any],
    as_json: bool,
) -> None:
    check_outputs((output, MODEL), (checkpoint, CHECKPOINT))
    data = read_data(path, features, labels, directed, regress)
    if data.labels is None or all(label is None for label in data.labels):
        remedy = (
            "Add NAME_graph_labels.txt" if data.labels is None else "Give a table with --labels"
        )
        raise InputError(f"{labels or path} has no labels to learn from. {remedy}.")
    if not regress and look_measured(data.labels):
        regress = True
        note("The labels look like measurements. If each is a class, put a word before it.")
    try:
        with progress_bar("Training") as progress:
            options: dict[str, Any] = {"progress": progress, "checkpoint": checkpoint}
            if isinstance(data, NodeData):
                model = (NodeRegressor if regress else NodeClassifier)(**settings)
                result = _train_on_nodes(model, data, options)
                # Also if these edges happen to go both ways.
                model.reading_["directed"] |= directed
            else:
                model = (GraphRegressor if regress else GraphClassifier)(**settings)
                model.fit(data.graphs, data.features, data.labels, baselines=True, **options)
                result = {"taught": len(data.graphs)}
    except InputError as error:
        raise InputError(f"Cannot train on {path}: {error}") from error
    stop_unless_leader()
    model.save(output)

    result |= {
        "model": str(output),
        "kind": model.KIND,
        "architecture": model.architecture_,
        **({} if regress else {"classes": model.classes_.tolist()}),
        "weights": model.n_weights_,
        "validation_r2" if regress else "validation_accuracy": model.validation_score_,
        "baselines": model.baselines_,
    }
    things = "nodes" if isinstance(data, NodeData) else "graphs"
    show(result, _lines(result, model.validation_score_, things, output), as_json)


def _train_on_nodes(model: Any, data: NodeData, options: dict[str, Any]) -> dict[str, Any]:
    validation, known = data.labelled("validation"), data.labels_of("train", "validation")
    held_out = validation if len(validation) else None
    model.fit(data.graph, data.features, known, held_out, baselines=True, **options)
    result: dict[str, Any] = {"taught": len(data.labelled("train"))}
    if len(data.labelled("test")):
        scores = model.evaluate(data.graph, data.features, data.labels_of("test"))
        result |= {key: scores[key] for key in TEST_SCORES if key in scores}
    return result


def _lines(result: dict[str, Any], score: float | None, things: str, output: Path) -> Iterator[str]:
    classes = result.get("classes")
    form = "{:.1%}" if classes else "R² {:z.3f}"
    if score is None:
        yield f"No estimate: too few different labelled {things} to hold any out."
    else:
        yield (
            f"Validation: {form.format(score)}{' right' if classes else ''}. These {things} chose "
            "the model, so expect a little less."
        )
        plain = {"constant": "commonest class" if classes else "mean"}
        scores = (
            f"{plain.get(name, name + ' alone')} {form.format(value)}"
            for name, value in result["baselines"].items()
        )
        yield f"Baselines on the same {things}: {', '.join(scores)}."
    if "accuracy" in result:
        yield f"Test: {result['accuracy']:.1%} of {result['tested']:,} {things} right."
    if "r2" in result:
        yield f"Test, on {result['tested']:,} {things}: {errors_of(result)}."
    yield (
        f"Saved {output}: {result['architecture']}, "
        f"{f'{len(classes)} classes' if classes else 'a measurement'} from "
        f"{result['taught']:,} labelled {things}, {result['weights']:,} weights, "
        f"{output.stat().st_size / 1000:,.0f} kB."
    )
