"""The report on a skeleton model and its scores."""

from typing import Any

import numpy as np

from crispgraph.core.writing import PathLike
from crispgraph.report.pages import sketches
from crispgraph.report.pages.live import live_section
from crispgraph.report.pages.page import write_page
from crispgraph.skeleton.data.dataset import Dataset
from crispgraph.skeleton.recognizer import Recognizer
from crispgraph.skeleton.scoring.evaluation import Evaluation, spelled_as
from crispgraph.skeleton.scoring.importance import joint_importance
from crispgraph.skeleton.scoring.metrics import confusion_matrix
from crispgraph.skeleton.scoring.trial import Trial

WORST_MISTAKES = 8
CLIPS_A_CLASS = 10
NAMED_JOINTS = 3


def write_report(
    path: PathLike,
    title: str,
    model: Recognizer,
    examples: Dataset,
    scored: tuple[str, Evaluation] | None,
    live: tuple[str, Trial, Trial] | None = None,
) -> None:
    """`scored` is a heading and an evaluation, and `live` what `live_section` takes. `examples`
    show which joints matter."""
    losses = model.training.get("losses")
    write_page(
        path,
        "skeleton.html",
        title=title,
        facts=model.facts(),
        scored=scored and _scored(model, *scored),
        live=live and live_section(*live),
        curves=losses and sketches.loss_curves(losses),
        wiring=_wiring(model, examples),
        chooses=model.network.chooses,
        importance=_importance(model, examples),
    )


def _scored(model: Recognizer, heading: str, evaluation: Evaluation) -> dict[str, Any]:
    labels = evaluation.classes + evaluation.unknown_labels
    truth, predicted = evaluation.truth.tolist(), evaluation.predicted.tolist()
    wrong = np.flatnonzero(evaluation.truth != evaluation.predicted)
    worst = wrong[np.argsort(-evaluation.confidences[wrong])][:WORST_MISTAKES]
    return {
        "heading": heading,
        **evaluation.summary(),
        "labels": labels,
        "confusion": confusion_matrix(truth, predicted, labels).tolist(),
        "mistakes": [
            {
                "source": evaluation.data.sources[row],
                "truth": truth[row],
                "predicted": predicted[row],
                "confidence": evaluation.confidences[row],
                "picture": sketches.pose_strip(evaluation.data.clips[row], model.layout),
            }
            for row in worst
        ],
    }


def _wiring(model: Recognizer, examples: Dataset) -> list[tuple[str, list[str]]]:
    """A picture of each matrix, and the names of the joints that it chooses, if it does."""
    clips = examples.clips[:: -(-len(examples.clips) // 50)]
    pose = max((sketches.fullest_pose(clip, model.layout) for clip in clips), key=_legibility)
    if model.network.chooses:
        return [
            (
                sketches.choices_picture(pose, model.layout, own),
                [model.layout.joints[j] for j in own],
            )
            for own in model.joints_[model.connectivity_.argmax(axis=2)]
        ]
    return [
        (sketches.wiring_picture(pose, model.layout, model.joints_, operator), [])
        for operator in model.connectivity_
    ]


def _legibility(pose: np.ndarray) -> tuple[int, float]:
    """Most joints seen, then least crowded."""
    points = pose[~np.isnan(pose).any(axis=1)]
    distances = np.sort(np.linalg.norm(points[:, None] - points, axis=-1), axis=1)
    return len(points), float(np.sqrt(distances[:, :2] / (distances.max() or 1)).sum())


def _importance(model: Recognizer, examples: Dataset) -> list[dict[str, Any]]:
    classes = [str(label) for label in model.classes_.tolist()]
    labels = np.array(spelled_as(classes, examples.labels))
    members = [np.flatnonzero(labels == label)[:CLIPS_A_CLASS] for label in classes]
    targets = np.repeat(range(len(classes)), [len(rows) for rows in members])
    if not len(targets):
        return []
    falls = joint_importance(model, [examples.clips[i] for i in np.concatenate(members)], targets)
    entries = []
    for target in np.unique(targets):
        importance = falls[targets == target].mean(axis=0)
        poses = (sketches.fullest_pose(examples.clips[i], model.layout) for i in members[target])
        pose = max(poses, key=_legibility)
        leading = model.joints_[np.argsort(-importance)[:NAMED_JOINTS]]
        entries.append(
            {
                "label": classes[target],
                "joints": [model.layout.joints[joint] for joint in leading],
                "picture": sketches.importance_picture(
                    pose, model.layout, model.joints_, importance
                ),
            }
        )
    return entries
