"""The estimator that predicts a measurement for the nodes of a graph."""

from typing import Any

from crispgraph.graph_learning.answers import Regressor
from crispgraph.graph_learning.node_estimator import NodeEstimator
from crispgraph.training.labels import as_labels


class NodeRegressor(NodeEstimator, Regressor):
    """`NodeClassifier` for numbers. NaN and None are unknown, and −1 is a number like any other.

    >>> from crispgraph import Graph
    >>> path = Graph.from_edges([(0, 1), (1, 2), (2, 3), (3, 4)])
    >>> model = NodeRegressor("features").fit(path, [0, 1, 2, 3, 4], [10, 12, None, 16, 18])
    >>> round(model.predict(path, [0, 1, 2, 3, 4])[2])
    14
    """

    KIND = "node regressor"

    def _labels(self, labels: Any, nodes: int) -> list[Any]:
        return as_labels(labels, nodes, "node")
