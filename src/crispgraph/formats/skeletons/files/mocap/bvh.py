"""BVH motion capture: a tree of joints with their rotations, turned into positions."""

import re
from dataclasses import dataclass, field

import numpy as np

from crispgraph.core.errors import InputError
from crispgraph.formats.files import reading_as
from crispgraph.formats.skeletons.clues.joint_names import marker_layout
from crispgraph.formats.skeletons.files.raw import File, Raw
from crispgraph.formats.tables.cells import WHITESPACE, Cells
from crispgraph.formats.tables.numbers import to_number

_MOTION = re.compile(r"MOTION\s+Frames\s*:\s*(\d{1,9})\s+Frame\s+Time\s*:\s*(\S+)", re.IGNORECASE)
_STATEMENT = re.compile(r"(?<=[{}])|\s(?=(?:OFFSET|CHANNELS|JOINT|End Site)\s)")


@dataclass
class _Joint:
    name: str
    parent: int | None
    offset: list[float] = field(default_factory=lambda: [0.0, 0.0, 0.0])
    channels: list[str] = field(default_factory=list)


def read(file: File) -> list[Raw]:
    """Every joint, and each End Site as a joint named after its parent with "_end"."""
    path, text = file.path, file.text
    motion = _MOTION.search(text)
    if not motion:
        raise InputError(f"{path} has no MOTION with Frames and Frame Time. Export it again.")
    joints = _hierarchy(path, text[: motion.start()])
    first_line = text.count("\n", 0, motion.end()) + 1
    width = sum(len(joint.channels) for joint in joints)
    cells = Cells(path, text[motion.end() :], WHITESPACE, first_line, width)
    # Some writers count the frames from 0, and so announce one too few.
    if cells.rows - int(motion[1]) not in (0, 1) or cells.width != width or not cells.rows * width:
        raise InputError(
            f"{path}, line {first_line}: {motion[1]} frames of {width} values are announced, but "
            f"{cells.rows} of {cells.width} follow. Export it again."
        )
    bones = [
        (joint.parent, index) for index, joint in enumerate(joints) if joint.parent is not None
    ]
    layout = marker_layout(path, [joint.name for joint in joints], bones)
    step = to_number(motion[2]) or 0
    with reading_as(path, "BVH"):
        positions = _positions(joints, cells.numbers())
    times = np.arange(cells.rows) * step if step > 0 else None
    return [Raw(path, positions, layout, times=times, zeros_are_real=True)]


def _hierarchy(path: str, text: str) -> list[_Joint]:
    joints: list[_Joint] = []
    open_joints: list[int] = []
    lines = enumerate(text.split("\n"), 1)
    for number, line in ((number, part) for number, one in lines for part in _STATEMENT.split(one)):
        keyword, *rest = line.replace("{", " ").replace("}", " ").split() or [""]
        keyword = keyword.upper()
        try:
            if keyword in ("ROOT", "JOINT", "END"):
                parent = None if keyword == "ROOT" else open_joints[-1]
                name = f"{joints[open_joints[-1]].name}_end" if keyword == "END" else " ".join(rest)
                open_joints.append(len(joints))
                joints.append(_Joint(name, parent))
            elif keyword == "OFFSET":
                x, y, z = (float(word.replace(",", ".")) for word in rest)
                joints[open_joints[-1]].offset = [x, y, z]
            elif keyword == "CHANNELS":
                channels = [word.lower() for word in rest[1:]]
                if not all(re.fullmatch("[xyz](position|rotation)", word) for word in channels):
                    raise ValueError
                joints[open_joints[-1]].channels = channels
            elif keyword and joints:
                raise ValueError
            for _ in range(line.count("}")):
                open_joints.pop()
        except (IndexError, ValueError):
            raise InputError(
                f"{path}, line {number}: {line.strip()[:60]!r} does not belong here in a BVH "
                "hierarchy. Export it again."
            ) from None
    if open_joints or not joints:
        raise InputError(f"{path}: the HIERARCHY is not complete. Export it again.")
    return joints


def _positions(joints: list[_Joint], motion: np.ndarray) -> np.ndarray:
    """Forward kinematics. A joint's position channels raw the place of its offset."""
    positions = np.empty((len(motion), len(joints), 3))
    orientations: list[np.ndarray] = []
    columns = iter(motion.T)
    for index, joint in enumerate(joints):
        offset = np.tile(joint.offset, (len(motion), 1))
        above = np.eye(3)[None] if joint.parent is None else orientations[joint.parent]
        orientation = above
        for channel in joint.channels:
            axis = "xyz".index(channel[0])
            if channel.endswith("position"):
                offset[:, axis] = next(columns)
            else:
                orientation = orientation @ _rotations(axis, np.radians(next(columns)))
        start = 0 if joint.parent is None else positions[:, joint.parent]
        positions[:, index] = start + (above @ offset[..., None])[..., 0]
        orientations.append(orientation)
    return positions


def _rotations(axis: int, angles: np.ndarray) -> np.ndarray:
    first, second = (axis + 1) % 3, (axis + 2) % 3
    matrices = np.tile(np.eye(3), (len(angles), 1, 1))
    matrices[:, first, first] = matrices[:, second, second] = np.cos(angles)
    matrices[:, second, first] = np.sin(angles)
    matrices[:, first, second] = -np.sin(angles)
    return matrices
