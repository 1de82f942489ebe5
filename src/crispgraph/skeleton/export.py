"""Export to ONNX, by tracing the one forward pass as torch runs it."""

import json
import logging
import warnings

import array_api_compat.torch as xp
import onnx
import torch

from crispgraph.core.writing import PathLike, write_atomically
from crispgraph.skeleton.chunking import chunk_means
from crispgraph.skeleton.recognizer import Recognizer

OPSET = 18


class _WholePass(torch.nn.Module):
    def __init__(self, model: Recognizer) -> None:
        super().__init__()
        self.model = model
        self.network = model.network.bind(xp)
        self.closeness = torch.from_numpy(model.network.anatomy.closeness)

    def forward(self, clip: torch.Tensor) -> tuple[torch.Tensor, ...]:
        used = clip.index_select(1, self.network.anatomy["joints"])
        means = chunk_means(xp, used, self.network.chunks, self.closeness)
        embeddings, outputs = self.network(means.permute(2, 1, 0)[..., None])
        readout = self.model.readout
        return (
            readout.probabilities(outputs, xp)[:, 0],
            readout.gesture_score(outputs, xp),
            readout.familiarity(embeddings, outputs, xp),
            embeddings[:, 0],
        )


def export_onnx(model: Recognizer, path: PathLike) -> None:
    """Input `clip`: float32 (frames, joints, coordinates), NaN where a joint is not seen.

    Outputs: `probabilities` (classes,), `gesture_score` (1,), `familiarity` (1,) and `embedding`.
    """
    # The exporter reports on its own internals, and on torchvision's absence.
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            _WholePass(model).eval(),
            (torch.zeros(50, len(model.layout.joints), model.dimensions),),
            input_names=["clip"],
            output_names=["probabilities", "gesture_score", "familiarity", "embedding"],
            dynamic_shapes=({0: "frames"},),
            opset_version=OPSET,
            verbose=False,
        )
    assert program is not None
    graph = program.model_proto
    # These hold stack traces, with the paths of the exporting machine.
    for part in (graph.graph, *graph.graph.node, *graph.graph.value_info, *graph.graph.initializer):
        del part.metadata_props[:]
    described = {"labels": model.classes_.tolist(), "layout": model.layout.to_dict()}
    onnx.helper.set_model_props(graph, {key: json.dumps(value) for key, value in described.items()})
    write_atomically(path, graph.SerializeToString())
