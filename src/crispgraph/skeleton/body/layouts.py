"""The skeletons of common trackers, and layouts that users describe themselves."""

import json
import operator
import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import Any

from crispgraph.core.errors import InputError
from crispgraph.core.names import name_key
from crispgraph.skeleton.body.layout import Layout

LayoutSpec = Layout | str | os.PathLike[str] | Sequence[Sequence[int]] | None
MAX_JOINTS = 2_000
MAX_LAYOUT_BYTES = 1 << 20


def _layout(name: str, joints: str, chains: str = "") -> Layout:
    """`*hip` stands for `left_hip right_hip`, and the chain `0-1-2` for two bones."""
    names = [
        joint.replace("*", side)
        for joint in joints.split()
        for side in (("left_", "right_") if "*" in joint else ("",))
    ]
    bones = [bone for chain in chains.split() for bone in pairwise(map(int, chain.split("-")))]
    return Layout(name, tuple(names), tuple(bones))


def _each(prefixes: str, joints: str) -> str:
    return "".join(f" {prefix}_{joint} " for prefix in prefixes.split() for joint in joints.split())


HAND = _layout(
    "mediapipe-hand",
    "wrist"
    + _each("thumb", "cmc mcp ip tip")
    + _each("index_finger middle_finger ring_finger pinky", "mcp pip dip tip"),
    "0-1-2-3-4 0-5-6-7-8 9-10-11-12 13-14-15-16 0-17-18-19-20 5-9-13-17",
)
POSE = _layout(
    "mediapipe-pose",
    "nose"
    + _each("left right", "eye_inner eye eye_outer")
    + "*ear mouth_left mouth_right *shoulder *elbow *wrist *pinky *index *thumb "
    + "*hip *knee *ankle *heel *foot_index",
    "0-1-2-3-7 0-4-5-6-8 9-10 11-12-24-23-11 11-13-15-17-19-15-21 12-14-16-18-20-16-22 "
    "23-25-27-29-31-27 24-26-28-30-32-28",
)
# Enough of the face mesh to place a hand against the face and to see the mouth open.
_FACE_POINTS = {
    1: "nose_tip",
    10: "forehead",
    13: "upper_lip",
    14: "lower_lip",
    61: "mouth_right",
    152: "chin",
    291: "mouth_left",
}
FACE = Layout(
    "mediapipe-face",
    tuple(_FACE_POINTS.get(index, str(index)) for index in range(468)),
    ((10, 1), (1, 13), (13, 61), (61, 14), (14, 291), (291, 13), (14, 152)),
    key_joints=tuple(_FACE_POINTS),
)
# The refined mesh adds the irises after the usual points.
_REFINED_FACE = replace(FACE, joints=FACE.joints + tuple(map(str, range(468, 478))))
_UPPER_BODY = (0, 11, 12, 13, 14, 15, 16, 23, 24)


def compose(name: str, parts: Mapping[str, Layout]) -> Layout:
    """One layout out of named parts, such as a pose and a hand for each side."""
    joints: list[str] = []
    bones: list[tuple[int, int]] = []
    key_joints: list[int] = []
    for prefix, part in parts.items():
        # Beside tracked hands the subject is signing or gesturing, with the legs out of view.
        beside_hands = part is POSE and HAND in parts.values()
        used = _UPPER_BODY if beside_hands else part.key_joints or range(len(part.joints))
        bones += [(a + len(joints), b + len(joints)) for a, b in part.bones]
        key_joints += [joint + len(joints) for joint in used]
        joints += [f"{prefix}_{joint}" for joint in part.joints]
    links = [(f"pose_{side}_wrist", f"{side}_hand_wrist") for side in ("left", "right")]
    links += [("pose_nose", "face_nose_tip")]
    bones += [(joints.index(a), joints.index(b)) for a, b in links if a in joints and b in joints]
    some = tuple(key_joints) if len(key_joints) < len(joints) else None
    return Layout(name, tuple(joints), tuple(bones), key_joints=some)


_HANDS = {"left_hand": HAND, "right_hand": HAND}
_FINGERS = "thumb index middle ring pinky"
_KINECT_LIMBS = _each("left right", "shoulder elbow wrist hand") + _each(
    "left right", "hip knee ankle foot"
)
_KINECT_LEGS = " 0-12-13-14-15 0-16-17-18-19"
BUILT_IN = {
    layout.name: layout
    for layout in (
        HAND,
        POSE,
        compose("mediapipe-hands", _HANDS),
        compose("mediapipe-pose-hands", {"pose": POSE, **_HANDS}),
        compose("mediapipe-holistic", {"pose": POSE, "face": FACE, **_HANDS}),
        compose("mediapipe-holistic-553", {"pose": POSE, "face": _REFINED_FACE, **_HANDS}),
        _layout(
            "coco-17",
            "nose *eye *ear *shoulder *elbow *wrist *hip *knee *ankle",
            "3-1-0-2-4 0-5-7-9 0-6-8-10 5-6 5-11-13-15 6-12-14-16 11-12",
        ),
        _layout(
            "body-25",
            "nose neck"
            + _each("right left", "shoulder elbow wrist")
            + "mid_hip"
            + _each("right left", "hip knee ankle")
            + "right_eye left_eye right_ear left_ear"
            + _each("left right", "big_toe small_toe heel"),
            "17-15-0-16-18 0-1-8 1-2-3-4 1-5-6-7 8-9-10-11-22-23 11-24 8-12-13-14-19-20 14-21",
        ),
        _layout(
            "body-25b",
            "nose *eye *ear *shoulder *elbow *wrist *hip *knee *ankle upper_neck head_top"
            + _each("left right", "big_toe small_toe heel"),
            "3-1-0-2-4 0-17-18 17-5-7-9 17-6-8-10 5-11-13-15-19-20 15-21 6-12-14-16-22-23 16-24",
        ),
        _layout(
            "kinect-v1",
            "hip_center spine shoulder_center head" + _KINECT_LIMBS,
            "0-1-2-3 2-4-5-6-7 2-8-9-10-11" + _KINECT_LEGS,
        ),
        _layout(
            "kinect-v2",
            "spine_base spine_mid neck head"
            + _KINECT_LIMBS
            + "spine_shoulder"
            + _each("left right", "hand_tip thumb"),
            "0-1-20-2-3 20-4-5-6-7-21 6-22 20-8-9-10-11-23 10-24" + _KINECT_LEGS,
        ),
        _layout(
            "fpha",
            "wrist" + _each(_FINGERS, "mcp") + _each(_FINGERS, "pip dip tip"),
            "0-1-6-7-8 0-2-9-10-11 0-3-12-13-14 0-4-15-16-17 0-5-18-19-20",
        ),
        _layout(
            "shrec",
            "wrist palm" + _each(_FINGERS, "base first second tip"),
            "0-1 0-2-3-4-5 1-6-7-8-9 1-10-11-12-13 1-14-15-16-17 1-18-19-20-21",
        ),
        _layout(
            "sbu",
            "head neck torso"
            + _each("left right", "shoulder elbow hand")
            + _each("left right", "hip knee foot"),
            "0-1-2 1-3-4-5 1-6-7-8 2-9-10-11 2-12-13-14",
        ),
        _layout(
            "msr",
            "*shoulder shoulder_center spine *hip hip_center *elbow *wrist *hand "
            "*knee *ankle *foot head",
            "19-2-3-6 2-0-7-9-11 2-1-8-10-12 6-4-13-15-17 6-5-14-16-18",
        ),
    )
}
_ALIASES = {"coco": "coco-17", "openpose": "body-25", "ntu": "kinect-v2", "shrec17": "shrec"}
_BY_KEY = {name_key(name): BUILT_IN[_ALIASES.get(name, name)] for name in (*BUILT_IN, *_ALIASES)}


def resolve_layout(spec: LayoutSpec, joint_count: int | None = None) -> Layout | None:
    """The layout that `spec` stands for: a built-in name, a file, or a list of bones.

    Given `joint_count`, a layout of one person is repeated to cover that many joints.
    """
    if spec is None:
        return None
    if isinstance(spec, Layout):
        layout = spec
    elif isinstance(spec, str) and name_key(spec) in _BY_KEY:
        layout = _BY_KEY[name_key(spec)]
    elif isinstance(spec, str | os.PathLike):
        layout = _read_layout(Path(spec))
    else:
        layout = _from_bones(spec, joint_count)
    if joint_count is None or joint_count == len(layout.joints):
        return layout
    if joint_count % layout.joints_per_person:
        raise InputError(
            f"The layout {layout.name} has {layout.joints_per_person} joints, but the clips have "
            f"{joint_count}. Choose the layout of the tracker that recorded them."
        )
    return layout.repeated(joint_count // layout.joints_per_person)


def _from_bones(pairs: Any, joint_count: int | None) -> Layout:
    try:
        bones = [(operator.index(a), operator.index(b)) for a, b in pairs]
        count = joint_count or min(max(map(max, bones)) + 1, MAX_JOINTS)
    except (TypeError, ValueError) as error:
        raise InputError(
            "A layout is a built-in name, a file, or a list of pairs of joint indices."
        ) from error
    return Layout.from_dict({**Layout.numbered(count).to_dict(), "bones": bones})


def _read_layout(path: Path) -> Layout:
    import tomllib

    if not path.is_file():
        raise InputError(
            f"{path} is neither a layout file nor a built-in layout. "
            f"Choose from {', '.join(BUILT_IN)}."
        )
    try:
        if path.stat().st_size > MAX_LAYOUT_BYTES:
            raise ValueError("it is larger than 1 MB")
        parse = tomllib.loads if path.suffix.lower() == ".toml" else json.loads
        entries = parse(path.read_text(encoding="utf-8-sig"))
        return _from_entries(path.stem, entries if isinstance(entries, dict) else {})
    except (OSError, ValueError, RecursionError) as error:
        raise InputError(
            f"{path} cannot be read as a layout: {str(error).rstrip('.')}. Write it as JSON, like "
            '{"joints": ["hip", "knee", "foot"], "bones": [["hip", "knee"], ["knee", "foot"]]}.'
        ) from error


def _from_entries(name: str, entries: dict[str, Any]) -> Layout:
    entries = {key.strip().casefold(): value for key, value in entries.items()}
    if unknown := set(entries) - {"name", "joints", "names", "bones", "edges"}:
        raise ValueError(f"it has the unknown entry {min(unknown)!r}")
    joints = entries.get("joints", entries.get("names"))
    bones = entries.get("bones", entries.get("edges", []))
    if not (isinstance(joints, list) and isinstance(bones, list)):
        raise ValueError("it needs a list of joints and a list of bones")
    place = {name_key(str(joint)): index for index, joint in enumerate(joints)}

    def index_of(end: Any) -> Any:
        if isinstance(end, str) and name_key(end) not in place:
            raise ValueError(f"a bone ends at {end!r}, which is not among the joints")
        return place[name_key(end)] if isinstance(end, str) else end

    bones = [list(map(index_of, bone)) if isinstance(bone, list) else bone for bone in bones]
    return Layout.from_dict({"name": entries.get("name", name), "joints": joints, "bones": bones})
