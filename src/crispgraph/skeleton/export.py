"""Export to ONNX, by running the one forward pass on ndonnx's symbolic arrays."""

import json

import ndonnx as xp
import onnx

from crispgraph.core.writing import PathLike, write_atomically
from crispgraph.skeleton.chunking import chunk_means
from crispgraph.skeleton.recognizer import Recognizer


def export_onnx(model: Recognizer, path: PathLike) -> None:
    write_atomically(path, build_onnx(model).SerializeToString())


def build_onnx(model: Recognizer) -> onnx.ModelProto:
    """Input `clip`: float32 (frames, joints, coordinates), NaN where a joint is not seen.

    Outputs: `probabilities` (classes,), `familiarity` (1,) and `embedding` (features,).
    """
    network, anatomy = model.network, model.network.anatomy
    clip = xp.argument(
        shape=("frames", len(model.layout.joints), model.dimensions), dtype=xp.float32
    )
    used = xp.take(clip, xp.asarray(anatomy.joints), axis=1)
    means = chunk_means(xp, used, network.chunks, xp.asarray(anatomy.closeness))
    chunks = xp.permute_dims(means, (2, 1, 0))[..., None]
    embeddings, logits = network.bind(xp)(chunks)
    outputs = {
        "probabilities": model.probabilities(xp, logits)[:, 0],
        "familiarity": xp.max(model.gesture_scores(xp, logits), axis=0),
        "embedding": embeddings[:, 0],
    }
    graph = xp.build({"clip": clip}, outputs)
    graph.producer_name = "crispgraph"
    described = {"labels": model.classes_.tolist(), "layout": model.layout.to_dict()}
    onnx.helper.set_model_props(graph, {key: json.dumps(value) for key, value in described.items()})
    return graph
