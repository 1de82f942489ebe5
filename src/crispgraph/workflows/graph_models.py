"""Training, scoring and asking any of the four estimators, on data as it was read."""

from typing import Any
from warnings import warn

import numpy as np

from crispgraph.core.errors import InputError
from crispgraph.core.names import listed
from crispgraph.core.writing import PathLike
from crispgraph.formats.graphs.data import NodeData
from crispgraph.graph_learning.answers import Regressor, as_text
from crispgraph.graph_learning.graph_classifier import GraphClassifier
from crispgraph.graph_learning.graph_regressor import GraphRegressor
from crispgraph.graph_learning.node_classifier import NodeClassifier
from crispgraph.graph_learning.node_estimator import NodeEstimator
from crispgraph.graph_learning.node_regressor import NodeRegressor
from crispgraph.training.labels import look_measured
from crispgraph.workflows.graph_data import GraphData
from crispgraph.workflows.notes import Note, passed_to, split_to_score

TEST_SCORES = ("tested", "accuracy", "r2", "rmse", "mae")


def is_regressor(model: Any) -> bool:
    return isinstance(model, Regressor)


def things_in(data: GraphData) -> str:
    return "nodes" if isinstance(data, NodeData) else "graphs"


def estimator_for(
    data: GraphData,
    regress: bool = False,
    source: PathLike = "The data",
    note: Note = warn,
    **settings: Any,
) -> Any:
    """For nodes or for graphs; a regressor if that is asked for, or the labels look measured."""
    labels = _labels_in(data, f"{source} has no labels to learn from", "Give a table with --labels")
    if not regress and look_measured(labels):
        regress = True
        note("The labels look like measurements. If each is a class, put a word before it.")
    if isinstance(data, NodeData):
        return (NodeRegressor if regress else NodeClassifier)(**settings)
    return (GraphRegressor if regress else GraphClassifier)(**settings)


def fit_and_test(
    model: Any, data: GraphData, directed: bool = False, **options: Any
) -> dict[str, Any]:
    """Fit by the data's own splits, and describe the result. `options` go to `fit`.

    With `directed`, the model has new edges read as such, even if these all go both ways.
    """
    result: dict[str, Any]
    if isinstance(data, NodeData):
        validation, known = data.labelled("validation"), data.labels_of("train", "validation")
        held_out = validation if len(validation) else None
        model.fit(data.graph, data.features, known, held_out, baselines=True, **options)
        result = {"taught": len(data.labelled("train"))}
        if len(data.labelled("test")):
            scores = model.evaluate(data.graph, data.features, data.labels_of("test"))
            result |= {key: scores[key] for key in TEST_SCORES if key in scores}
        model.reading_["directed"] |= directed
    else:
        model.fit(data.graphs, data.features, data.labels, baselines=True, **options)
        result = {"taught": len(data.graphs)}
    regress = is_regressor(model)
    return result | {
        "kind": model.KIND,
        "architecture": model.architecture_,
        **({} if regress else {"classes": model.classes_.tolist()}),
        "weights": model.n_weights_,
        "validation_r2" if regress else "validation_accuracy": model.validation_score_,
        "baselines": model.baselines_,
    }


def labels_to_score(
    data: GraphData, split: str | None = None, source: PathLike = "the data", note: Note = warn
) -> np.ndarray:
    """The labels, with None outside the split: by default "test" if there is one, else "all"."""
    labels = _labels_in(data, f"{source} has no labels to score", "Give them with --labels")
    splits = data.splits if isinstance(data, NodeData) else np.full(len(labels), "train")
    chosen = np.array([label is not None for label in labels])
    split = split_to_score(split, splits[chosen], source, "label", note)
    if split not in (None, "all"):
        chosen &= splits == split
    if not chosen.any():
        raise InputError(f"{source} has no labels in the split {split!r}. Try --split all.")
    return np.where(chosen, labels, np.array(None))


def score(
    model: Any, data: GraphData, labels: np.ndarray, with_copies: bool = False, note: Note = warn
) -> dict[str, Any]:
    with passed_to(note) as notes:
        result = model.evaluate(
            _graphs_for(model, data), data.features, labels, with_copies=with_copies, notes=notes
        )
    if not is_regressor(model) and (
        unknown := sorted(result["classes"].keys() - set(map(as_text, model.classes_.tolist())))
    ):
        things = things_in(data)
        note(f"The model was not taught {listed(unknown)}: those {things} count as mistakes.")
    return result


def answers_of(model: Any, data: GraphData, note: Note = warn) -> tuple[list[str], np.ndarray]:
    """The ids of the nodes or graphs, and a regressor's values or a classifier's probabilities."""
    predict = model.predict if is_regressor(model) else model.predict_proba
    with passed_to(note) as notes:
        found = predict(_graphs_for(model, data), data.features, notes=notes)
    ids = data.ids if isinstance(data, NodeData) else [str(n + 1) for n in range(len(found))]
    return ids, found


def _graphs_for(model: Any, data: GraphData) -> Any:
    if isinstance(model, NodeEstimator) != isinstance(data, NodeData):
        wanted = "one graph" if isinstance(model, NodeEstimator) else "a TU folder"
        raise InputError(f"It is a {model.KIND}. Give it {wanted}.")
    return data.graph if isinstance(data, NodeData) else data.graphs


def _labels_in(data: GraphData, complaint: str, remedy: str) -> np.ndarray:
    if data.labels is None:
        raise InputError(f"{complaint}. Add NAME_graph_labels.txt.")
    if all(label is None for label in data.labels):
        raise InputError(f"{complaint}. {remedy}.")
    return data.labels
