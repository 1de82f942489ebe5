"""`crispgraph graph evaluate`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from crispgraph.cli.graphs.predict import KINDS, matching
from crispgraph.cli.graphs.reading import read_data
from crispgraph.cli.output import note, show
from crispgraph.cli.paths import open_model
from crispgraph.core.errors import InputError
from crispgraph.formats.graphs.data import GraphsData, NodeData
from crispgraph.graph_learning.answers import Regressor, as_text
from crispgraph.skeleton.body.layout import listed


def run(
    model_path: Path,
    path: Path,
    features: Path | None,
    labels: Path | None,
    split: str | None,
    as_json: bool,
) -> None:
    model = open_model(model_path, *KINDS)
    is_measured = isinstance(model, Regressor)
    data = read_data(path, features, labels, model.reading_.get("directed", False), is_measured)
    things = "nodes" if isinstance(data, NodeData) else "graphs"
    labelled = _labelled(data, split, labels or path)
    with matching(model, data, f"{model_path} does not fit {features or path}") as (graphs, notes):
        result = model.evaluate(
            graphs, data.features, labelled, with_copies=split == "train", notes=notes
        )
    if model.taught_ is None:
        note(f"{model_path} does not record the {things} it was trained on: any flatter the score.")
    if not is_measured and (
        unknown := sorted(result["classes"].keys() - set(map(as_text, model.classes_.tolist())))
    ):
        note(f"The model was not taught {listed(unknown)}: those {things} count as mistakes.")
    show(result, _lines(result, things, split == "train"), as_json)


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


def _labelled(data: NodeData | GraphsData, split: str | None, source: Path) -> np.ndarray:
    """The labels, with None outside the split to score."""
    if data.labels is None or all(label is None for label in data.labels):
        remedy = "Add NAME_graph_labels.txt" if data.labels is None else "Give them with --labels"
        raise InputError(f"{source} has no labels to score. {remedy}.")
    splits = data.splits if isinstance(data, NodeData) else np.full(len(data.labels), "train")
    chosen = np.array([label is not None for label in data.labels])
    if split is None and "test" in splits[chosen]:
        split = "test"
        note(f"Scoring the test split of {source}. Add --split all for every label.")
    if split not in (None, "all"):
        chosen &= splits == split
    if not chosen.any():
        raise InputError(f"{source} has no labels in the split {split!r}. Try --split all.")
    return np.where(chosen, data.labels, np.array(None))
