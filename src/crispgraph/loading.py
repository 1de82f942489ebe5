"""Opening a saved model of any kind."""

import pkgutil
from typing import Any

from crispgraph.core.errors import InputError
from crispgraph.core.model_file import CHECKPOINT, ModelFile, damaged
from crispgraph.core.writing import PathLike

# Each class has a `from_file`, and is imported only for its own kind: not all of them need torch.
_CLASSES = {
    "skeleton": "skeleton.recognizer:Recognizer",
    "node classifier": "graph_learning.node_classifier:NodeClassifier",
    "graph classifier": "graph_learning.graph_classifier:GraphClassifier",
    "node regressor": "graph_learning.node_regressor:NodeRegressor",
    "graph regressor": "graph_learning.graph_regressor:GraphRegressor",
    "shape matcher": "shapes.matcher:ShapeMatcher",
    "shape segmenter": "shapes.segmenter:ShapeSegmenter",
    "matrix completer": "completion.recommender:Recommender",
}
_SIGNS_OF_DAMAGE = (
    AssertionError,
    AttributeError,
    LookupError,
    OverflowError,
    RuntimeError,
    TypeError,
    ValueError,
)


def load(path: PathLike) -> Any:
    """The saved estimator, or a `Recognizer` or `Recommender`. No code in the file is run."""
    return model_in(ModelFile.read(path), path)


def model_in(file: ModelFile, path: PathLike) -> Any:
    """`load`, for a file that has been read already."""
    if file.kind == CHECKPOINT:
        raise InputError(f"{path} is the checkpoint of unfinished training. Run that again.")
    if not isinstance(file.kind, str) or file.kind not in _CLASSES:
        raise InputError(
            f"{path} holds a model of kind {file.kind!r}, which this crispgraph does not know. "
            "Upgrade crispgraph to open it."
        )
    model_class = pkgutil.resolve_name(f"crispgraph.{_CLASSES[file.kind]}")
    try:
        return model_class.from_file(file)
    except _SIGNS_OF_DAMAGE as error:
        raise damaged(path, str(error).partition("\n")[0]) from error
