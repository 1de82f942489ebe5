"""One person's joints, as JSON may spell them."""

from typing import Any

import numpy as np

from crispgraph.formats.skeletons.clues.headers import understand
from crispgraph.skeleton.body.layouts import MAX_JOINTS


def points_of(joints: Any) -> tuple[list[str] | None, np.ndarray]:
    """Names, if there are any, and (joints, channels) or flat numbers."""
    names = list(joints) if isinstance(joints, dict) else None
    joints = list(joints.values()) if names else joints
    if not any(isinstance(joint, list | dict) for joint in joints):
        return names, np.array(joints, np.float32)
    if names is None and all(isinstance(joint, dict) for joint in joints):
        names = _names_in(joints)
    rows = [_row(joint) if isinstance(joint, dict) else joint for joint in joints]
    width = max(len(row) for row in rows if row is not None)
    points = np.array([[None] * width if row is None else row for row in rows], np.float32)
    if points.ndim != 2 or not 2 <= width <= 4 or len(points) > MAX_JOINTS * 4:
        raise ValueError(f"a pose has the shape {points.shape}")
    return names, points


def _row(joint: dict[str, Any]) -> list[Any]:
    """x, y, z and a confidence, from keys such as x, y and visibility."""
    columns, values = understand(tuple(joint), None, False), list(joint.values())
    x, y, *z = (values[at] for at in columns.coordinates)
    sureness = columns.confidences[0]
    return [x, y, z[0] if z else None, values[sureness] if sureness >= 0 else None]


def _names_in(joints: list[dict[str, Any]]) -> list[str] | None:
    keys = list(joints[0])
    at = understand(tuple(keys), None, False).roles.get("joint")
    key = next((key for key in keys if key.casefold() == "name"), None if at is None else keys[at])
    names = [str(joint[key]) for joint in joints] if key else []
    # Two people's joints repeat their names, and are taken in order.
    return names if len(set(names)) == len(joints) else None
