"""What a stream needs to know of each class: its length, its movement and its usual scores."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass

import numpy as np

# In bones. Below this, a class is a held pose, and stillness is no reason to reject it.
HELD_MOVEMENT = 0.2
# So is one that moves into its pose and out of it, with no more than this movement between, and no
# more than this share of the whole clip's.
HELD_MIDDLE, HELD_SHARE = 0.35, 0.7
ASSUMED_FRAME_RATE = 30.0


@dataclass(frozen=True)
class GestureProfile:
    """Each list has one entry a class.

    Attributes:
        shortest: the length of its short clips, in frames.
        longest: the length of its long clips, in frames.
        least_movement: a window that moves less is not this class; 0 for a held pose.
        usual_score: the median gesture score of its clips.
        usual_familiarity: their median familiarity.
        frame_rate: the frames a second that the lengths refer to, if the clips had times.
    """

    shortest: list[float]
    longest: list[float]
    least_movement: list[float]
    usual_score: list[float]
    usual_familiarity: list[float]
    frame_rate: float | None

    @property
    def period(self) -> float:
        """The seconds between two frames."""
        return 1 / (self.frame_rate or ASSUMED_FRAME_RATE)

    @property
    def knows_only_poses(self) -> bool:
        """Whether its clips were of one frame each."""
        return max(self.longest) == 1

    def check(self, classes: int) -> None:
        """Raise `ValueError` or `TypeError` unless a stream can work with these values."""
        *lists, frame_rate = astuple(self)
        values = np.array(lists, float)
        if values.shape != (len(lists), classes) or not (
            ((values >= 0) & (values < 1e7)).all()
            and (values[[0, 1, 3, 4]] > 1e-3).all()
            and (values[0] <= values[1]).all()
            and (frame_rate is None or 0 < frame_rate < np.inf)
        ):
            raise ValueError("its gestures' lengths or scores are out of range")


def duration_of(frames: int, times: np.ndarray | None, period: float) -> float:
    """A clip's seconds, in which the last frame lasts as long as the others."""
    if times is None or times[-1] <= times[0]:
        return frames * period
    return float(times[-1] - times[0]) * frames / (frames - 1)


def by_class(values: np.ndarray, targets: np.ndarray, quantile: float) -> np.ndarray:
    found = [np.quantile(values[targets == target], quantile) for target in np.unique(targets)]
    return np.array(found, dtype=float).round(4)


def held_classes(movements: np.ndarray, middles: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """From the movement of each whole clip, and of its middle three fifths."""
    whole, middle = by_class(movements, targets, 0.5), by_class(middles, targets, 0.5)
    return (whole <= HELD_MOVEMENT) | (middle <= np.minimum(HELD_MIDDLE, HELD_SHARE * whole))


def measure_profile(
    lengths: np.ndarray,
    movements: np.ndarray,
    scores: np.ndarray,
    familiarities: np.ndarray,
    held: np.ndarray,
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

    least_movement = np.maximum(by_class(movements, targets, 0.05) / 2, 0.01)
    return GestureProfile(
        shortest=by_class(lengths, targets, 0.05).tolist(),
        longest=by_class(lengths, targets, 0.95).tolist(),
        least_movement=(least_movement * ~held).tolist(),
        # The floors keep a class that was hardly learned from being seen everywhere.
        usual_score=np.maximum(by_class(scores, targets, 0.5), 0.5).tolist(),
        usual_familiarity=np.maximum(by_class(familiarities, targets, 0.5), 0.5).tolist(),
        frame_rate=frame_rate,
    )
