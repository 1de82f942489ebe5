"""OpenPose's JSON, which holds one frame a file."""

from functools import lru_cache
from typing import Any

import numpy as np

from crispgraph.formats.files import reading_as
from crispgraph.formats.skeletons.files.raw import Raw, empty_frame
from crispgraph.skeleton.body.layout import Layout
from crispgraph.skeleton.body.layouts import BUILT_IN, HAND, compose

_PARTS = {"pose": "pose", "hand_left": "left_hand", "hand_right": "right_hand"}
WITH_HANDS = "openpose with hands"
_BODY_25 = BUILT_IN["body-25"]
# OpenPose's COCO model is BODY_25 without the feet and the middle of the hips.
_COCO_18 = Layout(
    "openpose-coco-18",
    _BODY_25.joints[:8] + _BODY_25.joints[9:19],
    (*_BODY_25.subset([*range(8), *range(9, 19)]).bones, (1, 8), (1, 11)),
)


def read_openpose(path: str, frame: Any) -> list[Raw] | None:
    """Bodies and, where they were tracked, hands. A frame with nobody in it has no joints."""
    people = frame.get("people") if isinstance(frame, dict) else None
    if not isinstance(people, list) or (people and "_keypoints" not in str(people[0])):
        return None
    with reading_as(path, "OpenPose keypoints"):
        people = [_parts(person) for person in people]
        if not (people := [parts for parts in people if parts]):
            return [empty_frame(path)]
        points = np.stack([np.concatenate(list(parts.values())) for parts in people])[None]
        layout = _layout(tuple((name, len(part)) for name, part in people[0].items()))
    return [Raw(path, points[..., :-1], layout, confidence=points[..., -1], is_frame=True)]


def _parts(person: dict[str, list[float]]) -> dict[str, np.ndarray]:
    for ending, channels in (("_3d", 4), ("_2d", 3), ("", 3)):
        parts = {
            name: np.array(numbers, float).reshape(-1, channels)
            for key, name in _PARTS.items()
            if (numbers := person.get(f"{key}_keypoints{ending}"))
        }
        if any(part.any() for part in parts.values()):
            return parts
    return {}


@lru_cache(maxsize=16)
def _layout(sizes: tuple[tuple[str, int], ...]) -> Layout | None:
    known = {
        len(layout.joints): layout for layout in (_BODY_25, _COCO_18, BUILT_IN["coco-17"], HAND)
    }
    if not all(size in known for _, size in sizes):
        return None
    parts = {name: known[size] for name, size in sizes}
    return parts["pose"] if list(parts) == ["pose"] else compose(WITH_HANDS, parts)
