"""The estimator that classifies the nodes of a graph."""

from typing import Any

import numpy as np

from crispgraph.graph.graph import Graph
from crispgraph.graph_learning.answers import Classifier
from crispgraph.graph_learning.node_estimator import NodeEstimator
from crispgraph.training.labels import as_node_labels


class NodeClassifier(NodeEstimator, Classifier):
    """Learns from a graph in which some nodes have a class, and the others −1 or None.

    Features are (nodes, channels), dense or SciPy sparse, on any scale and with NaN where missing;
    or a data frame, which may hold categories. With None, the model knows a node by its id or, in
    a graph without ids, by its position.

    Args:
        architecture: "auto" keeps whichever validation prefers of the baselines ("features",
            "graph", "degrees", "structure"), "linear", which joins them, and a network.
            "diffusion" assumes that neighbours are alike; "powers" learns how they relate; "gcn",
            "chebnet" and "monet" are the published networks.
        hidden: the width of a network's hidden layer, in place of its own.
        epochs: a network's most epochs, in place of its own.

    >>> path = Graph.from_edges([(0, 1), (1, 2), (2, 3)])
    >>> model = NodeClassifier(epochs=30).fit(path, None, ["left", None, None, "right"])
    >>> model.predict(path).tolist()
    ['left', 'left', 'right', 'right']
    """

    KIND = "node classifier"

    def predict_proba(
        self, graph: Graph, features: Any = None, *, notes: list[str] | None = None
    ) -> np.ndarray:
        """(nodes, classes), for the inputs of `predict`."""
        return self._predicted(graph, features, notes)[0]

    def _labels(self, labels: Any, nodes: int) -> list[Any]:
        return as_node_labels(labels, nodes)
