"""Export to ONNX, by running the one forward pass in a namespace that writes the nodes."""

import json

import numpy as np
import onnx

from crispgraph.core.file_kinds import ONNX
from crispgraph.core.writing import PathLike, write_atomically
from crispgraph.skeleton.deploy.onnx_graph import OnnxGraph, Value
from crispgraph.skeleton.model.chunking import chunk_means
from crispgraph.skeleton.model.clip_model import ClipModel


def export_onnx(model: ClipModel, path: PathLike) -> None:
    """Input `clip`: float32 (frames, joints, coordinates), NaN where a joint is not seen.

    Outputs: `probabilities` (classes,), `gesture_score` (1,), `familiarity` (1,) and `embedding`.
    """
    xp, network, readout = OnnxGraph(), model.network, model.readout
    frame = len(model.layout.joints), model.dimensions
    clip = Value(xp, "clip", np.zeros((50, *frame), np.float32))
    used = xp.take(clip, network.anatomy.joints, axis=1)
    means = chunk_means(xp, used, network.chunks, network.anatomy.closeness)
    embeddings, outputs = network.bind(xp)(xp.permute_dims(means, (2, 1, 0))[..., None])
    results = {
        "probabilities": readout.probabilities(outputs, xp)[:, 0],
        "gesture_score": readout.gesture_score(outputs, xp),
        "familiarity": readout.familiarity(embeddings, outputs, xp),
        "embedding": embeddings[:, 0],
    }
    graph = xp.model(clip, ["frames", *frame], results)
    described = {"labels": model.classes_.tolist(), "layout": model.layout.to_dict()}
    onnx.helper.set_model_props(graph, {key: json.dumps(value) for key, value in described.items()})
    write_atomically(path, graph.SerializeToString(), ONNX)
