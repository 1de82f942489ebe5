"""The estimator that classifies the nodes of a graph."""

from dataclasses import replace
from itertools import count
from typing import Any, Self

import numpy as np
import torch
from sklearn.utils.validation import check_is_fitted

from crispgraph.core.errors import InputError
from crispgraph.core.progress import Progress, silent
from crispgraph.core.writing import PathLike
from crispgraph.graph.graph import Graph
from crispgraph.graph_learning.copies import node_digests
from crispgraph.graph_learning.estimator import Estimator
from crispgraph.graph_learning.features import Features, Scaling
from crispgraph.graph_learning.inputs import Reading, node_features, node_reading
from crispgraph.graph_learning.node_fitting import NodeFitting, probabilities_of
from crispgraph.graph_learning.node_networks import RECIPES, NodeNetwork, Recipe
from crispgraph.graph_learning.scoring import accuracy_of, scores_of
from crispgraph.nn.layers.base import Signal
from crispgraph.nn.sparse.matrix import SparseMatrix
from crispgraph.training import labels as labelling

CANDIDATES = ("diffusion", "powers")
FEWEST_HELD_OUT = 5
USUAL_WIDTH = 64


class NodeClassifier(Estimator):
    """Learns from a graph in which some nodes have labels, and labels the others.

    Features are (nodes, channels), dense or SciPy sparse, on any scale. With None, each node is
    its own feature, and the model knows it by its id or, in a graph without ids, by its position.

    Args:
        architecture: "diffusion" assumes that neighbours are alike; "powers" learns how they
            relate; "auto" trains both and keeps the better on validation. "gcn", "chebnet" and
            "monet" are the published networks.
        hidden: the width of the hidden layer, in place of the architecture's own.
        epochs: the most epochs, in place of the architecture's own.

    >>> path = Graph.from_edges([(0, 1), (1, 2), (2, 3)])
    >>> model = NodeClassifier(epochs=30).fit(path, None, ["left", None, None, "right"])
    >>> model.predict(path).tolist()
    ['left', 'left', 'right', 'right']
    """

    KIND = "node classifier"

    def __init__(
        self,
        architecture: str = "auto",
        hidden: int | None = None,
        epochs: int | None = None,
        random_state: int | np.random.RandomState | None = 0,
        device: str = "cpu",
    ) -> None:
        self.architecture = architecture
        self.hidden = hidden
        self.epochs = epochs
        self.random_state = random_state
        self.device = device

    def fit(
        self,
        graph: Graph,
        features: Any,
        labels: Any,
        validation: Any = None,
        *,
        progress: Progress | None = None,
        checkpoint: PathLike | None = None,
    ) -> Self:
        """Train on the nodes whose label is not −1 or None.

        Args:
            validation: positions or a mask of labelled nodes that choose the epoch and never
                train. Without it, a fifth of the labels choose, and the network is then trained
                again on all of them.
            progress: called with the epochs done and the most that there may be.
            checkpoint: a file from which the same call resumes; it is removed at the end.
        """
        self._check_settings(["auto", *RECIPES])
        reading = node_reading(graph, features)
        matrix = node_features(reading, None, graph, features, [])
        self._check_size(graph.n_nodes, matrix.shape[1], layers=1)
        classes, targets = labelling.encode(labelling.as_node_labels(labels, graph.n_nodes))
        held_out = None
        if validation is not None:
            held_out = labelling.validation_mask(validation, targets, classes)
        adjacency = graph.adjacency
        work, data = (
            USUAL_WIDTH * (matrix.size + adjacency.nnz),
            (adjacency, matrix, targets, held_out),
        )
        taught = np.flatnonzero(
            (targets != labelling.UNKNOWN) & (True if held_out is None else ~held_out)
        )
        with self._training(work, checkpoint, data) as (device, random, saved):
            if held_out is None:
                held_out = labelling.deal_folds(targets, random) == 0
                held_out &= held_out.sum() >= FEWEST_HELD_OUT
            names = CANDIDATES if self.architecture == "auto" else (self.architecture,)
            recipes = {name: self._recipe(name) for name in names[: None if held_out.any() else 1]}
            repeats = validation is None and bool(held_out.any())
            lengths, done = [recipe.epochs for recipe in recipes.values()], count(1)
            total, report = sum(lengths) + repeats * max(lengths), progress or silent

            self.classes_, self.n_features_in_ = classes, matrix.shape[1]
            self.scaling_ = Scaling.suited_to(matrix)
            signal = self._signal(matrix, device)
            fitting = NodeFitting(
                graph, signal, targets, device, saved, lambda: report(next(done), total)
            )
            runs = {name: fitting.run(recipe, held_out) for name, recipe in recipes.items()}
            self.architecture_ = min(runs, key=lambda name: runs[name].loss)
            best = runs[self.architecture_]
            predicted = probabilities_of(best.network, signal, graph).numpy(force=True)
            right = (predicted.argmax(axis=1) == targets)[held_out]
            self.validation_score_ = float(right.mean()) if len(right) else None
            if repeats:
                recipe = replace(recipes[self.architecture_], epochs=best.epoch)
                best = fitting.run(recipe, np.zeros_like(held_out))
            self.network_ = best.network
        self.reading_, self.taught_ = reading, np.sort(_digests(reading, graph, matrix, taught))
        return self

    def predict_proba(
        self, graph: Graph, features: Any = None, *, notes: list[str] | None = None
    ) -> np.ndarray:
        """(nodes, classes). The graph need not be the one that was trained on.

        `notes` gains a remark on any nodes or features that are new to the model.
        """
        signal = self._signal(self._features(graph, features, notes), "cpu")
        return probabilities_of(self.network_, signal, graph).numpy()

    def predict(self, graph: Graph, features: Any = None) -> np.ndarray:
        likeliest = self.predict_proba(graph, features).argmax(axis=1)
        return self.classes_[likeliest]

    def score(
        self,
        graph: Graph,
        features: Any,
        labels: Any,
        nodes: Any = None,
        *,
        with_copies: bool = False,
    ) -> float:
        """The accuracy on the labelled nodes, or on those in `nodes`, that were not trained on."""
        return accuracy_of(*self._tested(graph, features, labels, nodes, None), with_copies)

    def evaluate(
        self,
        graph: Graph,
        features: Any,
        labels: Any,
        nodes: Any = None,
        *,
        with_copies: bool = False,
        notes: list[str] | None = None,
    ) -> dict[str, Any]:
        """`accuracy` and more, on `tested` nodes. `copies` counts those that were trained on."""
        return scores_of(*self._tested(graph, features, labels, nodes, notes), with_copies)

    def _tested(
        self, graph: Graph, features: Any, labels: Any, nodes: Any, notes: list[str] | None
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For the nodes to score: predictions, labels, and whether they were trained on."""
        matrix = self._features(graph, features, notes)
        truth = np.array(labelling.as_node_labels(labels, graph.n_nodes), dtype=object)
        scored = np.array([label is not None for label in truth])
        if nodes is not None:
            scored &= labelling.as_mask(nodes, graph.n_nodes)
        if not scored.any():
            raise InputError("None of the nodes to score has a label. Give their labels.")
        copies = self._was_taught(_digests(self.reading_, graph, matrix, np.flatnonzero(scored)))
        return self.predict(graph, features)[scored], truth[scored], copies

    def _features(self, graph: Graph, features: Any, notes: list[str] | None) -> Features:
        check_is_fitted(self, "network_")
        notes = [] if notes is None else notes
        matrix = node_features(self.reading_, self.n_features_in_, graph, features, notes)
        self._check_width(matrix.shape[1])
        return matrix

    def _recipe(self, name: str) -> Recipe:
        usual = RECIPES[name]
        return replace(
            usual, hidden=self.hidden or usual.hidden, epochs=self.epochs or usual.epochs
        )

    def _build(self, architecture: str) -> NodeNetwork:
        return NodeNetwork(self._recipe(architecture), self.n_features_in_, len(self.classes_))

    def _signal(self, features: Features, device: torch.device | str) -> Signal:
        values = self.scaling_(features)
        if isinstance(values, np.ndarray):
            return torch.from_numpy(values).to(device)
        return SparseMatrix.of(values)


def _digests(reading: Reading, graph: Graph, matrix: Features, nodes: np.ndarray) -> np.ndarray:
    """Without features, a node's row already tells which it is. Without ids, its position does."""
    ids = (
        "" if "ids" in reading else graph.ids[node] if graph.ids else str(node) for node in nodes
    )
    return node_digests(list(ids), matrix[nodes])
