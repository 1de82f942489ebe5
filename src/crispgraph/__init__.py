"""Geometric deep learning that is small enough to ship."""

from typing import TYPE_CHECKING

from crispgraph.core.lazy import lazy_attributes

if TYPE_CHECKING:
    from crispgraph import completion, nn
    from crispgraph.completion.completer import MatrixCompleter
    from crispgraph.core.errors import InputError
    from crispgraph.core.spectrum import Spectrum
    from crispgraph.formats.clips import read_clip
    from crispgraph.formats.datasets import read_dataset, read_untrimmed
    from crispgraph.formats.graph_files import read_graph, read_graphs
    from crispgraph.formats.mesh_folders import read_meshes
    from crispgraph.formats.meshes import read_mesh, write_mesh
    from crispgraph.formats.ratings import read_ratings
    from crispgraph.formats.store_writing import write_store
    from crispgraph.graph.batch import GraphBatch
    from crispgraph.graph.coarsening import coarsen
    from crispgraph.graph.graph import Graph
    from crispgraph.graph_learning.graph_classifier import GraphClassifier
    from crispgraph.graph_learning.node_classifier import NodeClassifier
    from crispgraph.loading import load
    from crispgraph.mesh.mesh import Mesh
    from crispgraph.shapes.matcher import ShapeMatcher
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
    "MatrixCompleter",
    "Mesh",
    "NodeClassifier",
    "Recipe",
    "Recognizer",
    "ShapeMatcher",
    "SkeletonClassifier",
    "Spectrum",
    "coarsen",
    "completion",
    "load",
    "nn",
    "read_clip",
    "read_dataset",
    "read_graph",
    "read_graphs",
    "read_mesh",
    "read_meshes",
    "read_ratings",
    "read_untrimmed",
    "write_store",
    "write_mesh",
]

__getattr__ = lazy_attributes(
    __name__,
    {
        "Graph": "graph.graph",
        "GraphBatch": "graph.batch",
        "GraphClassifier": "graph_learning.graph_classifier",
        "InputError": "core.errors",
        "Layout": "skeleton.layout",
        "MatrixCompleter": "completion.completer",
        "Mesh": "mesh.mesh",
        "NodeClassifier": "graph_learning.node_classifier",
        "RECIPES": "skeleton.recipes",
        "Recipe": "skeleton.recipes",
        "Recognizer": "skeleton.recognizer",
        "ShapeMatcher": "shapes.matcher",
        "SkeletonClassifier": "skeleton.classifier",
        "Spectrum": "core.spectrum",
        "coarsen": "graph.coarsening",
        "completion": "completion",
        "load": "loading",
        "nn": "nn",
        "read_clip": "formats.clips",
        "read_dataset": "formats.datasets",
        "read_graph": "formats.graph_files",
        "read_graphs": "formats.graph_files",
        "read_mesh": "formats.meshes",
        "read_meshes": "formats.mesh_folders",
        "read_ratings": "formats.ratings",
        "read_untrimmed": "formats.datasets",
        "write_store": "formats.store_writing",
        "write_mesh": "formats.meshes",
    },
)
