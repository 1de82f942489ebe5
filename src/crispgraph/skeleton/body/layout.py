"""What a skeleton's joints are called and how they are joined."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field, fields, replace
from typing import Any

from crispgraph.core.errors import InputError

UNNAMED = "unnamed"
_OTHER_SIDE = {"left": "right", "right": "left", "l": "r", "r": "l"}
# From the surest spelling of a side (left_hip) to the least sure (LASI, ASISl).
_SIDE_PATTERNS = (r"left|right", r"(?<![a-z])[lr](?![a-z])", r"(?<![a-z])[lr]", r"[lr](?=\d*$)")


@dataclass(frozen=True)
class Layout:
    """The joints of a clip, in order, and what is known about them.

    `joints` and `bones` cover the whole clip, so with two people they list both.

    Attributes:
        name: what messages call it.
        joints: a distinct name for each joint.
        bones: pairs of joint indices. Empty means unknown: training infers them.
        people: how many equal, interchangeable blocks (people, or unnamed hands) the joints form.
        key_joints: the joints that a recogniser should use, where not all of them.
        named: whether the names came from the file's own header, so that another file's
            columns must be matched to them by name.
        origins: those of one person's joints that the data is centred on, whose zeros do not
            mean "not seen". None until data has been looked at.
        picked: for a subset, where each of one person's joints stands in the full skeleton.
        picked_from: for a subset, how many joints one person has in the full skeleton.
    """

    name: str
    joints: tuple[str, ...]
    bones: tuple[tuple[int, int], ...] = ()
    people: int = 1
    key_joints: tuple[int, ...] | None = None
    named: bool = False
    origins: tuple[int, ...] | None = field(default=None, compare=False)
    picked: tuple[int, ...] | None = None
    picked_from: int | None = None

    @classmethod
    def numbered(cls, joint_count: int) -> "Layout":
        """The layout of joints about which nothing is known."""
        return cls(UNNAMED, tuple(map(str, range(joint_count))))

    @property
    def joints_per_person(self) -> int:
        return len(self.joints) // self.people

    def one_person(self) -> "Layout":
        """The first of the interchangeable blocks."""
        if self.people == 1:
            return self
        first = self._keep(range(self.joints_per_person))
        joints = tuple(joint.removesuffix("#1") for joint in first.joints)
        return replace(first, joints=joints, people=1, origins=self.origins)

    def repeated(self, people: int) -> "Layout":
        """One person's joints, once for each of `people`: `wrist#1` … `wrist#2` …"""
        if people == self.people:
            return self
        one = self.one_person()
        if people == 1:
            return one
        starts = range(0, people * len(one.joints), len(one.joints))
        return replace(
            one,
            joints=tuple(f"{name}#{n}" for n in range(1, people + 1) for name in one.joints),
            bones=tuple((a + start, b + start) for start in starts for a, b in one.bones),
            people=people,
            key_joints=one.key_joints and tuple(j + s for s in starts for j in one.key_joints),
        )

    def subset(self, joints: Sequence[int]) -> "Layout":
        """Only these joints of each person, all of which a recogniser then uses."""
        one = self.one_person()
        kept = replace(
            one._keep(joints), key_joints=None, picked=tuple(joints), picked_from=len(one.joints)
        )
        return kept.repeated(self.people)

    def _keep(self, joints: Sequence[int]) -> "Layout":
        place = {joint: index for index, joint in enumerate(joints)}
        return replace(
            self,
            joints=tuple(self.joints[joint] for joint in joints),
            bones=tuple((place[a], place[b]) for a, b in self.bones if a in place and b in place),
            key_joints=self.key_joints and tuple(place[j] for j in self.key_joints if j in place),
            origins=None,
        )

    def mirrored_order(self) -> tuple[int, ...]:
        """The permutation that swaps each left joint with its right one, going by the names."""
        names = [name.casefold() for name in self.joints]
        place = {name: index for index, name in enumerate(names)}
        order = list(range(len(names)))
        for index, name in enumerate(names):
            for other in map(place.get, _opposite_names(name)):
                if other is not None and order[index] == index and order[other] == other:
                    order[index], order[other] = other, index
        return tuple(order)

    def to_dict(self) -> dict[str, Any]:
        return {key: _nested(value, list) for key, value in asdict(self).items()}

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> "Layout":
        """The inverse of `to_dict`. It trusts nothing, since layouts come from files."""
        known = {item.name for item in fields(cls)}
        if not isinstance(stored, Mapping) or not {"name", "joints"} <= set(stored) <= known:
            raise InputError("The layout is not valid: it has missing or unknown entries.")
        layout = cls(**{key: _nested(value, tuple) for key, value in stored.items()})
        if problem := layout._problem():
            raise InputError(f"The layout {layout.name} is not valid: {problem}.")
        return layout

    def _problem(self) -> str | None:
        joints = self.joints
        if not (isinstance(joints, tuple) and joints and all(type(j) is str for j in joints)):
            return "its joints must be a list of names"
        count = len(joints)
        if len(set(joints)) < count:
            return "two joints have the same name"
        if type(self.name) is not str or type(self.named) is not bool:
            return "its name must be text"
        if type(self.people) is not int or self.people < 1 or count % self.people:
            return f"{count} joints cannot be shared among {self.people} people"
        for bone in self.bones if isinstance(self.bones, tuple) else [self.bones]:
            if not (_are_indices(bone, count) and len(bone) == 2 and bone[0] != bone[1]):
                return f"the bone {bone} must join two different joints from 0 to {count - 1}"
        for indices, limit in ((self.key_joints, count), (self.origins, self.joints_per_person)):
            if indices is not None and not _are_indices(indices, limit):
                return f"{indices} must be joints from 0 to {limit - 1}"
        if (self.picked, self.picked_from) != (None, None) and not (
            type(self.picked_from) is int
            and _are_indices(self.picked, self.picked_from)
            and len(self.picked or ()) == self.joints_per_person
        ):
            return "its subset of joints does not match its names"
        return None


def _opposite_names(name: str) -> Iterator[str]:
    for pattern in _SIDE_PATTERNS:
        opposite = re.sub(pattern, lambda side: _OTHER_SIDE[side[0]], name)
        if opposite != name:
            yield opposite


def _are_indices(values: Any, count: int) -> bool:
    return isinstance(values, tuple) and all(type(v) is int and 0 <= v < count for v in values)


def _nested(value: Any, kind: type) -> Any:
    if isinstance(value, list | tuple):
        return kind(_nested(item, kind) for item in value)
    return value
