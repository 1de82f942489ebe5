"""From frames to ticks: bridging unseen joints, and averaging a few frames.

The state has the last whole `pose`, with the `trust` left in each joint: 1 while it is seen. The
open tick has the `total` of `taken` poses, the `shake` between them, and is `filled` for so many
frames at the training rate.
"""

from functools import partial

import numpy as np

from crispgraph.core.arrays import Array, Arrays, Namespace, when
from crispgraph.skeleton.live.clock import BREAK_SECONDS
from crispgraph.skeleton.live.detector import Detector
from crispgraph.skeleton.model.chunking import borrow

_SUMS = ("total", "taken", "shake", "filled")
# A tick closes at the frame nearest to its end. A half would tie at simple ratios of frame rates.
_NEAREST = 0.45
_ONES = np.ones((3, 1), np.float32)


def shapes(detector: Detector) -> dict[str, tuple[int, ...]]:
    joints = len(detector.model.network.anatomy.joints)
    pose = joints, detector.model.dimensions
    return dict.fromkeys(_SUMS, (1,)) | {"total": pose, "pose": pose, "trust": (joints, 1)}


def seen_joints(xp: Namespace, frames: Array) -> tuple[Array, Array]:
    """Marked frames with zeros for their NaN, and 1 for each seen joint: (tracks, joints, 1)."""
    unseen = xp.isnan(frames)
    return xp.where(unseen, 0.0, frames), xp.astype(~unseen[:, :, :1], frames.dtype)


def gather(
    xp: Namespace,
    detector: Detector,
    state: Arrays,
    frames: Array,
    seen: Array,
    is_seen: Array,
    advance: Array,
) -> Arrays:
    """Add a frame to the open tick. One in which nobody is seen only lengthens it."""
    before = {"before": state["pose"], "trusted": state["trust"], "pace": state["pace"]}
    bridged = when(
        xp,
        xp.min(seen, axis=1) < 1,
        partial(_bridged, xp, detector.model.network.anatomy.closeness),
        before | {"pose": frames, "trust": seen},
    )
    pose, counts = bridged["pose"], xp.astype(is_seen, frames.dtype)
    steps = pose - state["pose"]
    squares = ((steps * steps) @ _ONES[: steps.shape[2]]) * xp.floor(state["trust"])
    stride = xp.maximum(advance, 1.0)
    return {
        "pose": pose,
        "trust": bridged["trust"],
        "total": state["total"] + pose * counts[:, :, None],
        "taken": state["taken"] + counts,
        "shake": state["shake"] + xp.max(squares, axis=1) / (stride * stride),
        "filled": state["filled"] + advance,
    }


def is_full(detector: Detector, state: Arrays, advance: Array) -> Array:
    return state["filled"] + _NEAREST * advance >= detector.tick


def close(xp: Namespace, detector: Detector, state: Arrays) -> tuple[Array, Array, Array, Arrays]:
    """The tick's pose, its length as a share of the usual, its shake; and an empty tick."""
    taken = state["taken"]
    emptied = {name: 0 * state[name] for name in (*_SUMS, "waited")}
    span = state["filled"] / detector.tick
    return state["total"] / taken[:, :, None], span, state["shake"] / taken, emptied


def _bridged(xp: Namespace, closeness: Array, given: Arrays) -> Arrays:
    """A hidden joint moves with its nearest seen neighbours, and after a while sits on them, as
    one that a clip never shows does."""
    pose, seen, before = given["pose"], given["trust"], given["before"]
    steps = borrow(xp, pose - before, seen * xp.floor(given["trusted"]), closeness)
    fading = given["trusted"] - (given["pace"][:, :, None] + 1e-4) / BREAK_SECONDS
    trust = xp.maximum(seen, fading)
    known = xp.astype(trust > 0, pose.dtype)
    carried = borrow(xp, xp.where(seen > 0, pose, before + steps), known, closeness)
    return {"pose": carried, "trust": trust}
