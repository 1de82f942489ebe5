"""The estimator that classifies whole graphs."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from crispgraph.graph.graph import Graph
from crispgraph.graph_learning.answers import Classifier
from crispgraph.graph_learning.graph_estimator import GraphEstimator


class GraphClassifier(GraphEstimator, Classifier):
    """Learns a class for each graph, from its structure and its nodes' and edges' features.

    Features are a list with an array (nodes, channels) for each graph, or None. A network is the
    mean of five, each of which holds out another fifth of the graphs to choose its epoch. Copies
    of a graph are held out together.

    Args:
        architecture: "auto" keeps whichever validation prefers of the baselines ("features",
            "structure"), "linear", which joins them, and the network "powers" (W⁰ and W¹). The
            other networks are "gcn", "chebnet" and "monet".
        hidden: the channels of each layer.
        layers: the number of convolutions.
        epochs: the most epochs for each network.

    >>> path, ring = Graph.from_edges([(0, 1), (1, 2)]), Graph.from_edges([(0, 1), (1, 2), (2, 0)])
    >>> model = GraphClassifier(epochs=15).fit([path, ring] * 5, None, ["path", "ring"] * 5)
    >>> model.predict([ring]).tolist()
    ['ring']
    """

    KIND = "graph classifier"

    def predict_proba(
        self, graphs: Sequence[Graph], features: Any = None, *, notes: list[str] | None = None
    ) -> np.ndarray:
        """(graphs, classes), for the inputs of `predict`."""
        return self._beliefs(self._examples(graphs, features, notes))
