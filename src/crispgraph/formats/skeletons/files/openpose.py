"""OpenPose's JSON, which holds one frame a file."""

import json
from functools import lru_cache

import numpy as np

from crispgraph.core.errors import InputError
from crispgraph.formats.files import reading_as
from crispgraph.formats.skeletons.files.raw import File, Raw, empty_frame
from crispgraph.skeleton.body.layout import Layout
from crispgraph.skeleton.body.layouts import BUILT_IN, HAND, compose

_PARTS = {"pose": "pose", "hand_left": "left_hand", "hand_right": "right_hand"}
_BODY_25 = BUILT_IN["body-25"]
# OpenPose's COCO model is BODY_25 without the feet and the middle of the hips.
_COCO_18 = Layout(
    "openpose-coco-18",
    _BODY_25.joints[:8] + _BODY_25.joints[9:19],
    (*_BODY_25.subset([*range(8), *range(9, 19)]).bones, (1, 8), (1, 11)),
)


def read(file: File) -> list[Raw]:
    """Bodies and, where they were tracked, hands. A frame with nobody in it has no joints."""
    path, text = file.path, file.text
    try:
        frame = json.loads(text)
    except json.JSONDecodeError as error:
        raise InputError(
            f"{path}, line {error.lineno}: not valid JSON ({error.msg}). Export it again."
        ) from error
    except (RecursionError, ValueError):
        frame = None
    if not isinstance(frame, dict) or not isinstance(frame.get("people"), list):
        raise InputError(
            f"{path} has no list of 'people', so it is not OpenPose output. "
            "Save other recordings as a table or a NumPy array."
        )
    with reading_as(path, "OpenPose keypoints"):
        people = [_parts(person) for person in frame["people"]]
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
        if parts:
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
    return parts["pose"] if list(parts) == ["pose"] else compose("openpose with hands", parts)
