"""Opening a saved graph model."""

from crispgraph.core.errors import InputError
from crispgraph.core.model_file import ModelFile, damaged
from crispgraph.core.writing import PathLike
from crispgraph.graph_learning.graph_classifier import GraphClassifier
from crispgraph.graph_learning.node_classifier import NodeClassifier


def load(path: PathLike) -> NodeClassifier | GraphClassifier:
    file = ModelFile.read(path)
    if file.kind not in (NodeClassifier.KIND, GraphClassifier.KIND):
        raise InputError(
            f"{path} holds a {file.kind} model, not a graph model. "
            "`crispgraph --help` lists the commands for other kinds."
        )
    try:
        if file.kind == NodeClassifier.KIND:
            return NodeClassifier.from_file(file)
        return GraphClassifier.from_file(file)
    except (
        AttributeError,
        LookupError,
        OverflowError,
        RuntimeError,
        TypeError,
        ValueError,
    ) as error:
        raise damaged(path, str(error).partition("\n")[0]) from error
