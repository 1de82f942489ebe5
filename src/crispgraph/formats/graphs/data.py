"""What the readers of graph files return."""

from dataclasses import dataclass, field

import numpy as np
from scipy import sparse

from crispgraph.graph.graph import Graph


@dataclass(frozen=True)
class NodeData:
    """One graph, with an entry for each node in the other fields.

    Attributes:
        features: (nodes, channels), or None. A column that holds the labels is not among them.
        feature_names: the columns' names, if the file gave any.
        labels: text, with None where unknown.
        splits: "train", "validation", "test" or "unused".
        notes: what the reader assumed.
    """

    graph: Graph
    ids: list[str]
    features: np.ndarray | sparse.csr_array | None
    feature_names: list[str] | None
    labels: np.ndarray
    splits: np.ndarray
    notes: list[str] = field(default_factory=list)

    def labels_of(self, *splits: str) -> np.ndarray:
        """The labels, with None outside these splits."""
        return np.where(np.isin(self.splits, splits), self.labels, np.array(None))

    def labelled(self, split: str) -> np.ndarray:
        """The positions of a split's labelled nodes."""
        return np.flatnonzero([label is not None for label in self.labels_of(split)])


@dataclass(frozen=True)
class GraphsData:
    """Many graphs. `features` has an array (nodes, channels) for each."""

    graphs: list[Graph]
    features: list[np.ndarray]
    feature_names: list[str]
    labels: np.ndarray | None
    notes: list[str] = field(default_factory=list)
