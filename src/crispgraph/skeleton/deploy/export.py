"""Export to ONNX, by running the one forward pass in a namespace that writes the nodes."""

import json
from pathlib import Path

import numpy as np
import onnx

from crispgraph.core.errors import InputError
from crispgraph.core.file_kinds import ONNX
from crispgraph.core.writing import PathLike, write_atomically
from crispgraph.skeleton.body.order import Memory, fresh_order, keep_order
from crispgraph.skeleton.body.unseen import mark_unseen
from crispgraph.skeleton.deploy.c.export import export_c
from crispgraph.skeleton.deploy.live_export import live_graph
from crispgraph.skeleton.deploy.onnx_graph import OnnxGraph, Value
from crispgraph.skeleton.live.detector import Detector
from crispgraph.skeleton.model.chunking import chunk_means
from crispgraph.skeleton.model.clip_model import ClipModel
from crispgraph.skeleton.model.long_clips import window_count, window_starts

OUTPUTS = ("probabilities", "gesture_score", "familiarity", "embedding")


def export_onnx(model: ClipModel, path: PathLike) -> None:
    """Input `clip`: float32 (frames, joints, coordinates), as a tracker gives them.

    A model that uses speed as a cue also takes the clip's `seconds` (1,), if they are known.

    Outputs: `probabilities` (classes,), `gesture_score` (1,), `familiarity` (1,) and `embedding`.
    """
    xp, frame = OnnxGraph(), model.intake.shape
    clip = xp.input("clip", np.ones((7, *frame), np.float32), ["frames", *frame])
    clip = _in_order(xp, mark_unseen(xp, clip, model.layout), model.layout.people)
    used = xp.take(clip, model.network.anatomy.joints, axis=1)
    seconds = model.profile.period * xp.sum(xp.ones_like(used[:, 0, 0]), axis=0, keepdims=True)
    if model.window:
        results = _over_windows(xp, model, used)
    elif model.is_timed:
        given = xp.optional_input("seconds", np.zeros(1, np.float32))
        results = _outputs(xp, model, used, xp.where(given > 0, given, seconds))
    else:
        results = _outputs(xp, model, used, seconds)
    graph = xp.model(dict(zip(OUTPUTS, results, strict=True)))
    described = {"labels": model.classes_.tolist(), "layout": model.layout.to_dict()}
    onnx.helper.set_model_props(graph, {key: json.dumps(value) for key, value in described.items()})
    write_atomically(path, graph.SerializeToString(), ONNX)


def export_live(detector: Detector, path: PathLike) -> None:
    if is_c(path):
        export_c(live_graph(detector), path)
    else:
        write_atomically(path, live_graph(detector).SerializeToString(), ONNX)


def is_c(path: PathLike) -> bool:
    """Whether the suffix asks for C rather than ONNX. Any other is refused."""
    suffix = Path(path).suffix.lower()
    if suffix not in (".c", ".onnx"):
        raise InputError(f"{path} names no format that can be exported. End it in .onnx or .c.")
    return suffix == ".c"


def _in_order(xp: OnnxGraph, clip: Value, people: int) -> Value:
    def step(memory: Memory, frame: Value) -> tuple[list[Value], Memory]:
        frames, memory = keep_order(xp, memory, frame[None], people)
        return [frames[0]], memory

    return clip if people == 1 else xp.scan(step, fresh_order(1, people, *clip.shape[1:]), clip)[0]


def _outputs(xp: OnnxGraph, model: ClipModel, used: Value, seconds: Value) -> list[Value]:
    network, readout, anatomy = model.network, model.readout, model.network.anatomy
    means = chunk_means(xp, used, network.chunks, anatomy.closeness, anatomy.trims)
    chunks = xp.permute_dims(means, (2, 1, 0))[..., None]
    embeddings, outputs = network.bind(xp)(chunks)
    probabilities = model.probabilities(xp, outputs, chunks, seconds)
    return [
        probabilities[:, 0],
        readout.wholeness(outputs, xp) * xp.max(probabilities, axis=0),
        readout.familiarity(embeddings, outputs, xp),
        embeddings[:, 0],
    ]


def _over_windows(xp: OnnxGraph, model: ClipModel, used: Value) -> list[Value]:
    """The mean of the outputs over the windows in which something is seen."""
    frames = xp.sum(xp.ones_like(used[:, 0, 0]), axis=0)
    count = window_count(xp, frames, model.window)
    bounds = window_starts(xp, xp.count_to(count)[:, None] + np.arange(2), frames, count)

    def step(memory: Memory, own: Value) -> tuple[list[Value], Memory]:
        window = xp.between(used, own)
        seen = xp.astype(~xp.isnan(window[..., :1]), window.dtype)
        seconds = model.profile.period * (own[1:] - own[:1])
        return [xp.max(seen, axis=(0, 1)), *_outputs(xp, model, window, seconds)], memory

    seen, *results = xp.scan(step, {}, bounds)
    return [xp.sum(one * seen, axis=0) / xp.sum(seen, axis=0) for one in results]
