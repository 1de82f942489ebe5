"""Learning a label for each graph, from its structure and its nodes' and edges' features."""

from collections.abc import Sequence
from itertools import count
from typing import Any, Self

import numpy as np
import torch
from sklearn.utils.validation import check_is_fitted

from crispgraph.core.progress import Progress, silent
from crispgraph.core.writing import PathLike
from crispgraph.graph.batch import GraphBatch
from crispgraph.graph.features import names_of
from crispgraph.graph.graph import Graph
from crispgraph.graph_learning.answers import Tested
from crispgraph.graph_learning.data.edges import blank_graph, edge_reading, messages
from crispgraph.graph_learning.data.examples import Examples, examples_of, union_of
from crispgraph.graph_learning.data.features import Scaling, with_shared_categories
from crispgraph.graph_learning.data.targets import Split, Targets
from crispgraph.graph_learning.estimator import AUTO, Estimator
from crispgraph.graph_learning.linear.contest import Result, result_of
from crispgraph.graph_learning.linear.graph_views import BASELINES, GraphViews, graph_contest
from crispgraph.graph_learning.linear.models import LINEAR, LinearModel
from crispgraph.graph_learning.networks.graph_networks import LAYERS, GraphNetwork
from crispgraph.graph_learning.networks.graph_trainer import (
    BATCH,
    GraphTrainer,
    batches_of,
    beliefs_of,
)
from crispgraph.training import labels as labelling

# Roughly the multiply-adds for each node, at the usual sizes.
NODE_WORK = 6000


class GraphEstimator(Estimator):
    """What `GraphClassifier` and `GraphRegressor` share."""

    def __init__(
        self,
        architecture: str = AUTO,
        hidden: int = 32,
        layers: int = 3,
        epochs: int = 100,
        random_state: int | np.random.RandomState | None = 0,
        device: str = "cpu",
    ) -> None:
        self.architecture = architecture
        self.hidden = hidden
        self.layers = layers
        self.epochs = epochs
        self.random_state = random_state
        self.device = device

    def fit(
        self,
        graphs: Sequence[Graph],
        features: Any,
        labels: Any,
        validation: Any = None,
        *,
        baselines: bool = False,
        progress: Progress | None = None,
        checkpoint: PathLike | None = None,
    ) -> Self:
        """Every graph needs a label; here −1 is one like any other.

        Args:
            validation: positions or a mask of graphs that choose the model and never train.
                Or the share that each of five folds holds out, by default a fifth.
            baselines: fill `baselines_` even if `architecture` names a network.
            progress: called with the epochs done and the most that there may be.
            checkpoint: a file from which the same call resumes; it is removed at the end.
        """
        self._check_settings([AUTO, LINEAR, *BASELINES, *LAYERS])
        union, features = union_of(graphs, features), with_shared_categories(features)
        # The first graph's columns set the order for all.
        names = names_of(features[0]) if features else None
        reading = {"feature_names": names} | edge_reading(union.graphs)
        examples = examples_of(union, features, reading, 0, [])
        targets = self._learn_targets(labelling.as_all_labels(labels, len(examples), "graph"))
        share, chosen = self._held_out(validation, targets)
        a_batch = BATCH * union.sizes.mean()
        self._check_size(int(a_batch), examples.nodes.shape[1], self.layers)
        digests = examples.digests()
        data = union.adjacency, union.sizes, examples.nodes, examples.edges, targets.values, chosen
        with self._training(a_batch * NODE_WORK, checkpoint, (data, share)) as run:
            splits = _splits(targets, digests, share, chosen, run[1])
            self.reading_, self.n_features_in_ = reading, examples.nodes.shape[1]
            self.scaling_ = Scaling.standard(examples.with_degrees())
            self.both_ways_ = union.is_directed
            signal = self._signal(examples)
            network = "powers" if self.architecture == AUTO else self.architecture
            results, contest = {}, None
            if network in LAYERS:
                trainer = GraphTrainer(examples, signal, targets, self.epochs, run)
                results[network] = self._fit_networks(network, trainer, splits, progress or silent)

            # The linear models see each graph once, or a copy would vouch for it.
            if baselines or self.architecture not in LAYERS:
                distinct = splits[: None if chosen is None else 1]
                once = [Split(_once(taught, digests), checked) for taught, checked in distinct]
                views = GraphViews(examples, signal, self.both_ways_, self.expansion_)
                contest = graph_contest(views, targets, once, run[1])
            self._choose(contest, results)
            final = _once(np.arange(len(digests)) if chosen is None else splits[0].taught, digests)
            if contest and self.architecture_ not in LAYERS:
                self.model_ = contest.model(self.architecture_, final)
        self.taught_ = np.sort(digests[final])
        return self

    def _fit_networks(
        self, architecture: str, trainer: GraphTrainer, splits: list[Split], report: Progress
    ) -> Result:
        self.model_ = networks = self._build(architecture).to(trainer.run[0])
        beliefs, total = [], len(splits) * self.epochs
        for member, (network, split) in enumerate(zip(networks, splits, strict=True)):
            done = count(member * self.epochs + 1)
            on_epoch = lambda done=done: report(next(done), total)  # noqa: E731
            beliefs.append(trainer.fit(network, split, on_epoch))
        checked = np.concatenate([split.checked for split in splits])
        return result_of(trainer.targets, np.concatenate(beliefs), checked)

    def predict(
        self, graphs: Sequence[Graph], features: Any = None, *, notes: list[str] | None = None
    ) -> np.ndarray:
        """A label for each graph. `notes` gains a remark on features that are new to the model."""
        return self._answers(self._beliefs(self._examples(graphs, features, notes)))

    def score(
        self, graphs: Sequence[Graph], features: Any, labels: Any, *, with_copies: bool = False
    ) -> float:
        """Accuracy or R² on the graphs that are no copies of those trained on."""
        return self._tested(graphs, features, labels, None).score(with_copies)

    def evaluate(
        self,
        graphs: Sequence[Graph],
        features: Any,
        labels: Any,
        *,
        with_copies: bool = False,
        notes: list[str] | None = None,
    ) -> dict[str, Any]:
        """`score` and more, on `tested` graphs. `copies` counts those that were trained on."""
        return self._tested(graphs, features, labels, notes).scores(with_copies)

    def _tested(
        self, graphs: Sequence[Graph], features: Any, labels: Any, notes: list[str] | None
    ) -> Tested:
        examples = self._examples(graphs, features, notes)
        truth = np.array(labelling.as_all_labels(labels, len(graphs), "graph"), dtype=object)
        answers = self._answers(self._beliefs(examples))
        return Tested(self, answers, truth, self._was_taught(examples.digests()))

    def _examples(
        self, graphs: Sequence[Graph], features: Any, notes: list[str] | None
    ) -> Examples:
        check_is_fitted(self, "model_")
        union, features = union_of(graphs, features), with_shared_categories(features)
        notes = [] if notes is None else notes
        examples = examples_of(union, features, self.reading_, self.n_features_in_, notes)
        self._check_width(examples.nodes.shape[1])
        return examples

    def _signal(self, examples: Examples) -> np.ndarray:
        """Each node's features, its degree, and any sums over its edges, all standardised."""
        nodes = np.asarray(self.scaling_(examples.with_degrees()))
        if examples.edges is None:
            return nodes
        edges = self.expansion_.standardised("edge", examples.edges)
        # Paired with the nodes' features, as for the linear models, they make a network overfit.
        sums = messages(examples.union, edges, nodes[:, :0], self.both_ways_)
        return np.hstack([nodes, self.expansion_.standardised("messages", sums)])

    def _beliefs(self, examples: Examples) -> np.ndarray:
        signal = self._signal(examples)
        if isinstance(self.model_, LinearModel):
            views = GraphViews(examples, signal, self.both_ways_, self.expansion_)
            return self.TARGETS.beliefs(self.model_.scores(views, len(examples))).numpy()
        batches = batches_of(examples, torch.from_numpy(signal), np.arange(len(examples)))
        return beliefs_of(list(self.model_.children()), batches, self.TARGETS.beliefs)

    def _try_out(self) -> None:
        if self.scaling_.scale.shape != (self.n_features_in_ + 1,):
            raise ValueError("its scaling does not fit its features")
        graph, nodes = blank_graph(self.reading_), np.zeros((1, self.n_features_in_))
        self._beliefs(Examples(GraphBatch([graph]), nodes, graph.edge_features))

    def _build(self, architecture: str) -> torch.nn.ModuleList:
        width = self.n_features_in_ + 1 + len(self.expansion_.arrays.get("messages.scale", ()))
        sizes = (width, self.hidden, self.layers, self._outputs(), self.both_ways_)
        members = [GraphNetwork(architecture, *sizes) for _ in range(labelling.FOLDS)]
        return torch.nn.ModuleList(members)


def _splits(
    targets: Targets,
    digests: np.ndarray,
    share: float,
    chosen: np.ndarray | None,
    random: np.random.Generator,
) -> list[Split]:
    """One for each network. Copies of a graph are held out together."""
    masks = labelling.deal_with_copies(targets.strata, digests, share, random)
    masks[(~masks).sum(axis=1) < 2] = False  # a lone graph cannot train
    if chosen is not None:
        masks[:] = chosen
    # The caller's validation set may repeat graphs that train.
    return [
        Split(np.flatnonzero(~mask), np.flatnonzero(~np.isin(digests, digests[~mask])))
        for mask in masks
    ]


def _once(rows: np.ndarray, digests: np.ndarray) -> np.ndarray:
    return np.sort(rows[np.unique(digests[rows], return_index=True)[1]])
