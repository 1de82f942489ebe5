"""How long each class lasts and how much it moves: what a stream needs beyond the network."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

# In bones. Below this, a class is a held pose, and stillness is no reason to reject it.
HELD_MOVEMENT = 0.2


@dataclass(frozen=True)
class GestureProfile:
    """Each list has one entry a class.

    Attributes:
        shortest: the length of its short clips, in frames.
        longest: the length of its long clips, in frames.
        least_movement: a window that moves less is not this class; 0 for a held pose.
        frame_rate: the frames a second that the lengths refer to, if the clips had times.
    """

    shortest: list[float]
    longest: list[float]
    least_movement: list[float]
    frame_rate: float | None

    @property
    def held(self) -> np.ndarray:
        return np.array(self.least_movement) == 0


def measure_profile(
    lengths: np.ndarray,
    movements: np.ndarray,
    targets: np.ndarray,
    times: Sequence[np.ndarray] | None,
) -> GestureProfile:
    frame_rate = None
    if times is not None:
        spans = np.array([float(stamps[-1] - stamps[0]) for stamps in times])
        timed = spans > 0
        if timed.any():
            frame_rate = float(np.median((lengths[timed] - 1) / spans[timed]))
            lengths = np.where(timed, spans * frame_rate + 1, lengths)

    def by_class(values: np.ndarray, quantile: float) -> np.ndarray:
        return np.array([np.quantile(values[targets == c], quantile) for c in np.unique(targets)])

    moves = by_class(movements, 0.5) > HELD_MOVEMENT
    return GestureProfile(
        shortest=by_class(lengths, 0.05).round(1).tolist(),
        longest=by_class(lengths, 0.95).round(1).tolist(),
        least_movement=(moves * np.maximum(by_class(movements, 0.05) / 2, 0.01)).round(4).tolist(),
        frame_rate=frame_rate,
    )
