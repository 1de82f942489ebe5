"""Made-up movements and viewpoints, for poses of shape (ticks, joints, coordinates)."""

import math

import numpy as np

from crispgraph.skeleton.learning.recipes import Variation

_DRIFT_TURN, _DRIFT_SHIFT = 0.2, 0.5
_SLOWEST_SWAY, _FASTEST_SWAY = 0.03, 1.0


def passage(first: np.ndarray, last: np.ndarray, ticks: int) -> np.ndarray:
    """Easing from one pose to another, without either."""
    time = np.arange(1, ticks + 1, dtype=np.float32)[:, None, None] / (ticks + 1)
    return first + (last - first) * (time * time * (3 - 2 * time))


def uneven_pace(ticks: int, random: np.random.Generator) -> np.ndarray:
    """From 0 to 1."""
    even, (slow, quick) = np.arange(ticks) / (ticks - 1), random.uniform(-0.15, 0.15, 2)
    return even + slow * np.sin(math.pi * even) + quick / 2 * np.sin(2 * math.pi * even)


def turns(angles: np.ndarray, coordinates: int, random: np.random.Generator) -> np.ndarray:
    """Rotations by these angles about one random axis, by Rodrigues' formula."""
    axis = random.normal(size=(coordinates, coordinates))
    axis = axis - axis.T
    axis *= math.sqrt(2) / np.linalg.norm(axis)
    sines, cosines = np.sin(angles)[:, None, None], np.cos(angles)[:, None, None]
    return (np.eye(coordinates) + sines * axis + (1 - cosines) * (axis @ axis)).astype(np.float32)


def drifting(
    poses: np.ndarray, bones: float, size: float, random: np.random.Generator
) -> np.ndarray:
    """Swaying and turning as a whole, by about so many `bones` of this `size`."""
    ticks, _, coordinates = poses.shape
    rates, phases = random.random((2, 3, 1, coordinates + 1))
    rates = _SLOWEST_SWAY * (_FASTEST_SWAY / _SLOWEST_SWAY) ** rates
    waves = np.sin(rates * np.arange(ticks)[:, None] + 2 * math.pi * phases)
    sway = (waves * random.normal(0, bones, rates.shape)).sum(axis=0).astype(np.float32)
    sway -= sway[0]
    centre = poses[0].mean(axis=0)
    turned = (poses - centre) @ turns(_DRIFT_TURN * sway[:, 0], coordinates, random)
    return turned + (centre + _DRIFT_SHIFT * size * sway[:, None, 1:])


def seen_afresh(
    poses: np.ndarray, bone_lengths: np.ndarray, variation: Variation, random: np.random.Generator
) -> np.ndarray:
    """With another body, noise and another viewpoint. `bone_lengths` is (joints, 1)."""
    coordinates = poses.shape[2]
    noise = random.random(poses.shape, np.float32) - 0.5
    noise *= math.sqrt(12) * 1.5 * variation.jitter * random.random() ** 2
    noise += variation.build * random.standard_normal(poses.shape[1:], np.float32)
    view = turns(math.radians(variation.turn) * random.random(1), coordinates, random)[0]
    view += variation.shear * random.standard_normal(view.shape, np.float32)
    return ((poses + noise * bone_lengths).reshape(-1, coordinates) @ view).reshape(poses.shape)
