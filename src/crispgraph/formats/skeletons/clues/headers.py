"""What the columns of a skeleton table hold, going by their names."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import count

from crispgraph.core.errors import InputError
from crispgraph.core.names import listed
from crispgraph.formats.tables.columns import find_roles

_NUMBERED = "(id|idx|index|no|nr|num|number|name)?"
CONFIDENCE = "visibility|vis|confidence|conf|score|likelihood|probability|prob|presence|v|c|p|s"
# Where several columns could fill a role, the earlier pattern wins.
ROLES = {
    "frame": (f"frames?{_NUMBERED}|framecount", "(time)?step"),
    "time": (r"(elapsed)?(time(stamp)?|t|ts|elapsed)(in)?(s|secs?|seconds|ms|us|ns|millis\w*)?",
             "seconds|ms|milliseconds|datetime"),
    "joint": (f"(landmark|joint|keypoint|marker|bodypart|point|node|lm|kp){_NUMBERED}",),
    "part": ("handedness|hand(side|label|type)|side", "(landmark)?type|part"),
    "person": (f"(hand|person|body|track|tracking|player|skeleton|individual){_NUMBERED}",),
    "clip": (f"(clip|sequence|seq|video|recording|file|sample){_NUMBERED}|(file)?path",),
    "take": (f"(take|trial|repetition|rep|session|episode|set){_NUMBERED}",),
    "label": ("(class|gesture|action)?label(name|s)?",
              "(class|gesture|action|activity|sign|exercise|category|target)(name)?",
              f"(label|class|gesture|action|activity|sign|exercise){_NUMBERED}",
              "(hand|yoga)?(pose|posture|sign|gesture)(name|type|class|label)?|letter|word|asana"),
    "subject": (f"(subject|participant|user|signer|performer|actor){_NUMBERED}",),
    "split": ("split|subset|partition",),
    "id": ("id",),
    "other": (rf"|index|idx|row{_NUMBERED}|unnamed\d*|indexlevel\d+|fps|date|{CONFIDENCE}",),
}  # fmt: skip
_CHANNEL = f"x|y|z|{CONFIDENCE}"
_SPELLINGS = [
    re.compile(pattern)
    for pattern in (
        rf"(?P<joint>(.*[_\d])?)(?P<channel>{_CHANNEL})",
        rf"(?P<channel>{_CHANNEL})(?P<joint>[_\d].*)",
        rf"(?P<joint>.*_)(?P<channel>{_CHANNEL})(?P<rest>_?\d+)",
        *(rf"(?P<joint>.+?)(?P<channel>{channel})" for channel in ("[xyz]", CONFIDENCE)),
        r"(?P<channel>[xyz])(?P<joint>.+)",
    )
]
_NOT_JOINTS = re.compile(
    r"(.*_)?(b?box|image|img|frame|resolution|gyro|q|quat|quaternion|rot|rotation|orientation|"
    r"angle|vel|velocity|acc|accel|acceleration)(_?(min|max|center|size|\d+))?|min|max"
)


@dataclass(frozen=True)
class Columns:
    """Positions in the header.

    Attributes:
        roles: the column of each role in `ROLES` that the table has.
        joints: the name of each joint that a row holds; in a long table, only "".
        coordinates: x, y and perhaps z, for one joint after another.
        confidences: a column for each joint, or -1.
        rest: the columns with no known meaning.
    """

    roles: dict[str, int]
    joints: tuple[str, ...]
    coordinates: list[int]
    confidences: list[int]
    rest: list[int]


@lru_cache(maxsize=64)
def understand(header: tuple[str, ...], chosen: tuple[int, ...] | None, flatten: bool) -> Columns:
    """Sort the columns. Only `chosen` ones can be coordinates; `flatten` leaves z out."""
    candidates = range(len(header)) if chosen is None else chosen
    joints = _joint_columns(_with_counts(header), candidates)
    in_joints = {column for channels in joints.values() for column in channels.values()}
    found = find_roles(["coordinate" if i in in_joints else n for i, n in enumerate(header)], ROLES)
    roles = {role: columns[0] for role, columns in found.items() if role != "other"}
    if "id" in roles and "" in joints and "joint" not in roles:
        roles["joint"] = roles.pop("id")
    if "" in joints and len(joints) > 1:
        # Beside named joints, a bare x and y are a box or a centre; in a long table, the joint.
        joints = {"": joints[""]} if "joint" in roles else {k: v for k, v in joints.items() if k}
    without_z = [name for name, channels in joints.items() if "z" not in channels]
    if not flatten and 0 < len(without_z) < len(joints):
        raise InputError(
            f"there is no z column for {listed(without_z)}, unlike the other joints. "
            "Add it, pick the joints' columns with --columns, or pass --dimensions 2."
        )
    axes = "xy" if flatten or without_z else "xyz"
    known = in_joints.union(*found.values())
    return Columns(
        roles,
        tuple(joints),
        [channels[axis] for channels in joints.values() for axis in axes],
        [channels.get("confidence", -1) for channels in joints.values()],
        [column for column in candidates if column not in known],
    )


def _with_counts(header: Sequence[str]) -> list[str]:
    """Number the joints of x,y,z,x,y,z…, and of x,y,z,x.1,y.1,z.1…, which pandas makes of it."""
    names = [name.casefold() for name in header]
    if "x" not in names or (names.count("x") == 1 and "x.1" not in names):
        return names
    counters: dict[str, Iterator[int]] = defaultdict(count)
    is_bare = re.compile(_CHANNEL).fullmatch
    return [f"{name}.{next(counters[name])}" if is_bare(name) else name for name in names]


def _joint_columns(header: Sequence[str], candidates: Sequence[int]) -> dict[str, dict[str, int]]:
    readings = {column: _readings(header[column]) for column in candidates}
    offered = {reading for options in readings.values() for reading in options}
    joints: dict[str, dict[str, int]] = {}
    for column, options in readings.items():
        # "index" ends in x, but there is no "indey": only a pair makes a joint.
        paired = [(j, channel) for j, channel in options if {(j, "x"), (j, "y")} <= offered]
        for joint, channel in paired[:1]:
            channels = joints.setdefault(joint, {})
            if channel in "xyz" and channel in channels:
                raise InputError(f"two columns are called {header[column]!r}. Rename one.")
            channels.setdefault(channel if channel in "xyz" else "confidence", column)
        if not paired and re.search(
            r"(^|[\W_\d])[xz]$|[\W_\d]y$|^[xyz][\W_\d]", header[column].casefold()
        ):
            lone = options[0][0] if options else ""
            if lone and not re.search("true|pred|label", lone):
                raise InputError(
                    f"the column {header[column]!r} has no x or y column to go with it. "
                    "Add the missing column, or pick the joints' columns with --columns."
                )
    return {name: channels for name, channels in joints.items() if {"x", "y"} <= set(channels)}


def _readings(name: str) -> list[tuple[str, str]]:
    """Every way to take a column's name as a joint and a channel, likeliest first."""
    name = re.sub(r"[(\[](mm|cm|m|px|pixels?)[)\]]|[_ ](mm|cm|px)$", "", name.casefold())
    name = re.sub(r"[\W_]+", "_", name).strip("_")
    readings = []
    for match in filter(None, (spelling.fullmatch(name) for spelling in _SPELLINGS)):
        joint = match["joint"] + match.groupdict().get("rest", "").lstrip("_")
        joint = re.sub(r"(^|_)(pos|position|coord|coordinate)$", "", joint.strip("_"))
        if _NOT_JOINTS.fullmatch(joint):
            return []
        readings.append((joint, match["channel"]))
    return readings
