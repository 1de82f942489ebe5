"""Drawing skeletons: one pose, a strip of poses from a clip, or an animation."""

import io
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from PIL import Image

from crispgraph.skeleton.body.layout import Layout, name_key

Bones = Sequence[tuple[int, int]]
BLUE, ORANGE, GREY = "#2467a8", "#d9730d", "#55606b"
_PEOPLE = (GREY, "#2e8b57", "#8e44ad", "#b03a48")
_STRIP_POSES = 6
_ANIMATION_FRAMES = 100
_TOPS = ("head", "nose", "neck", "middlefingermcp", "middlemcp", "middlebase")
_BOTTOMS = ("hip", "pelvis", "spinebase", "torso", "shoulder", "wrist")


def upright_view(clip: np.ndarray, layout: Layout | None = None) -> np.ndarray:
    """The clip (frames, joints, 2) as seen from where it shows most, with its top at the top.

    A 2D clip is at most flipped. Without telling names, a 3D clip stands on its longest axis.
    """
    people = layout.people if layout else 1
    persons = clip.reshape(len(clip) * people, -1, clip.shape[-1]).astype(float)
    up = _named_up(persons, layout.one_person().joints) if layout else None
    # MediaPipe's depth is a guess, on a different scale for each part, so show what it saw.
    if clip.shape[-1] == 2 or (layout and layout.name.startswith("mediapipe")):
        # Trackers of images count y downwards.
        is_hand = layout is not None and "hand" in layout.name and "pose" not in layout.name
        up = None if is_hand else up
        return clip[..., :2] * [1, -1 if up is None or up[1] < 0 else 1]
    if up is None:
        up = np.eye(3)[_scatter(persons).diagonal().argmax()]
    elif abs(up).max() > 0.8 * np.linalg.norm(up):
        # Keep the recording's own vertical, so that leaning and bending show as such.
        up = np.sign(up) * (abs(up) == abs(up).max())
    up = up / np.linalg.norm(up)
    level = np.linalg.svd(up[None])[2][1:]
    across = np.linalg.eigh(level @ _scatter(clip.astype(float)) @ level.T)[1][:, -1] @ level
    across *= np.sign(across[abs(across).argmax()])
    return clip @ np.stack([across, up], axis=1)


def _mean(points: np.ndarray, axis: int) -> np.ndarray:
    counts = (~np.isnan(points)).sum(axis)
    return np.nansum(points, axis) / np.where(counts, counts, np.nan)


def _scatter(poses: np.ndarray) -> np.ndarray:
    offsets = np.nan_to_num(poses - _mean(poses, 1)[:, None]).reshape(-1, poses.shape[-1])
    return offsets.T @ offsets


def _named_up(persons: np.ndarray, names: Sequence[str]) -> np.ndarray | None:
    keys = list(map(name_key, names))
    for top in _TOPS:
        for bottom in _BOTTOMS:
            ends = [[i for i, key in enumerate(keys) if word in key] for word in (top, bottom)]
            if all(ends):
                up = _mean(_mean(persons[:, ends[0]], 1) - _mean(persons[:, ends[1]], 1), 0)
                if np.linalg.norm(up) > 0:
                    return up
    return None


def joint_colors(layout: Layout) -> list[str]:
    """Left joints blue and right ones orange; the others in a colour for each person."""
    colors = [_PEOPLE[j // layout.joints_per_person % 4] for j in range(len(layout.joints))]
    for joint, other in enumerate(layout.mirrored_order()):
        # Of two names that differ only in their side, the one with the "l" sorts first.
        if other != joint:
            is_left = layout.joints[joint].casefold() < layout.joints[other].casefold()
            colors[joint] = BLUE if is_left else ORANGE
    return colors


def draw_pose(
    axes: Axes,
    pose: np.ndarray,
    bones: Bones,
    *,
    color: str | Sequence[str] = GREY,
    alpha: float = 1.0,
    width: float = 1.6,
    labels: Sequence[str] | None = None,
) -> None:
    """Draw a pose (joints, 2), leaving out unseen joints. `color` may hold one for each joint."""
    colors = np.array([color] * len(pose) if isinstance(color, str) else color)
    seen = ~np.isnan(pose).any(axis=1)
    drawn = np.array([bone for bone in bones if seen[list(bone)].all()], int).reshape(-1, 2)
    lines = LineCollection(list(pose[drawn]), colors=colors[drawn[:, 1]], linewidths=width)
    lines.set(alpha=alpha, capstyle="round")
    axes.add_collection(lines)
    # Points without bones, such as a face mesh, stay small.
    sizes = np.where(np.isin(np.arange(len(pose)), bones) | (len(pose) < 100), 5, 0.4) * width**2
    x, y = pose[seen].T
    axes.scatter(x, y, s=sizes[seen], c=colors[seen], alpha=alpha, linewidths=0, zorder=3)
    for label, point in zip(labels or (), pose, strict=False):
        axes.annotate(label, point, (3, 3), textcoords="offset points", size=7, parse_math=False)
    axes.set_aspect("equal")
    axes.autoscale_view()
    axes.set_axis_off()


def frame_around(axes: Axes, poses: np.ndarray) -> None:
    """Set the limits so that all these poses (…, 2) fit, as frames of one clip should."""
    points = poses.reshape(-1, 2)
    low, high = np.nan_to_num(np.fmin.reduce(points)), np.nan_to_num(np.fmax.reduce(points))
    margin = 0.06 * (high - low).max() or 1
    axes.set(xlim=(low[0] - margin, high[0] + margin), ylim=(low[1] - margin, high[1] + margin))


def clip_picture(clip: np.ndarray, layout: Layout, bones: Bones, title: str) -> bytes:
    """A PNG: the fullest pose with its joints' numbers, beside poses from start to end."""
    view, colors = upright_view(clip, layout), joint_colors(layout)
    counts = (~np.isnan(view[..., 0])).sum(axis=1)
    filled = np.flatnonzero(counts)
    frames = np.unique(filled[np.linspace(0, len(filled) - 1, _STRIP_POSES).round().astype(int)])
    figure = Figure(figsize=(12, 6), dpi=100, layout="constrained")
    figure.suptitle(title, parse_math=False, size=11)
    grid = figure.add_gridspec(2, 4, width_ratios=[2.4, 1, 1, 1])
    size, shown = layout.joints_per_person, set(layout.key_joints or range(len(layout.joints)))
    numbers = [str(joint % size) * (joint in shown) for joint in range(len(layout.joints))]
    large = figure.add_subplot(grid[:, 0])
    draw_pose(large, view[counts.argmax()], bones, color=colors, labels=numbers)
    large.set_title(
        f"frame {counts.argmax()}; left is blue, right is orange"
        if BLUE in colors
        else f"frame {counts.argmax()}",
        size=9,
    )
    for place, frame in enumerate(frames):
        axes = figure.add_subplot(grid[place // 3, 1 + place % 3])
        draw_pose(axes, view[frame], bones, color=colors, width=1.1)
        frame_around(axes, view[frames])
        axes.set_title(f"frame {frame}", size=9)
    picture = io.BytesIO()
    figure.savefig(picture, format="png")
    return picture.getvalue()


def clip_animation(
    clip: np.ndarray, layout: Layout, bones: Bones, title: str, seconds: float | None = None
) -> bytes:
    """A looping GIF of at most 100 of the frames, lasting `seconds`, or at 30 frames a second."""
    view, colors = upright_view(clip, layout), joint_colors(layout)
    frames = range(0, len(clip), -(-len(clip) // _ANIMATION_FRAMES))
    figure = Figure(figsize=(5, 5), dpi=90)
    canvas, axes = FigureCanvasAgg(figure), figure.add_axes((0.02, 0.02, 0.96, 0.9))
    caption = figure.suptitle("", parse_math=False, size=9)
    images = []
    for frame in frames:
        for drawn in list(axes.collections):
            drawn.remove()
        draw_pose(axes, view[frame], bones, color=colors)
        frame_around(axes, view)
        caption.set_text(f"{title}\nframe {frame}")
        canvas.draw()
        images.append(Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB"))
    milliseconds = int(np.clip(1000 * (seconds or len(clip) / 30) / len(frames), 20, 500))
    movie = io.BytesIO()
    images[0].save(
        movie, "GIF", save_all=True, append_images=images[1:], duration=milliseconds, loop=0
    )
    return movie.getvalue()
