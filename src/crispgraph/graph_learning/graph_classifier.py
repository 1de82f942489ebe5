"""The estimator that classifies whole graphs."""

import math
from collections.abc import Callable, Iterable, Sequence
from itertools import count
from typing import Any, Self

import numpy as np
import torch
from sklearn.utils.validation import check_is_fitted
from torch import Tensor

from crispgraph.core.progress import Progress, silent
from crispgraph.core.writing import PathLike
from crispgraph.graph.graph import Graph
from crispgraph.graph_learning.estimator import Estimator, Run
from crispgraph.graph_learning.examples import Batch, Example, batch_of, digests_of, examples_of
from crispgraph.graph_learning.features import Scaling
from crispgraph.graph_learning.graph_networks import LAYERS, GraphNetwork
from crispgraph.graph_learning.inputs import names_of
from crispgraph.graph_learning.scoring import accuracy_of, scores_of
from crispgraph.training import labels as labelling
from crispgraph.training.loop import train
from crispgraph.training.ranks import my_share
from crispgraph.training.rates import constant
from crispgraph.training.rounds import Rounds
from crispgraph.training.selection import BestEpoch

BATCH = 64
RATE = 0.005
PATIENCE_STEPS = 120
FEWEST_PATIENT_EPOCHS = 10
# Roughly the multiply-adds for each node, at the usual sizes.
NODE_WORK = 6000


class GraphClassifier(Estimator):
    """Learns a label for each graph, from its structure and its nodes' features.

    Features are a list with an array (nodes, channels) for each graph, or None. The model is the
    mean of five networks, each of which holds out another fifth of the graphs to choose its epoch.
    Copies of a graph are held out together.

    Args:
        architecture: the layer: "powers" (W⁰ and W¹), "gcn", "chebnet" or "monet".
        hidden: the channels of each layer.
        layers: the number of convolutions.
        epochs: the most epochs for each network.

    >>> path, ring = Graph.from_edges([(0, 1), (1, 2)]), Graph.from_edges([(0, 1), (1, 2), (2, 0)])
    >>> model = GraphClassifier(epochs=15).fit([path, ring] * 5, None, ["path", "ring"] * 5)
    >>> model.predict([ring]).tolist()
    ['ring']
    """

    KIND = "graph classifier"

    def __init__(
        self,
        architecture: str = "powers",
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
        progress: Progress | None = None,
        checkpoint: PathLike | None = None,
    ) -> Self:
        """Every graph needs a label; here −1 is a class like any other.

        Args:
            validation: positions or a mask of graphs that choose the epochs and never train.
            progress: called with the epochs done and the most that there may be.
            checkpoint: a file from which the same call resumes; it is removed at the end.
        """
        self._check_settings(LAYERS)
        examples = examples_of(graphs, features, {}, 0, [])
        classes, targets = labelling.encode_all(labels, len(examples), "graph")
        chosen = None
        if validation is not None:
            chosen = labelling.validation_mask(validation, targets, classes)
        a_batch = BATCH * np.mean([graph.n_nodes for graph in graphs])
        self._check_size(int(a_batch), examples[0][1].shape[1], self.layers)
        digests = digests_of(examples)
        data = ((graph.adjacency, values) for graph, values in examples), targets, chosen
        with self._training(a_batch * NODE_WORK, checkpoint, data) as run:
            device, random, _ = run
            folds = labelling.deal_folds_of_copies(targets, digests, random)
            masks = folds == np.arange(labelling.FOLDS)[:, None]
            masks[(~masks).sum(axis=1) < 2] = False  # a lone graph cannot train
            if chosen is not None:
                masks[:] = chosen
            nodes = np.concatenate([values for _, values in examples])
            self.classes_, self.n_features_in_ = classes, nodes.shape[1] - 1
            self.scaling_, self.architecture_ = Scaling.standard(nodes), self.architecture
            examples = self._scaled(examples)
            networks, right = self._build(self.architecture).to(device), []
            report, total = progress or silent, len(masks) * self.epochs
            for member, (network, held_out) in enumerate(zip(networks, masks, strict=True)):
                done = count(member * self.epochs + 1)
                on_epoch = lambda done=done: report(next(done), total)  # noqa: E731
                taught = np.flatnonzero(~held_out)
                # The caller's validation set may repeat graphs that train.
                split = taught, np.flatnonzero(~np.isin(digests, digests[taught]))
                right += self._fit_one(network, examples, targets, split, run, on_epoch)
            self.network_ = networks
            self.validation_score_ = float(np.mean(right)) if right else None
        self.reading_ = {"feature_names": None if features is None else names_of(features[0])}
        self.taught_ = np.unique(digests if chosen is None else digests[~chosen])
        return self

    def _fit_one(
        self,
        network: torch.nn.Module,
        examples: list[Example],
        targets: np.ndarray,
        split: tuple[np.ndarray, np.ndarray],
        run: Run,
        on_epoch: Callable[[], None],
    ) -> list[bool]:
        """Train a network, and tell which of the held-out graphs it gets right."""
        device, random, saved = run
        taught, checked = split
        checks = [batch_of(examples, rows, device) for rows in _in_batches(checked)]
        steps, counts = math.ceil(len(taught) / BATCH), {"steps": 0}
        lessons = Rounds(lambda: _in_batches(random.permutation(taught)), random)
        best = BestEpoch(network, max(PATIENCE_STEPS // steps, FEWEST_PATIENT_EPOCHS))

        def loss_at(done: float) -> Tensor:
            rows = next(lessons)
            mine, factor = my_share(len(rows), fewest=2)
            scores = network.train()(*batch_of(examples, rows[mine], device))
            answers = torch.from_numpy(targets[rows[mine]]).to(device)
            return factor * torch.nn.functional.cross_entropy(scores, answers)

        def has_peaked() -> bool:
            counts["steps"] += 1
            if counts["steps"] % steps:
                return False
            on_epoch()
            if not checks:
                return False
            predicted = _probabilities([network], checks)
            return best.observe(labelling.validation_loss(predicted, targets[checked]))

        optimizer = torch.optim.AdamW(network.parameters(), RATE, fused=True)
        most, state = self.epochs * steps, [network, lessons, best, counts]
        train(loss_at, [optimizer], most, constant, until=has_peaked, checkpoint=saved, state=state)
        best.restore()
        if not checks:
            return []
        return list(_probabilities([network], checks).argmax(axis=1) == targets[checked])

    def predict_proba(
        self, graphs: Sequence[Graph], features: Any = None, *, notes: list[str] | None = None
    ) -> np.ndarray:
        """(graphs, classes). `notes` gains a remark on any features that are new to the model."""
        examples = self._scaled(self._examples(graphs, features, notes))
        batches = (
            batch_of(examples, rows, "cpu") for rows in _in_batches(np.arange(len(examples)))
        )
        return _probabilities(list(self.network_.children()), batches)

    def predict(self, graphs: Sequence[Graph], features: Any = None) -> np.ndarray:
        likeliest = self.predict_proba(graphs, features).argmax(axis=1)
        return self.classes_[likeliest]

    def score(
        self, graphs: Sequence[Graph], features: Any, labels: Any, *, with_copies: bool = False
    ) -> float:
        """The accuracy on the graphs that are no copies of those trained on."""
        return accuracy_of(*self._tested(graphs, features, labels, None), with_copies)

    def evaluate(
        self,
        graphs: Sequence[Graph],
        features: Any,
        labels: Any,
        *,
        with_copies: bool = False,
        notes: list[str] | None = None,
    ) -> dict[str, Any]:
        """`accuracy` and more, on `tested` graphs. `copies` counts those that were trained on."""
        return scores_of(*self._tested(graphs, features, labels, notes), with_copies)

    def _tested(
        self, graphs: Sequence[Graph], features: Any, labels: Any, notes: list[str] | None
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        copies = self._was_taught(digests_of(self._examples(graphs, features, notes)))
        truth = np.array(labelling.as_all_labels(labels, len(graphs), "graph"), dtype=object)
        return self.predict(graphs, features), truth, copies

    def _examples(
        self, graphs: Sequence[Graph], features: Any, notes: list[str] | None
    ) -> list[Example]:
        check_is_fitted(self, "network_")
        notes = [] if notes is None else notes
        examples = examples_of(graphs, features, self.reading_, self.n_features_in_, notes)
        self._check_width(examples[0][1].shape[1] - 1)
        return examples

    def _scaled(self, examples: list[Example]) -> list[Example]:
        return [(graph, self.scaling_(values)) for graph, values in examples]

    def _build(self, architecture: str) -> torch.nn.ModuleList:
        sizes = (self.n_features_in_ + 1, self.hidden, self.layers, len(self.classes_))
        members = [GraphNetwork(architecture, *sizes) for _ in range(labelling.FOLDS)]
        return torch.nn.ModuleList(members)


def _in_batches(rows: np.ndarray) -> list[np.ndarray]:
    """Even batches, so that none is a lone graph, which batch normalisation cannot learn from."""
    return np.array_split(rows, math.ceil(len(rows) / BATCH)) if len(rows) else []


@torch.no_grad()
def _probabilities(networks: list[torch.nn.Module], batches: Iterable[Batch]) -> np.ndarray:
    votes = [torch.stack([network.eval()(*batch) for network in networks]) for batch in batches]
    return torch.cat(votes, dim=1).softmax(dim=2).mean(dim=0).numpy(force=True)
