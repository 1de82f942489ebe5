"""Changes to clips that a recogniser should shrug off. Each takes a clip and a generator."""

import numpy as np
from scipy.spatial.transform import Rotation


def step_aside(clip, generator):
    """By the skeleton's own extent: a body's height, or a hand's length."""
    return clip + np.nanmax(np.nanmax(clip[0], axis=0) - np.nanmin(clip[0], axis=0), initial=1)


def turned(axis):
    def turn(clip, generator):
        angle = generator.choice([-20, 20])
        return (clip @ Rotation.from_euler(axis, angle, degrees=True).as_matrix()).astype("f4")

    return turn


def half_rate(clip, generator):
    return clip[::2]


def double_rate(clip, generator):
    places = np.arange(2 * len(clip) - 1)
    return (clip[places // 2] + clip[(places + 1) // 2]) / 2


def bursts(clip, generator, share=0.2, shortest=5, longest=30):
    """Hide single joints for 5 to 30 frames at a time, until a fifth of all are hidden."""
    hidden = np.zeros(clip.shape[:2], dtype=bool)
    while hidden.mean() < share:
        length = generator.integers(shortest, longest + 1)
        start = generator.integers(1 - length, len(clip))
        hidden[max(start, 0) : start + length, generator.integers(clip.shape[1])] = True
    return np.where(hidden[..., None], np.float32("nan"), clip)


AT_TEST_TIME = {
    "a step aside": step_aside,
    "turned 20° about x": turned("x"),
    "turned 20° about y": turned("y"),
    "turned 20° about z": turned("z"),
    "half the frame rate": half_rate,
    "double the frame rate": double_rate,
    "20% of joints lost in bursts": bursts,
}
