"""The report's pictures, as PNG data addresses. Class names stay in the page, as text."""

from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import FancyArrowPatch

from crispgraph.report.clips import BLUE, GREY, ORANGE, draw_pose, frame_around, upright_view
from crispgraph.report.saving import address_of
from crispgraph.skeleton.body.layout import Layout

PALE = "#c3c9cf"
STRIP_POSES = 5


def _canvas(width: float, height: float) -> tuple[Figure, Axes]:
    figure = Figure(figsize=(width, height))
    return figure, figure.add_axes((0, 0, 1, 1))


def _used(clip: np.ndarray, layout: Layout) -> np.ndarray:
    view = upright_view(clip, layout)
    if layout.key_joints:
        view[:, np.setdiff1d(range(view.shape[1]), layout.key_joints)] = np.nan
    return view


def fullest_pose(clip: np.ndarray, layout: Layout) -> np.ndarray:
    """In 2D: of the frames with the most joints seen, the middle one."""
    view = _used(clip, layout)
    counts = (~np.isnan(view[..., 0])).sum(axis=1)
    frames = np.flatnonzero(counts == counts.max())
    return view[frames[len(frames) // 2]]


def loss_curves(losses: dict[str, dict[str, Any]]) -> str:
    figure = Figure(figsize=(6.5, 2.6), layout="constrained")
    axes, start = figure.add_subplot(), 0
    for run, curve in losses.items():
        points = len(curve["loss"])
        steps = start + (np.arange(points) + 0.5) * curve["steps"] / points
        axes.plot(steps, curve["loss"], ORANGE if run == "rehearsal" else BLUE, label=run)
        start += curve["steps"]
    axes.set(xlabel="step", ylabel="training loss")
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False)
    return address_of(figure)


def pose_strip(clip: np.ndarray, layout: Layout) -> str:
    """Poses from the clip's start to its end, from left to right."""
    view = _used(clip, layout)
    seen = np.flatnonzero(~np.isnan(view).all(axis=(1, 2)))
    poses = view[seen[np.linspace(0, len(seen) - 1, STRIP_POSES).round().astype(int)]]
    pitch = 1.1 * (np.nanmax(poses[..., 0]) - np.nanmin(poses[..., 0]))
    poses[..., 0] += pitch * np.arange(STRIP_POSES)[:, None]
    figure, axes = _canvas(5, 1.5)
    for pose in poses:
        draw_pose(axes, pose, layout.bones, color=GREY, width=1.0)
    frame_around(axes, poses)
    return address_of(figure)


def wiring_picture(
    pose: np.ndarray, layout: Layout, joints: np.ndarray, operator: np.ndarray
) -> str:
    """An arrow from each joint to the one that receives most of its signal; a ring for itself."""
    figure, axes = _canvas(3, 3.2)
    draw_pose(axes, pose, layout.bones, color=PALE, width=2.2)
    for sender, receiver in zip(joints, joints[np.abs(operator).argmax(axis=0)], strict=True):
        if sender == receiver:
            axes.scatter(
                pose[sender, 0], pose[sender, 1], s=90, facecolors="none", edgecolors=BLUE, zorder=4
            )
        elif not np.isnan(pose[[sender, receiver]]).any():
            arrow = FancyArrowPatch(
                pose[sender], pose[receiver], arrowstyle="-|>", connectionstyle="arc3,rad=0.2"
            )
            arrow.set(color=ORANGE, mutation_scale=10, linewidth=1, zorder=4)
            axes.add_patch(arrow)
    frame_around(axes, pose)
    return address_of(figure)


def choices_picture(pose: np.ndarray, layout: Layout, chosen: np.ndarray) -> str:
    """The joint that each node gathers, with the numbers of the nodes that do."""
    figure, axes = _canvas(3, 3.2)
    draw_pose(axes, pose, layout.bones, color=PALE, width=2.2)
    for joint in np.unique(chosen):
        if not np.isnan(pose[joint]).any():
            x, y = pose[joint, :2]
            axes.scatter(x, y, s=70, color=ORANGE, zorder=4)
            nodes = ", ".join(map(str, np.flatnonzero(chosen == joint) + 1))
            axes.annotate(nodes, (x, y), (6, 4), textcoords="offset points", zorder=5)
    frame_around(axes, pose)
    return address_of(figure)


def importance_picture(
    pose: np.ndarray, layout: Layout, joints: np.ndarray, importance: np.ndarray
) -> str:
    figure, axes = _canvas(1.4, 1.4)
    draw_pose(axes, pose, layout.bones, color=PALE, width=1.0)
    shares = np.maximum(importance, 0) / max(importance.max(), 1e-9)
    colors = colormaps["OrRd"](0.2 + 0.75 * shares)
    axes.scatter(
        pose[joints, 0], pose[joints, 1], s=60 * shares**2, c=colors, linewidths=0, zorder=4
    )
    frame_around(axes, pose)
    return address_of(figure)
