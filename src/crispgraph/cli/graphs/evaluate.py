"""`crispgraph graph evaluate`."""

from pathlib import Path

import numpy as np

from crispgraph.cli.graphs.predict import probabilities_of
from crispgraph.cli.graphs.reading import read_data
from crispgraph.cli.output import note, show
from crispgraph.cli.paths import open_model
from crispgraph.core.errors import InputError
from crispgraph.formats.graphs.data import GraphsData, NodeData
from crispgraph.formats.skeletons.options import listed
from crispgraph.graph_learning.graph_classifier import GraphClassifier
from crispgraph.graph_learning.node_classifier import NodeClassifier


def run(
    model_path: Path,
    path: Path,
    features: Path | None,
    labels: Path | None,
    split: str | None,
    as_json: bool,
) -> None:
    model = open_model(model_path, NodeClassifier.KIND, GraphClassifier.KIND)
    data = read_data(path, features, labels, model.reading_.get("directed", False))
    things = "nodes" if isinstance(data, NodeData) else "graphs"
    rows, truth = _labelled(data, split, labels or path, things)
    _, probabilities = probabilities_of(
        model, data, f"{model_path} does not fit {features or path}"
    )
    classes = model.classes_.astype(str)
    if unknown := sorted(set(truth.tolist()) - set(classes)):
        note(f"The model was not taught {listed(unknown)}: those {things} count as mistakes.")

    right = classes[probabilities[rows].argmax(axis=1)] == truth
    recalls = {label: float(right[truth == label].mean()) for label in np.unique(truth).tolist()}
    accuracy, balanced = float(right.mean()), float(np.mean(list(recalls.values())))
    result = {
        "tested": len(rows),
        "accuracy": accuracy,
        "balanced_accuracy": balanced,
        "classes": {label: {"recall": recall} for label, recall in recalls.items()},
    }
    line = f"Accuracy: {accuracy:.1%} of {len(rows):,} {things} right; {balanced:.1%} per class."
    show(result, [line], as_json)


def _labelled(
    data: NodeData | GraphsData, split: str | None, source: Path, things: str
) -> tuple[np.ndarray, np.ndarray]:
    """The positions to score, and their labels as text."""
    if data.labels is None or all(label is None for label in data.labels):
        remedy = "Add NAME_graph_labels.txt" if data.labels is None else "Give them with --labels"
        raise InputError(f"{source} has no labels to score. {remedy}.")
    splits = data.splits if isinstance(data, NodeData) else np.full(len(data.labels), "train")
    chosen = np.array([label is not None for label in data.labels])
    if split is None and "test" in splits[chosen]:
        split = "test"
        note(f"Scoring the test split of {source}. Add --split all for every label.")
    elif split is None:
        note(f"Scoring all labelled {things}. Any that were trained on flatter the score.")
    if split not in (None, "all"):
        chosen &= splits == split
    if not chosen.any():
        raise InputError(f"{source} has no labels in the split {split!r}. Try --split all.")
    return np.flatnonzero(chosen), data.labels[chosen].astype(str)
