"""What the arrays in a file hold, going by their names."""

from collections import defaultdict
from collections.abc import Mapping
from itertools import permutations
from typing import Any

import numpy as np

from crispgraph.core.errors import InputError
from crispgraph.core.names import listed
from crispgraph.formats.words import split_named

VALUE_KEYS = (
    "keypoints keypoint landmarks joints skeleton skeletons positions poses clips sequences frames "
    "data features x"
)
LABEL_KEYS = "labels label y classes targets"
_KEYS = {
    "values": VALUE_KEYS,
    "confidence": "confidence confidences keypoint_score keypoint_scores scores visibility",
    "times": "times time timestamps",
    "fps": "fps frame_rate",
    "label": LABEL_KEYS,
    "subject": "subjects subject groups",
    "split": "splits split",
    "lengths": "lengths",
    "parents": "parents",
}


def arrays_by_split(arrays: Mapping[str, Any]) -> dict[str, dict[str, Any]]:
    """x and y of each split, for x_train, y_train, x_test, …; otherwise nothing."""
    splits: dict[str, dict[str, Any]] = defaultdict(dict)
    for key in arrays:
        for word, name in permutations(key.casefold().split("_", 1), 2):
            if (split := split_named(word)) and name in f"{VALUE_KEYS} {LABEL_KEYS}".split():
                splits[split][name] = arrays[key]
    return splits if all(len(own) > 1 for own in splits.values()) else {}


def known_arrays(path: str, archive: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    stored = {key.casefold(): key for key in archive}
    x, y = (archive[stored[axis]].shape if axis in stored else () for axis in "xy")
    if {"x", "y", "z"} <= set(stored) or (x == y and len(x) > 1):
        axes = [archive[stored.pop(axis)] for axis in "xyz" if axis in stored]
        found = {"values": np.stack(axes, axis=-1)}
    else:
        found = {}
    for role, names in _KEYS.items():
        for array in (archive[stored.pop(name)] for name in names.split() if name in stored):
            fits = role != "values" or _could_be_frames(array) or len(archive) == 1
            if role not in found and fits:
                found[role] = array
    if "values" not in found:
        others = [
            array
            for array in map(archive.__getitem__, stored.values())
            if _could_be_frames(array) or len(archive) == 1
        ]
        if len(others) != 1:
            raise InputError(
                f"{path} holds the arrays {listed(list(archive))}. "
                "Name the one with the coordinates 'keypoints'."
            )
        found["values"] = others[0]
    return found


def _could_be_frames(array: np.ndarray) -> bool:
    return array.ndim > 1 or (array.ndim == 1 and array.dtype == object)
