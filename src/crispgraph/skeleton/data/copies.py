"""Finding the copies among clips, which must never be on both sides of a split."""

import base64
import hashlib
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from crispgraph.skeleton.data.dataset import Dataset

# Copies that differ by less than this share of the skeleton's size were only rounded.
_TOLERANCE = 1e-3
_NEIGHBOURS_COMPARED = 64


def equal_clips(clips: Sequence[np.ndarray]) -> list[list[int]]:
    """Groups of clips that are the same, even if one was saved with fewer decimals."""
    alike, means = defaultdict(list), []
    for index, clip in enumerate(map(np.asarray, clips)):
        unseen = np.isnan(clip)
        alike[clip.shape, hashlib.sha256(unseen.tobytes()).digest()].append(index)
        means.append(float(np.where(unseen, 0, clip).mean(dtype=np.float64)))
    groups = []
    for indices in (indices for indices in alike.values() if len(indices) > 1):
        # Equal clips have nearly equal means, so only neighbours in that order are compared.
        found: list[tuple[np.ndarray, list[int]]] = []
        for index in sorted(indices, key=means.__getitem__):
            clip = np.asarray(clips[index])
            tolerance = _TOLERANCE * usual_size(clip)
            for first, group in found[: -_NEIGHBOURS_COMPARED - 1 : -1]:
                if means[index] - means[group[0]] > tolerance:
                    found.append((clip, [index]))
                    break
                if not (_differ(clip[-1], first[-1], tolerance) or _differ(clip, first, tolerance)):
                    group.append(index)
                    break
            else:
                found.append((clip, [index]))
        groups += [sorted(group) for _, group in found if len(group) > 1]
    return sorted(groups)


def _differ(one: np.ndarray, other: np.ndarray, tolerance: float) -> bool:
    return bool((abs(one - other) > tolerance).any())


def usual_size(clip: np.ndarray) -> float:
    """The usual diagonal of the box around the joints of a frame."""
    clip = clip[:: -(-len(clip) // 16)]
    diagonals = np.linalg.norm(np.fmax.reduce(clip, -2) - np.fmin.reduce(clip, -2), axis=-1)
    diagonals = diagonals[diagonals > 0]
    return float(np.median(diagonals)) if len(diagonals) else 0.0


def originals(clips: Sequence[np.ndarray]) -> np.ndarray:
    """For each clip, the position of the first that equals it: its own, unless it is a copy."""
    first = np.arange(len(clips))
    for group in equal_clips(clips):
        first[group] = group[0]
    return first


def digest_of(clip: np.ndarray) -> str:
    """Eight letters that tell a float32 clip from any other."""
    plain = np.nan_to_num(clip).astype("<f4").tobytes()
    return base64.b64encode(hashlib.sha256(plain).digest()[:6]).decode()


def frames_of(clip: np.ndarray) -> list[int]:
    """A hash of each frame in which something is seen."""
    return [hash(frame.tobytes()) for frame in np.asarray(clip) if not np.isnan(frame).all()]


def without_copies(test: Dataset, training: Dataset) -> tuple[Dataset, int]:
    """The test clips that are no copies of training clips, and how many were."""
    count = len(training.clips)
    is_copy = originals([*training.clips, *test.clips])[count:] < count
    if training.reading.get("window"):  # a recording's windows need not begin at the same frames
        known = {frame for clip in training.clips for frame in frames_of(clip)}
        is_copy |= [np.mean([f in known for f in frames_of(clip)]) > 0.5 for clip in test.clips]
    return test.select(np.flatnonzero(~is_copy)), int(is_copy.sum())
