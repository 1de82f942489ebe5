"""Learning from a graph in which some nodes have labels, and labelling the others."""

from dataclasses import replace
from typing import Any, Self, cast

import numpy as np
import torch
from scipy import sparse
from sklearn.utils.validation import check_is_fitted

from crispgraph.core.errors import InputError
from crispgraph.core.progress import Progress, silent
from crispgraph.core.writing import PathLike
from crispgraph.graph.features import with_categories
from crispgraph.graph.graph import Graph
from crispgraph.graph_learning.answers import Tested
from crispgraph.graph_learning.data.copies import digests_of_nodes
from crispgraph.graph_learning.data.edges import blank_graph, edge_reading, edges_of, messages
from crispgraph.graph_learning.data.features import Features, Scaling
from crispgraph.graph_learning.data.inputs import has_categories, node_features, node_reading
from crispgraph.graph_learning.data.targets import Split
from crispgraph.graph_learning.estimator import AUTO, Estimator
from crispgraph.graph_learning.linear.models import LINEAR, LinearModel
from crispgraph.graph_learning.linear.node_contest import BASELINES, network_to_try, node_contest
from crispgraph.graph_learning.linear.node_views import TAUGHT, NodeViews, pointers_to
from crispgraph.graph_learning.networks.node_networks import RECIPES, NodeNetwork, Recipe
from crispgraph.graph_learning.networks.node_trainer import NodeTrainer, signal_of
from crispgraph.training import labels as labelling
from crispgraph.training.protocol import as_mask

FEWEST_HELD_OUT = 5
USUAL_WIDTH = 64


class NodeEstimator(Estimator):
    """What `NodeClassifier` and `NodeRegressor` share."""

    def __init__(
        self,
        architecture: str = AUTO,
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
        baselines: bool = False,
        progress: Progress | None = None,
        checkpoint: PathLike | None = None,
    ) -> Self:
        """Train on the nodes whose label is known.

        Args:
            validation: positions or a mask of labelled nodes that choose the model and its epoch,
                and never train. Or the share of the labels that choose, by default a fifth; the
                model is then trained again on all of them.
            baselines: fill `baselines_` even if `architecture` names a network.
            progress: called with the epochs done and the most that there may be.
            checkpoint: a file from which the same call resumes; it is removed at the end.
        """
        self._check_settings([AUTO, LINEAR, *BASELINES, *RECIPES])
        features = with_categories(features)
        reading = node_reading(graph, features) | edge_reading([graph])
        matrix = node_features(reading, None, graph, features, [])
        self._check_size(graph.n_nodes, matrix.shape[1], layers=1)
        targets = self._learn_targets(self._labels(labels, graph.n_nodes))
        share, held_out = self._held_out(validation, targets)
        final = np.flatnonzero(targets.known & (True if held_out is None else ~held_out))
        adjacency = graph.adjacency
        work = USUAL_WIDTH * (matrix.size + adjacency.nnz)
        data = adjacency, graph.edge_features, matrix, targets.values, share, held_out
        with self._training(work, checkpoint, data) as (device, random, saved):
            if held_out is None:
                held_out = labelling.deal(targets.strata, share, random)[0]
                held_out &= held_out.sum() >= FEWEST_HELD_OUT
            split = Split(np.flatnonzero(targets.known & ~held_out), np.flatnonzero(held_out))
            self.reading_, self.n_features_in_ = reading, matrix.shape[1]
            self.scaling_ = Scaling.suited_to(matrix, has_categories(features))
            self.both_ways_ = graph.is_directed
            self.taught_ = np.sort(digests_of_nodes(reading, graph, matrix, final))

            contest, network = None, cast(str | None, self.architecture)
            if baselines or network not in RECIPES:
                views = self._views(graph, matrix, [])
                contest = node_contest(views, targets, split, random)
                network = network_to_try(contest, views) if network == AUTO else network
            results, train_network = {}, None
            if network and network in RECIPES:
                signal = signal_of(self.scaling_(matrix), device)
                trainer = NodeTrainer(graph, signal, targets, self._recipe(network), device, saved)
                results[network], train_network = trainer.trial(split, final, progress or silent)
            self._choose(contest, results)
            if contest and self.architecture_ not in RECIPES:
                self.model_ = contest.model(self.architecture_, final)
            elif train_network:
                self.model_ = train_network()
        return self

    def predict(
        self, graph: Graph, features: Any = None, *, notes: list[str] | None = None
    ) -> np.ndarray:
        """A label for each node. The graph need not be the one that was trained on.

        `notes` gains a remark on any nodes or features that are new to the model.
        """
        return self._answers(self._predicted(graph, features, notes)[0])

    def score(
        self,
        graph: Graph,
        features: Any,
        labels: Any,
        nodes: Any = None,
        *,
        with_copies: bool = False,
    ) -> float:
        """Accuracy or R² on the labelled nodes, or those in `nodes`, that were not trained on."""
        return self._tested(graph, features, labels, nodes, None).score(with_copies)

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
        """`score` and more, on `tested` nodes. `copies` counts those that were trained on."""
        return self._tested(graph, features, labels, nodes, notes).scores(with_copies)

    def _tested(
        self, graph: Graph, features: Any, labels: Any, nodes: Any, notes: list[str] | None
    ) -> Tested:
        beliefs, matrix = self._predicted(graph, features, notes)
        truth = np.array(self._labels(labels, graph.n_nodes), dtype=object)
        scored = np.array([label is not None for label in truth])
        if nodes is not None:
            scored &= as_mask(nodes, graph.n_nodes)
        if not scored.any():
            raise InputError("None of the nodes to score has a label. Give their labels.")
        digests = digests_of_nodes(self.reading_, graph, matrix, np.flatnonzero(scored))
        answers = self._answers(beliefs[scored])
        return Tested(self, answers, truth[scored], self._was_taught(digests))

    @torch.no_grad()
    def _predicted(
        self, graph: Graph, features: Any, notes: list[str] | None
    ) -> tuple[np.ndarray, Features]:
        """The beliefs, and the features as they were matched."""
        check_is_fitted(self, "model_")
        notes, model = [] if notes is None else notes, self.model_
        knows_nodes = not isinstance(model, LinearModel) or TAUGHT in "".join(model.weights)
        width, features = self.n_features_in_, with_categories(features)
        matrix = node_features(self.reading_, width, graph, features, notes, knows_nodes)
        self._check_width(matrix.shape[1])
        if isinstance(model, LinearModel):
            scores = model.scores(self._views(graph, matrix, notes), graph.n_nodes)
        else:
            scores = model(signal_of(self.scaling_(matrix), "cpu"), graph)
        return self.TARGETS.beliefs(scores).numpy(), matrix

    def _views(self, graph: Graph, matrix: Features, notes: list[str]) -> NodeViews:
        has_features = "ids" not in self.reading_
        features = self.scaling_(matrix) if has_features else None

        def edges() -> np.ndarray:
            values = self.expansion_.standardised("edge", edges_of(self.reading_, [graph], notes))
            own = features if isinstance(features, np.ndarray) else np.empty((graph.n_nodes, 0))
            return messages(graph, values, own, self.both_ways_)

        def taught() -> sparse.csr_array:
            digests = digests_of_nodes(self.reading_, graph, matrix, np.arange(graph.n_nodes))
            return pointers_to(np.asarray(self.taught_), digests, notes)

        return NodeViews(graph, features, edges, taught, self.expansion_)

    def _try_out(self) -> None:
        if self.scaling_.scale.shape != (self.n_features_in_,):
            raise ValueError("its scaling does not fit its features")
        views = self._views(blank_graph(self.reading_), np.zeros((1, self.n_features_in_)), [])
        cast(LinearModel, self.model_).scores(views, 1)

    def _labels(self, labels: Any, nodes: int) -> list[Any]:
        raise NotImplementedError

    def _recipe(self, name: str) -> Recipe:
        usual = RECIPES[name]
        hidden, epochs = self.hidden or usual.hidden, self.epochs or usual.epochs
        return replace(usual, hidden=hidden, epochs=epochs, both_ways=self.both_ways_)

    def _build(self, architecture: str) -> NodeNetwork:
        return NodeNetwork(self._recipe(architecture), self.n_features_in_, self._outputs())
