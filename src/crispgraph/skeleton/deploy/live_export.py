"""The live step as one ONNX graph, whose state the caller keeps."""

import json
import math

import numpy as np
import onnx

from crispgraph.core.names import name_key
from crispgraph.skeleton.body.layout import Layout
from crispgraph.skeleton.body.layouts import BUILT_IN, FACE, HAND, POSE
from crispgraph.skeleton.data.clips import LARGEST_COORDINATE
from crispgraph.skeleton.deploy.onnx_graph import OnnxGraph
from crispgraph.skeleton.live.clock import flushing_seconds
from crispgraph.skeleton.live.detector import Detector
from crispgraph.skeleton.live.step import current, fresh_state, step

MEANINGS = {
    "event": ["index in labels, or -1", "confidence", "seconds since start", "seconds since end"],
    "current": ["index in labels, or -1", "confidence", "seconds so far"],
}
_LONGEST_ELAPSED = 1e9


@np.errstate(all="ignore")  # the graph's examples take both branches with a fresh state
def live_graph(detector: Detector) -> onnx.ModelProto:
    """From `frame`, `elapsed` and `state` to `event`, `current` and `next_state`."""
    xp, model, fresh = OnnxGraph(), detector.model, fresh_state(detector, 1)
    stops = np.cumsum([array.size for array in fresh.values()]).tolist()
    frame = xp.input("frame", np.ones(model.intake.shape, np.float32))
    elapsed = xp.input("elapsed", np.ones(1, np.float32))
    packed = xp.input("state", np.zeros(stops[-1], np.float32))
    state = {
        name: xp.reshape(packed[stop - array.size : stop], array.shape)
        for (name, array), stop in zip(fresh.items(), stops, strict=True)
    }
    # A graph cannot refuse a number, and one bad one must not spoil the state for good.
    frame = xp.where(xp.abs(frame) <= LARGEST_COORDINATE, frame, math.nan)
    elapsed = xp.minimum(xp.where(elapsed > 0, elapsed, 0.0), _LONGEST_ELAPSED)

    event, state = step(xp, detector, state, frame[None], elapsed[None])
    graph = xp.model(
        {
            "event": event[0],
            "current": current(xp, detector, state)[0],
            "next_state": xp.concat([xp.reshape(state[name], (-1,)) for name in fresh], axis=0),
        }
    )
    described = MEANINGS | {
        "labels": detector.labels,
        "layout": model.layout.to_dict(),
        "built_in": model.layout.name in BUILT_IN,
        "mediapipe": _in_mediapipe(model.layout.one_person()),
        "shape": model.intake.shape,
        "state_size": stops[-1],
        "threshold": detector.threshold,
        "background": detector.background,
        "period": detector.period,
        "flush": flushing_seconds(detector),
        "reading": {name: value for name, value in model.reading.items() if name != "layout"},
    }
    onnx.helper.set_model_props(graph, {key: json.dumps(value) for key, value in described.items()})
    return graph


def _in_mediapipe(person: Layout) -> list[tuple[str, int]] | None:
    """The part of a MediaPipe result that holds each joint, and its index there."""
    alone = {"hand": HAND, "pose": POSE, "face": FACE}
    together = {"pose": POSE, "face": FACE, "left_hand": HAND, "right_hand": HAND}
    tables = [
        {name_key(name): (part, at) for at, name in enumerate(alone[part].joints)}
        for part in ("hand", "pose")
    ]
    tables.append(
        {
            name_key(f"{part}_{word}"): (part, at)
            for part, layout in together.items()
            for at, name in enumerate(layout.joints)
            for word in (name, at)
        }
    )
    keys = list(map(name_key, person.joints))
    for table in tables:
        if all(key in table for key in keys):
            return [table[key] for key in keys]
    # Where the names do not tell, the order must.
    count = person.picked_from or len(keys)
    for part, layout in alone.items():
        if person.name not in BUILT_IN and count == len(layout.joints):
            return [(part, at) for at in person.picked or range(count)]
    return None
