"""`crispgraph graph evaluate`."""

from collections.abc import Iterator
from typing import Any

from crispgraph.cli.arguments import AsJson, Model, Split
from crispgraph.cli.graphs.arguments import KINDS, Data, Features, Labels
from crispgraph.cli.output import note, show
from crispgraph.cli.paths import open_model
from crispgraph.core.errors import blaming


def evaluate(
    model_path: Model,
    data: Data,
    features: Features = None,
    labels: Labels = None,
    split: Split = None,
    as_json: AsJson = False,
) -> None:
    """Score a model on labelled nodes or graphs."""
    from crispgraph.workflows.graph_data import read_graph_data
    from crispgraph.workflows.graph_models import is_regressor, labels_to_score, score, things_in

    model = open_model(model_path, *KINDS)
    directed, with_copies = model.reading_.get("directed", False), split == "train"
    found = read_graph_data(data, features, labels, directed, is_regressor(model), note)
    things, truth = things_in(found), labels_to_score(found, split, labels or data, note)
    with blaming(f"{model_path} does not fit {features or data}"):
        result = score(model, found, truth, with_copies, note)
    if model.taught_ is None:
        note(f"{model_path} does not record the {things} it was trained on: any flatter the score.")
    show(result, _lines(result, things, with_copies), as_json)


def _lines(result: dict[str, Any], things: str, with_copies: bool) -> Iterator[str]:
    if not result["tested"]:
        yield (
            f"No score: all {result['copies']:,} {things} were trained on. Give others, or add "
            "--split train for the score on these."
        )
        return
    if "r2" in result:
        yield f"On {result['tested']:,} {things}: {errors_of(result)}."
    else:
        yield (
            f"Accuracy: {result['accuracy']:.1%} of {result['tested']:,} {things} right; "
            f"{result['balanced_accuracy']:.1%} per class."
        )
    if result["copies"]:
        verb = "Included" if with_copies else "Left out"
        yield f"{verb}: {result['copies']:,} {things} that were trained on, or copies of them."


def errors_of(result: dict[str, Any]) -> str:
    return f"R² {result['r2']:.3f}, RMSE {result['rmse']:.4g}, mean error {result['mae']:.4g}"
