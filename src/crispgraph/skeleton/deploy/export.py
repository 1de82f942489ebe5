"""Export to ONNX, by running the one forward pass in a namespace that writes the nodes."""

import json
import math
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import onnx

from crispgraph.core.arrays import Arrays, when
from crispgraph.core.errors import InputError
from crispgraph.core.file_kinds import ONNX
from crispgraph.core.writing import PathLike, write_atomically
from crispgraph.skeleton.body.order import Memory, fresh_order, keep_order
from crispgraph.skeleton.body.unseen import mark_unseen
from crispgraph.skeleton.deploy.c.export import export_c
from crispgraph.skeleton.deploy.live_export import live_graph
from crispgraph.skeleton.deploy.onnx_graph import OnnxGraph, Value
from crispgraph.skeleton.live.detector import Detector
from crispgraph.skeleton.model.chunking import chunk_means, frame_weights
from crispgraph.skeleton.model.clip_model import ClipModel
from crispgraph.skeleton.model.long_clips import window_count, window_starts

OUTPUTS = ("probabilities", "gesture_score", "familiarity", "embedding")
_FEW = 200


class _OneClipGraph(OnnxGraph):
    """ONNX Runtime loops over the last axis, which for one clip is 1. So that axis is left out."""

    def apply(self, kind: str, function: Callable[..., np.ndarray], *operands: Any) -> Value:
        shapes = [one.shape if isinstance(one, Value) else np.shape(one) for one in operands]
        spreads = len(set(shapes)) > 1 and max(map(math.prod, shapes)) > _FEW
        if kind == "MatMul" or not spreads or any(shape[-1:] > (1,) for shape in shapes):
            return super().apply(kind, function, *operands)
        flatter = [self._without_last(one) for one in operands]
        return super().apply(kind, function, *flatter)[..., None]

    def sum(self, values: Value, axis: Any, keepdims: bool = False) -> Value:
        if values.shape[-1] > 1 or axis != len(values.shape) - 2:
            return super().sum(values, axis, keepdims)
        return super().sum(self._without_last(values), axis, keepdims)[..., None]

    def _without_last(self, values: Any) -> Any:
        if not isinstance(values, Value):
            return values[..., 0] if np.ndim(values) else values
        if not values.shape:
            return values
        return self.node("Squeeze", values.example[..., 0], values, np.array([-1]))


def export_onnx(model: ClipModel, path: PathLike) -> None:
    """Input `clip`: float32 (frames, joints, coordinates), as a tracker gives them.

    A model that uses speed as a cue also takes the clip's `seconds` (1,), if they are known.

    Outputs: `probabilities` (classes,), `gesture_score` (1,), `familiarity` (1,) and `embedding`.
    """
    xp, frame = _OneClipGraph(), model.intake.shape
    clip = xp.input("clip", np.ones((7, *frame), np.float32), ["frames", *frame])
    if model.layout.people > 1 or model.window:
        clip = _in_order(xp, mark_unseen(xp, clip, model.layout), model.layout.people)
    seconds = model.profile.period * xp.sum(_ones(xp, clip), axis=0, keepdims=True)
    if model.window:
        results = _over_windows(xp, model, clip)
    elif model.is_timed:
        given = xp.optional_input("seconds", np.zeros(1, np.float32))
        results = _outputs(xp, model, clip, xp.where(given > 0, given, seconds))
    else:
        results = _outputs(xp, model, clip, seconds)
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


def _outputs(xp: OnnxGraph, model: ClipModel, clip: Value, seconds: Value) -> list[Value]:
    network, readout = model.network, model.readout
    chunks = _chunks(xp, model, clip)
    embeddings, outputs = network.bind(xp)(chunks)
    probabilities = model.probabilities(xp, outputs, chunks, seconds)
    return [
        probabilities[:, 0],
        readout.wholeness(outputs, xp) * xp.max(probabilities, axis=0),
        readout.familiarity(embeddings, outputs, xp),
        embeddings[:, 0],
    ]


def _chunks(xp: OnnxGraph, model: ClipModel, clip: Value) -> Value:
    """Finding and bridging gaps is most of the work, so a clip that can have none skips it."""
    count, anatomy, counted = model.network.chunks, model.network.anatomy, _ones(xp, clip)
    rows = xp.reshape(_used(xp, model, clip), (-1, len(anatomy.joints) * model.dimensions))
    # The sums may be long, so their terms are kept small.
    means = frame_weights(xp, xp.cumulative_sum(counted), count) @ (rows - rows[:1]) + rows[:1]
    means = xp.permute_dims(xp.reshape(means, (count, -1, model.dimensions)), (2, 1, 0))

    def bridge(_: Arrays) -> Arrays:
        marked = clip if model.layout.people > 1 else mark_unseen(xp, clip, model.layout)
        frames = xp.permute_dims(_used(xp, model, marked), (2, 1, 0))[None]
        own = None if anatomy.trims else counted[None, None, None]
        return {"means": chunk_means(xp, frames, count, anatomy.closeness, own)[0]}

    is_plain = xp.astype(xp.abs(rows * (rows + 1)) > 0, rows.dtype)  # not 0, −1 or NaN
    return when(xp, xp.min(is_plain, axis=(0, 1)) < 1, bridge, {"means": means})["means"][..., None]


def _used(xp: OnnxGraph, model: ClipModel, clip: Value) -> Value:
    joints = model.network.anatomy.joints
    return xp.take(clip, joints, axis=1) if len(joints) < clip.shape[1] else clip


def _ones(xp: OnnxGraph, clip: Value) -> Value:
    return xp.ones_like(clip[:, 0, 0])


def _over_windows(xp: OnnxGraph, model: ClipModel, clip: Value) -> list[Value]:
    """The mean of the outputs over the windows in which something is seen."""
    frames = xp.sum(_ones(xp, clip), axis=0)
    count = window_count(xp, frames, model.window)
    bounds = window_starts(xp, xp.count_to(count)[:, None] + np.arange(2), frames, count)

    def step(memory: Memory, own: Value) -> tuple[list[Value], Memory]:
        window = xp.between(clip, own)
        seen = xp.astype(~xp.isnan(_used(xp, model, window)[..., :1]), window.dtype)
        seconds = model.profile.period * (own[1:] - own[:1])
        return [xp.max(seen, axis=(0, 1)), *_outputs(xp, model, window, seconds)], memory

    seen, *results = xp.scan(step, {}, bounds)
    return [xp.sum(one * seen, axis=0) / xp.sum(seen, axis=0) for one in results]
