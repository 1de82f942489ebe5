"""Telling movement that is like nothing a model was taught, whatever its likeliest class."""

from collections.abc import Iterable, Sequence

import numpy as np

from crispgraph.skeleton.model.profile import GestureProfile
from crispgraph.skeleton.model.readout import Readout

# Shares of what the likeliest class's training clips have, chosen on folds of training data.
LEAST_FAMILIARITY = 0.5
LEAST_MOVEMENT = 0.5
# The probability that a clip is a gesture at all.
LEAST_GESTURE = 0.2
# A mirror image must fit so well, and so many times better than the clip does.
MIRROR_FIT, MIRROR_GAIN = 0.4, 1.3
# Fewer frames than this look like noise, however smooth the movement.
_FRAMES_FOR_NOISE = 8


def are_unfamiliar(
    clips: Sequence[np.ndarray],
    movements: np.ndarray,
    embeddings: np.ndarray,
    outputs: np.ndarray,
    readout: Readout,
    profile: GestureProfile,
) -> np.ndarray:
    """Whether each clip is far from its likeliest class, no gesture, too still, or mere noise."""
    targets = outputs[: readout.classes].argmax(axis=0)
    usual = np.array(profile.usual_familiarity)[targets]
    least = np.array(profile.least_movement)[targets]
    return (
        (readout.familiarity(embeddings, outputs) < LEAST_FAMILIARITY * usual)
        | (readout.wholeness(outputs) < LEAST_GESTURE)
        | (movements < LEAST_MOVEMENT * least)
        | ((least > 0) & [_is_noise(clip) for clip in clips])
    )


def are_mirrored(
    own: Sequence[np.ndarray],
    images: Iterable[Sequence[np.ndarray]],
    readout: Readout,
    profile: GestureProfile,
) -> np.ndarray:
    """From the embeddings and outputs of some clips, and those of their mirror images."""

    def fit(embeddings: np.ndarray, outputs: np.ndarray) -> np.ndarray:
        usual = np.array(profile.usual_familiarity)[outputs[: readout.classes].argmax(axis=0)]
        familiar = np.minimum(readout.familiarity(embeddings, outputs) / usual, 1)
        return familiar * readout.wholeness(outputs)

    best = np.max([fit(*image) for image in images], axis=0)
    return best > np.maximum(MIRROR_FIT, MIRROR_GAIN * fit(*own))


def _is_noise(clip: np.ndarray) -> bool:
    """Von Neumann's test: under mere noise, a joint's squared steps sum to twice its squared
    deviations from its mean. Under any real movement, some joint's sum to far less."""
    if len(clip) < _FRAMES_FOR_NOISE:
        return False
    steps = clip[1:] - clip[:-1]
    seen = ~np.isnan(steps)
    mean = np.where(seen, clip[1:], 0).sum(axis=0) / np.maximum(seen.sum(axis=0), 1)
    steps, deviations = (np.where(seen, one, 0) ** 2 for one in (steps, clip[1:] - mean))
    return bool(seen.any() and (steps.sum(axis=(0, 2)) >= deviations.sum(axis=(0, 2))).all())
