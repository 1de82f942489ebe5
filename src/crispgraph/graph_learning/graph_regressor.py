"""The estimator that predicts a measurement for whole graphs."""

from crispgraph.graph_learning.answers import Regressor
from crispgraph.graph_learning.graph_estimator import GraphEstimator


class GraphRegressor(GraphEstimator, Regressor):
    """`GraphClassifier` for numbers.

    >>> from crispgraph import Graph
    >>> paths = [Graph.from_edges([(i, i + 1) for i in range(n)]) for n in range(3, 15)]
    >>> model = GraphRegressor("structure").fit(paths[::2], None, range(3, 15, 2))
    >>> round(model.predict([paths[5]])[0])
    8
    """

    KIND = "graph regressor"
