"""Geometric deep learning that is small enough to ship."""

from typing import TYPE_CHECKING

from crispgraph.core.lazy import lazy_attributes

if TYPE_CHECKING:
    from crispgraph import nn
    from crispgraph.core.errors import InputError
    from crispgraph.core.spectrum import Spectrum
    from crispgraph.formats.clips import read_clip
    from crispgraph.formats.datasets import read_dataset, read_untrimmed
    from crispgraph.formats.graph_files import read_graph, read_graphs
    from crispgraph.graph.batch import GraphBatch
    from crispgraph.graph.coarsening import coarsen
    from crispgraph.graph.graph import Graph
    from crispgraph.graph_learning.graph_classifier import GraphClassifier
    from crispgraph.graph_learning.node_classifier import NodeClassifier
    from crispgraph.loading import load
    from crispgraph.skeleton.classifier import SkeletonClassifier
    from crispgraph.skeleton.layout import Layout
    from crispgraph.skeleton.recipes import RECIPES, Recipe
    from crispgraph.skeleton.recognizer import Recognizer

__all__ = [
    "RECIPES",
    "Graph",
    "GraphBatch",
    "GraphClassifier",
    "InputError",
    "Layout",
    "NodeClassifier",
    "Recipe",
    "Recognizer",
    "SkeletonClassifier",
    "Spectrum",
    "coarsen",
    "load",
    "nn",
    "read_clip",
    "read_dataset",
    "read_graph",
    "read_graphs",
    "read_untrimmed",
]

__getattr__ = lazy_attributes(
    __name__,
    {
        "Graph": "graph.graph",
        "GraphBatch": "graph.batch",
        "GraphClassifier": "graph_learning.graph_classifier",
        "InputError": "core.errors",
        "Layout": "skeleton.layout",
        "NodeClassifier": "graph_learning.node_classifier",
        "RECIPES": "skeleton.recipes",
        "Recipe": "skeleton.recipes",
        "Recognizer": "skeleton.recognizer",
        "SkeletonClassifier": "skeleton.classifier",
        "Spectrum": "core.spectrum",
        "coarsen": "graph.coarsening",
        "load": "loading",
        "nn": "nn",
        "read_clip": "formats.clips",
        "read_dataset": "formats.datasets",
        "read_graph": "formats.graph_files",
        "read_graphs": "formats.graph_files",
        "read_untrimmed": "formats.datasets",
    },
)
