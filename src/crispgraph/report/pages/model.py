"""The part of a report on the model itself: its training, wiring, and the joints that matter."""

from typing import Any

import numpy as np

from crispgraph.report.pages.charts import Chart
from crispgraph.report.pages.sketches import Sketch, clearest_pose
from crispgraph.skeleton.data.dataset import Dataset
from crispgraph.skeleton.recognizer import Recognizer
from crispgraph.skeleton.scoring.evaluation import spelled_as
from crispgraph.skeleton.scoring.importance import joint_importance

CLIPS_A_CLASS, MOST_CLIPS = 10, 200
POSES_TRIED, POSES_TRIED_A_CLASS = 20, 2
NAMED_JOINTS = 3


def model_section(model: Recognizer, examples: Dataset) -> dict[str, Any]:
    losses = model.training.get("losses")
    some = examples.clips[:: -(-len(examples.clips) // POSES_TRIED)]
    sketch = Sketch.of(clearest_pose(some, model.layout), model.layout, 300, 300)
    wiring = _choices if model.network.chooses else _arrows
    return model.facts() | {
        "losses": losses and _loss_chart(losses),
        "sketch": sketch,
        "chooses": model.network.chooses,
        "wiring": [wiring(model, sketch, operator) for operator in model.connectivity_],
        "importance": _importance(model, examples),
    }


def _loss_chart(losses: dict[str, dict[str, Any]]) -> Chart:
    curves, start = {}, 0
    for run, curve in losses.items():
        points = len(curve["loss"])
        curves[run] = start + (np.arange(points) + 0.5) * curve["steps"] / points, curve["loss"]
        start += curve["steps"]
    return Chart.of(curves)


def _arrows(model: Recognizer, sketch: Sketch, operator: np.ndarray) -> dict[str, Any]:
    """From each joint to the one that receives most of its signal; a ring if that is itself."""
    senders = model.joints_
    receivers = senders[abs(operator).argmax(axis=0)]
    keeps = senders == receivers
    return {
        "rings": sketch.at(senders[keeps], senders[keeps]),
        "arcs": sketch.arcs(senders[~keeps], receivers[~keeps]),
    }


def _choices(model: Recognizer, sketch: Sketch, operator: np.ndarray) -> dict[str, Any]:
    """The joint that each node gathers."""
    chosen = model.joints_[operator.argmax(axis=1)]
    joints = np.unique(chosen)
    return {
        "nodes": sketch.at(joints, [np.flatnonzero(chosen == joint) + 1 for joint in joints]),
        "joints": [model.layout.joints[joint] for joint in chosen],
    }


def _importance(model: Recognizer, examples: Dataset) -> list[dict[str, Any]]:
    classes = [str(label) for label in model.classes_.tolist()]
    labels = np.array(spelled_as(classes, examples.labels))
    most = np.clip(MOST_CLIPS // len(classes), 2, CLIPS_A_CLASS)
    members = [[examples.clips[i] for i in np.flatnonzero(labels == c)[:most]] for c in classes]
    targets = np.repeat(range(len(classes)), [len(clips) for clips in members])
    if not len(targets):
        return []
    falls = joint_importance(model, [clip for clips in members for clip in clips], targets)
    entries = []
    for target in np.unique(targets):
        fall = falls[targets == target].mean(axis=0)
        pose = clearest_pose(members[target][:POSES_TRIED_A_CLASS], model.layout)
        sketch = Sketch.of(pose, model.layout, 140, 130)
        leading = model.joints_[np.argsort(-fall)[:NAMED_JOINTS]]
        entries.append(
            {
                "label": classes[target],
                "joints": [model.layout.joints[joint] for joint in leading],
                "sketch": sketch,
                "shares": sketch.at(model.joints_, fall.clip(0) / max(fall.max(), 1e-9)),
            }
        )
    return entries
