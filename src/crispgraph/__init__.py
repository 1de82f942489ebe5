"""Geometric deep learning that is small enough to ship."""

from typing import TYPE_CHECKING

from crispgraph.core.cores import wait_politely
from crispgraph.core.lazy import lazy_attributes

if TYPE_CHECKING:
    from crispgraph import completion, nn
    from crispgraph.completion.completer import MatrixCompleter
    from crispgraph.completion.recommender import Recommender
    from crispgraph.core.errors import InputError
    from crispgraph.core.spectrum import Spectrum
    from crispgraph.formats.graphs.reading import read_graph, read_graphs
    from crispgraph.formats.meshes.files import read_mesh, write_mesh
    from crispgraph.formats.meshes.folders import read_meshes
    from crispgraph.formats.ratings.reading import read_ratings
    from crispgraph.formats.skeletons.read import read_clip, read_dataset, read_untrimmed
    from crispgraph.formats.skeletons.write import write_store
    from crispgraph.graph.batch import GraphBatch
    from crispgraph.graph.coarsening import coarsen
    from crispgraph.graph.graph import Graph
    from crispgraph.graph_learning.graph_classifier import GraphClassifier
    from crispgraph.graph_learning.graph_regressor import GraphRegressor
    from crispgraph.graph_learning.node_classifier import NodeClassifier
    from crispgraph.graph_learning.node_regressor import NodeRegressor
    from crispgraph.loading import load
    from crispgraph.mesh.mesh import Mesh
    from crispgraph.shapes.matcher import ShapeMatcher
    from crispgraph.shapes.segmenter import ShapeSegmenter
    from crispgraph.skeleton.body.layout import Layout
    from crispgraph.skeleton.classifier import SkeletonClassifier
    from crispgraph.skeleton.counting.repetitions import Repetition, find_repetitions
    from crispgraph.skeleton.learning.recipes import RECIPES, Recipe
    from crispgraph.skeleton.recognizer import Recognizer
    from crispgraph.video.tracked_files import track

__all__ = [
    "RECIPES",
    "Graph",
    "GraphBatch",
    "GraphClassifier",
    "GraphRegressor",
    "InputError",
    "Layout",
    "MatrixCompleter",
    "Mesh",
    "NodeClassifier",
    "NodeRegressor",
    "Recipe",
    "Recognizer",
    "Recommender",
    "Repetition",
    "ShapeMatcher",
    "ShapeSegmenter",
    "SkeletonClassifier",
    "Spectrum",
    "coarsen",
    "completion",
    "find_repetitions",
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
    "track",
    "write_mesh",
    "write_store",
]

wait_politely()
__getattr__ = lazy_attributes(
    __name__,
    {
        "Graph": "graph.graph",
        "GraphBatch": "graph.batch",
        "GraphClassifier": "graph_learning.graph_classifier",
        "GraphRegressor": "graph_learning.graph_regressor",
        "InputError": "core.errors",
        "Layout": "skeleton.body.layout",
        "MatrixCompleter": "completion.completer",
        "Mesh": "mesh.mesh",
        "NodeClassifier": "graph_learning.node_classifier",
        "NodeRegressor": "graph_learning.node_regressor",
        "RECIPES": "skeleton.learning.recipes",
        "Recipe": "skeleton.learning.recipes",
        "Recognizer": "skeleton.recognizer",
        "Recommender": "completion.recommender",
        "Repetition": "skeleton.counting.repetitions",
        "ShapeMatcher": "shapes.matcher",
        "ShapeSegmenter": "shapes.segmenter",
        "SkeletonClassifier": "skeleton.classifier",
        "Spectrum": "core.spectrum",
        "coarsen": "graph.coarsening",
        "completion": "completion",
        "find_repetitions": "skeleton.counting.repetitions",
        "load": "loading",
        "nn": "nn",
        "read_clip": "formats.skeletons.read",
        "read_dataset": "formats.skeletons.read",
        "read_graph": "formats.graphs.reading",
        "read_graphs": "formats.graphs.reading",
        "read_mesh": "formats.meshes.files",
        "read_meshes": "formats.meshes.folders",
        "read_ratings": "formats.ratings.reading",
        "read_untrimmed": "formats.skeletons.read",
        "track": "video.tracked_files",
        "write_mesh": "formats.meshes.files",
        "write_store": "formats.skeletons.write",
    },
)


def __dir__() -> list[str]:
    """So that a prompt completes the names that are not imported yet."""
    return sorted({*__all__, *globals()})
