"""A person's movement in two parts: the pose, and its placement, which a camera also moves."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from crispgraph.skeleton.counting.clock import at_steps

_CHANNELS = 16
# Directions are damped where the tracker's spikes are this many times their mean.
_NOISY = 1.5
# The least movement that counts, in radii of the skeleton. A hand-held camera sways by less.
_LEAST_POSE, _LEAST_TURN, _LEAST_PLACEMENT = 0.05, 0.3, 0.4
# However many numbers a placement has, a wandering body changes about this many.
_PLACEMENT_FREEDOM = 3
_QUARTER_TURNS = np.cross(np.eye(3)[:, None], np.eye(3))
_TINY = 1e-12


class View(NamedTuple):
    """Signals in which to look for repetitions, with a row for each step of the clock.

    Attributes:
        signals: (steps, channels), in radii of the skeleton.
        jitter: (steps,), the variance of their noise.
        least_movement: a smaller swing of the signals is no repetition.
        freedom: in how many ways they can change. With few, movements are alike by chance.
        poses: (steps, joints, coordinates), of length 1; or None if this is a placement.
    """

    signals: np.ndarray
    jitter: np.ndarray
    least_movement: float
    freedom: int
    poses: np.ndarray | None

    @property
    def is_pose(self) -> bool:
        return self.poses is not None

    def is_slight_turn(self, rows: np.ndarray, weights: np.ndarray) -> bool:
        """Whether this weighted sum of poses is only a small rigid turn, as a camera makes."""
        if self.poses is None:
            return False
        poses = np.zeros((len(rows), self.poses.shape[1], 3))
        poses[..., : self.poses.shape[2]] = self.poses[rows]
        change = weights @ poses.reshape(len(rows), -1)
        turns = (poses.mean(axis=0) @ _QUARTER_TURNS).reshape(3, -1).T
        bending = change - turns @ np.linalg.lstsq(turns, change, rcond=None)[0]
        return bool(np.linalg.norm(bending) < _LEAST_POSE and np.linalg.norm(change) < _LEAST_TURN)


def views_of(person: np.ndarray, steps: np.ndarray) -> Iterator[View]:
    """Of frames (frames, joints, coordinates) at these steps, with NaN for the unseen."""
    ticks = np.arange(int(steps[-1]) + 1)
    seen = ~np.isnan(person[..., 0])
    rows, joints = seen.any(axis=1), seen.any(axis=0)
    if not rows.any():
        return
    centres, poses = centred(person[rows][:, joints], steps[rows])
    count, coordinates = poses.shape[1:]
    norms = np.sqrt(np.einsum("fjc,fjc->f", poses, poses))
    radius = np.median(norms) / np.sqrt(count)
    if radius > 0:
        norms = np.maximum(norms, 1e-3 * radius)
        poses /= norms[:, None, None]
        even = at_steps(poses, steps[rows], ticks)
        freedom = min((count - 1) * coordinates - 1, _CHANNELS)
        yield View(*_cleaned(even), _LEAST_POSE, freedom, even)
        placement = [centres / radius, np.log(norms / radius)]
    else:  # a single point has no size but that of its path
        placement = [centres / (np.linalg.norm(centres.std(axis=0)) or 1)]
    signals = at_steps(np.column_stack(placement), steps[rows], ticks)
    yield View(*_cleaned(signals), _LEAST_PLACEMENT, _PLACEMENT_FREEDOM, None)


def centred(frames: np.ndarray, steps: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The path of the centre, and the poses about it. A hidden joint moves with the others."""
    path = np.zeros((len(frames), 1, frames.shape[2]), frames.dtype)
    if np.isnan(frames).any():
        moves = np.diff(frames, axis=0)
        known = np.maximum((~np.isnan(moves)).sum(axis=1, keepdims=True), 1)
        path[1:] = (np.nansum(moves, axis=1, keepdims=True) / known).cumsum(axis=0)
        frames = at_steps(frames - path, steps, steps)
    middles = frames.mean(axis=1, keepdims=True)
    return (path + middles)[:, 0], frames - middles


def _cleaned(signals: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Their main components, without spikes and with noisy directions damped; and the jitter."""
    raw = signals.reshape(len(signals), -1)
    raw = raw - raw.mean(axis=0)
    steady = without_spikes(raw)
    spikes = raw - steady
    noise, directions = np.linalg.eigh((spikes.T @ spikes).astype(np.float64))
    damping = directions / np.sqrt(1 + abs(noise) / (_NOISY * noise.mean() + _TINY))
    components = np.linalg.eigh(damping.T @ (steady.T @ steady) @ damping)[1][:, -_CHANNELS:]
    projection = (damping @ components).astype(np.float32)
    # The second differences of white noise have six times its variance.
    jitter = (np.diff(raw @ projection, 2, axis=0) ** 2).sum(axis=1) / 6
    return steady @ projection, np.pad(jitter, 1)


def without_spikes(values: np.ndarray) -> np.ndarray:
    """The running median of three rows."""
    steady, before, after = values.copy(), values[:-2], values[2:]
    steady[1:-1] = np.clip(values[1:-1], np.minimum(before, after), np.maximum(before, after))
    return steady
