"""Synthetic hand gestures in MediaPipe's 21 joints, from a small kinematic model of a hand.

Coordinates are in metres: x to the right, y down, z away from the camera.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

FRAME_RATE = 30
# For the thumb and each finger: where it leaves the palm, its lean, and its three bones.
_KNUCKLES = np.array([[-25, -25], [-25, -85], [-3, -90], [17, -85], [35, -74]]) / 1000
_LEANS = np.radians([-45, -8, 0, 8, 18])
_BONES = np.array([[35, 32, 26], [40, 24, 21], [44, 28, 22], [41, 26, 22], [32, 19, 19]]) / 1000
_FULL_CURL = np.radians([[25, 60, 100]] + [[75, 170, 230]] * 4)
_RELAXED = 0.15


class Motion(NamedTuple):
    """Over time: each digit's curl (0 to 1), the wrist's x and y, and the lean in radians."""

    curl: np.ndarray | float = _RELAXED
    x: np.ndarray | float = 0.0
    y: np.ndarray | float = 0.0
    lean: np.ndarray | float = 0.0


def _ease(time: np.ndarray) -> np.ndarray:
    return time * time * (3 - 2 * time)


def _there_and_back(time: np.ndarray, curls: list[float]) -> np.ndarray:
    return _RELAXED + np.sin(np.pi * time)[:, None] ** 2 * (np.array(curls) - _RELAXED)


GESTURES: dict[str, Callable[[np.ndarray], Motion]] = {
    "swipe_left": lambda t: Motion(x=-0.25 * _ease(t), lean=-0.3 * np.sin(np.pi * t)),
    "swipe_right": lambda t: Motion(x=0.25 * _ease(t), lean=0.3 * np.sin(np.pi * t)),
    "circle": lambda t: Motion(
        x=0.07 * np.sin(2 * np.pi * _ease(t)), y=0.07 * (np.cos(2 * np.pi * _ease(t)) - 1)
    ),
    "wave": lambda t: Motion(lean=0.5 * np.sin(4 * np.pi * t)),
    "grab": lambda t: Motion(curl=_there_and_back(t, [0.9, 1, 1, 1, 1])),
    "pinch": lambda t: Motion(curl=_there_and_back(t, [0.8, 0.55, 0.1, 0.1, 0.1])),
    "point": lambda t: Motion(curl=_there_and_back(t, [0.8, 0, 1, 1, 1])),
    "victory": lambda t: Motion(curl=_there_and_back(t, [0.8, 0, 0, 1, 1])),
}


class Performer:
    """One hand, with its own proportions, seen from its own viewpoint."""

    def __init__(self, generator: np.random.Generator) -> None:
        self.generator = generator
        self.size = generator.uniform(0.8, 1.2)
        self.bones = _BONES * generator.normal(1, 0.06, _BONES.shape)
        self.view = Rotation.from_rotvec(generator.normal(0, 0.2, 3))
        self.place = generator.normal([0, 0, 0.6], 0.08)

    def perform(self, gesture: str | None, seconds: float | None = None) -> np.ndarray:
        """A clip (frames, 21, 3) of the gesture, or of rest. The hand stays where it ends."""
        generator = self.generator
        frames = max(2, round(FRAME_RATE * (seconds or generator.uniform(0.6, 1.6))))
        time = np.linspace(0, 1, frames) ** generator.uniform(0.8, 1.25)
        motion = GESTURES[gesture](time) if gesture else Motion()
        curl = np.broadcast_to(motion.curl, (frames, 5))
        curl = _RELAXED + (curl - _RELAXED) * generator.uniform(0.75, 1.05, 5)

        cosine, sine = (turn(motion.lean + 0 * time)[:, None] for turn in (np.cos, np.sin))
        x, y, z = np.moveaxis(self._hand(curl), -1, 0)
        hand = np.stack([cosine * x - sine * y, sine * x + cosine * y, z], axis=-1)
        path = np.stack(np.broadcast_arrays(motion.x, motion.y, 0 * time), axis=-1)
        path = self.view.apply(path * generator.uniform(0.6, 1.3))

        clip = self.view.apply(hand.reshape(-1, 3)).reshape(hand.shape) + path[:, None] + self.place
        self.place = self.place + path[-1]
        return (clip + generator.normal(0, 0.0015, clip.shape)).astype(np.float32)

    def _hand(self, curl: np.ndarray) -> np.ndarray:
        bends = curl[..., None] * _FULL_CURL
        # Fingers curl toward the camera; the thumb also swings across the palm.
        leans = _LEANS[:, None] + np.eye(5)[0][:, None] * bends
        bends[:, 0] *= 0.4
        along = np.cos(bends)
        directions = np.stack([along * np.sin(leans), -along * np.cos(leans), -np.sin(bends)], -1)
        bones = np.pad(directions * self.bones[..., None], ((0, 0), (0, 0), (1, 0), (0, 0)))
        digits = np.pad(_KNUCKLES, ((0, 0), (0, 1)))[:, None] + bones.cumsum(axis=2)
        return self.size * np.pad(digits.reshape(len(curl), 20, 3), ((0, 0), (1, 0), (0, 0)))


def synthetic_gestures(
    performers: int, takes: int, seed: int
) -> tuple[list[np.ndarray], list[str], list[int]]:
    """Clips, labels and performers: each performer does each gesture `takes` times."""
    generator = np.random.default_rng(seed)
    hands = [Performer(generator) for _ in range(performers)]
    plan = [(who, name) for who in range(performers) for name in GESTURES for _ in range(takes)]
    clips = [hands[who].perform(name) for who, name in plan]
    return clips, [name for _, name in plan], [who for who, _ in plan]


def synthetic_session(
    gestures: list[str], seed: int
) -> tuple[np.ndarray, list[tuple[str, int, int]]]:
    """One recording of the gestures, with rests; and each one's label, first and last frame."""
    hand = Performer(np.random.default_rng(seed))
    parts, spans = [hand.perform(None)], []
    for gesture in gestures:
        start = sum(map(len, parts))
        parts += [hand.perform(gesture), hand.perform(None)]
        spans.append((gesture, start, start + len(parts[-2]) - 1))
    return np.concatenate(parts), spans
