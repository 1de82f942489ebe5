"""Finding a body or a hand, and its joints. The constants are those of MediaPipe's graphs."""

from collections.abc import Iterator
from typing import NamedTuple, Protocol

import numpy as np
from PIL import Image

from crispgraph.core.writing import PathLike
from crispgraph.tracking.networks import Detector, Network, sigmoid
from crispgraph.tracking.regions import Region, as_places
from crispgraph.tracking.weights import Weights

BODY_DETECTOR = Weights(
    "pose_detection.tflite",
    1678737489600422,
    "9ba9dd3d42efaaba86b4ff0122b06f29c4122e756b329d89dca1e297fd8f866c",
)
BODY_JOINTS = Weights(
    "pose_landmark_full.tflite",
    1661875894245786,
    "e9a5c5cb17f736fafd4c2ec1da3b3d331d6edbe8a0d32395855aeb2cdfd64b9f",
)
PALM_DETECTOR = Weights(
    "palm_detection_full.tflite",
    1662745358034050,
    "1b14e9422c6ad006cde6581a46c8b90dd573c07ab7f3934b5589e7cea3f89a54",
)
HAND_JOINTS = Weights(
    "hand_landmark_full.tflite",
    1661875760968579,
    "11c272b891e1a99ab034208e23937a8008388cf11ed2a9d776ed3d01d0ba00e3",
)
_LEAST_PRESENCE = 0.5
_NEAR_THE_PALM = [0, 1, 2, 3, 5, 6, 9, 10, 13, 14, 17, 18]


class Found(NamedTuple):
    """Joints (joints, 3) in pixels, where to look in the next frame, and a hand's side.

    The side is 0 for left and 1 for right, in a picture that is not mirrored.
    """

    joints: np.ndarray
    region: Region
    side: int | None = None


class Finder(Protocol):
    joints: int

    def search(self, picture: Image.Image) -> Iterator[Region]:
        """Where there may be one, the likeliest first."""

    def look(self, picture: Image.Image, region: Region) -> Found | None:
        """The one that is there, if any."""


class BodyFinder:
    joints = 33

    def __init__(self, weights: PathLike | None) -> None:
        self._detector = Detector(Network(BODY_DETECTOR.load(weights)), {8: 2, 16: 2, 32: 6}, -1)
        self._network = Network(BODY_JOINTS.load(weights))

    def search(self, picture: Image.Image) -> Iterator[Region]:
        return (_body_region(*places[1:3]) for _, places in self._detector(picture))

    def look(self, picture: Image.Image, region: Region) -> Found | None:
        size = self._network.size
        numbers, presence, _, heat, _ = self._network(region.cut(picture, size))
        if presence[0] < _LEAST_PRESENCE:
            return None
        # x, y, z, and the logits of being visible and of being within the picture.
        rows = numbers.reshape(-1, 5)
        points = _in_picture(_on_peaks(rows[:, :3] / size, heat), region)
        following = _body_region(*as_places(points[33:35]))
        return Found(np.where(rows[:33, 4:] > 0, points[:33], np.nan), following)


class HandFinder:
    joints = 21

    def __init__(self, weights: PathLike | None) -> None:
        self._detector = Detector(Network(PALM_DETECTOR.load(weights)), {8: 2, 16: 6}, 0)
        self._network = Network(HAND_JOINTS.load(weights))

    def search(self, picture: Image.Image) -> Iterator[Region]:
        for side, (centre, wrist, _, middle_knuckle, *_) in self._detector(picture):
            up = side * np.sign(middle_knuckle - wrist)
            yield Region(centre + up / 2, 2.6 * up)

    def look(self, picture: Image.Image, region: Region) -> Found | None:
        size = self._network.size
        numbers, presence, is_right, _ = self._network(region.cut(picture, size))
        if presence[0] < _LEAST_PRESENCE:
            return None
        points = _in_picture(numbers.reshape(-1, 3) / size / [1, 1, 0.4], region)
        return Found(points, _hand_region(as_places(points)), int(is_right[0] > 0.5))


def _on_peaks(points: np.ndarray, heat: np.ndarray) -> np.ndarray:
    """Each point moves to the centre of its heat map's 7 × 7 cells around it, if they are hot."""
    cells, moved = np.arange(len(heat)), points.copy()
    for joint, (x, y) in enumerate(np.floor(points[:, :2] * len(heat))):
        columns, rows = cells[abs(cells - x) <= 3], cells[abs(cells - y) <= 3]
        if (near := sigmoid(heat[rows[:, None], columns, joint])).max(initial=0) >= 0.5:
            centre = np.array([near.sum(axis=0) @ columns, near.sum(axis=1) @ rows]) / near.sum()
            moved[joint, :2] = centre / len(heat)
    return moved


def _in_picture(points: np.ndarray, region: Region) -> np.ndarray:
    places = region.place(as_places(points))
    return np.column_stack([places.real, places.imag, points[:, 2] * abs(region.up)])


def _body_region(hips: complex, above_head: complex) -> Region:
    return Region(hips, 2.5 * (above_head - hips))


def _hand_region(joints: np.ndarray) -> Region:
    up = np.sign(joints[[5, 9, 9, 13]].mean() - joints[0])
    turned = joints[_NEAR_THE_PALM] / up
    along, across = turned.real, turned.imag
    middle = complex(along.min() + along.max(), across.min() + across.max()) / 2
    side = max(np.ptp(along), np.ptp(across))
    return Region((middle + 0.1 * np.ptp(along)) * up, 2 * side * up)
