"""What a skeleton's joints are called and how they are joined."""

from dataclasses import dataclass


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
    """

    name: str
    joints: tuple[str, ...]
    bones: tuple[tuple[int, int], ...] = ()
    people: int = 1
    key_joints: tuple[int, ...] | None = None
    named: bool = False
