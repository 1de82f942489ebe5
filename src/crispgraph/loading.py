"""Opening a saved model of any kind."""

from importlib import import_module
from typing import Any

from crispgraph.core.errors import InputError
from crispgraph.core.model_file import ModelFile
from crispgraph.core.writing import PathLike

# Each module has a `load`, and is imported only for its own kind: skeleton models need no torch.
_LOADERS = {
    "skeleton": "crispgraph.skeleton.recognizer",
    "node classifier": "crispgraph.graph_learning.loading",
    "graph classifier": "crispgraph.graph_learning.loading",
    "shape matcher": "crispgraph.shapes.matcher",
    "matrix completer": "crispgraph.completion.completer",
}


def load(path: PathLike) -> Any:
    """The saved estimator, or for skeletons a `Recognizer`. No code in the file is run."""
    kind = ModelFile.read(path).kind
    if not isinstance(kind, str) or kind not in _LOADERS:
        raise InputError(
            f"{path} holds a model of kind {kind!r}, which this crispgraph does not know. "
            "Upgrade crispgraph to open it."
        )
    return import_module(_LOADERS[kind]).load(path)
