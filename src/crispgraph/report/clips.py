"""Plots of one clip: a strip of its poses, or an animation."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from PIL import Image

from crispgraph.report.fonts import typeset
from crispgraph.report.names import line_count, wrapped
from crispgraph.report.palette import BLUE
from crispgraph.report.poses import (
    Bones,
    bounds_of,
    joint_colours,
    seen_bones,
    seen_joints,
    spread_frames,
    upright_view,
)
from crispgraph.report.saving import encoded_animation, encoded_figure, no_glyph_warnings
from crispgraph.skeleton.body.layout import Layout

_STRIP_POSES = 6
_ANIMATION_FRAMES = 100


def draw_pose(
    axes: Axes, pose: np.ndarray, bones: Bones, colours: Sequence[str], width: float = 1.6
) -> None:
    """Draw a pose (joints, 2) with a colour for each joint, leaving out unseen joints."""
    own, seen, drawn = np.array(colours), seen_joints(pose), seen_bones(pose, bones)
    lines = LineCollection(list(pose[drawn]), colors=own[drawn[:, 1]], linewidths=width)
    lines.set(capstyle="round")
    axes.add_collection(lines)
    # Points without bones, such as a face mesh, stay small.
    sizes = np.where(np.isin(np.arange(len(pose)), bones) | (len(pose) < 100), 5, 0.4) * width**2
    x, y = pose[seen].T
    axes.scatter(x, y, s=sizes[seen], c=own[seen], linewidths=0, zorder=3)
    axes.set_aspect("equal")
    axes.autoscale_view()
    axes.set_axis_off()


def _frame_around(axes: Axes, poses: np.ndarray) -> None:
    """Set the limits so that all these poses (…, 2) fit, as frames of one clip should."""
    low, high = bounds_of(poses)
    margin = 0.06 * (high - low).max() or 1
    axes.set(xlim=(low[0] - margin, high[0] + margin), ylim=(low[1] - margin, high[1] + margin))


def clip_picture(clip: np.ndarray, layout: Layout, bones: Bones, title: str) -> bytes:
    """A PNG: the fullest pose with its joints' numbers, beside poses from start to end."""
    view, colours = upright_view(clip, layout), joint_colours(layout)
    fullest = seen_joints(view).sum(axis=1).argmax()
    frames = np.unique(spread_frames(view, _STRIP_POSES))
    figure = Figure(figsize=(12, 6), layout="constrained")
    figure.suptitle(wrapped(title, 100), size=11)
    grid = figure.add_gridspec(2, 4, width_ratios=[2.4, 1, 1, 1])
    large = figure.add_subplot(grid[:, 0])
    draw_pose(large, view[fullest], bones, colours)
    for joint in layout.key_joints or range(len(layout.joints)):
        number = str(joint % layout.joints_per_person)
        large.annotate(number, view[fullest, joint], (3, 3), textcoords="offset points", size=7)
    sides = "; left is blue, right is orange" * (BLUE in colours)
    large.set_title(f"frame {fullest}{sides}", size=9)
    for place, frame in enumerate(frames):
        axes = figure.add_subplot(grid[place // 3, 1 + place % 3])
        draw_pose(axes, view[frame], bones, colours, width=1.1)
        _frame_around(axes, view[frames])
        axes.set_title(f"frame {frame}", size=9)
    return encoded_figure(typeset(figure), "png", dpi=100)


def clip_animation(
    clip: np.ndarray, layout: Layout, bones: Bones, title: str, seconds: float | None = None
) -> bytes:
    """A looping GIF of at most 100 of the frames, lasting `seconds`, or at 30 frames a second."""
    view, colours = upright_view(clip, layout), joint_colours(layout)
    frames, title = range(0, len(clip), -(-len(clip) // _ANIMATION_FRAMES)), wrapped(title, 50)
    height = 4.8 + 0.2 * line_count(title)
    figure = Figure(figsize=(5, height), dpi=90)
    canvas = FigureCanvasAgg(figure)
    axes = figure.add_axes((0.02, 0.02, 0.96, 4.5 / height))
    caption = figure.suptitle(title, size=9)
    typeset(figure)
    images = []
    for frame in frames:
        for drawn in list(axes.collections):
            drawn.remove()
        draw_pose(axes, view[frame], bones, colours)
        _frame_around(axes, view)
        caption.set_text(f"{title}\nframe {frame}")
        with no_glyph_warnings():
            canvas.draw()
        images.append(Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB"))
    milliseconds = int(np.clip(1000 * (seconds or len(clip) / 30) / len(frames), 20, 500))
    return encoded_animation(images, milliseconds)
