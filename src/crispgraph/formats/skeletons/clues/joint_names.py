"""From the joint names in a file to a layout, with bones where the names are known ones."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np

from crispgraph.core.errors import InputError
from crispgraph.core.names import name_key
from crispgraph.skeleton.body.layout import Layout
from crispgraph.skeleton.body.layouts import BUILT_IN, FACE, HAND, POSE, compose
from crispgraph.skeleton.body.positions import ABSENT, positions

FROM_FILE = "from the file"
SIDES = ("left_hand", "right_hand")
_PERSON = re.compile(r"(?:hand|person|body|player|skeleton|p|h)_?(\d+)_(.+)")
PARTS = {
    "pose": (POSE, "pose|body"),
    "face": (FACE, "face"),
    "left_hand": (HAND, "(left|l)(hand|h)?|hand(left|l)"),
    "right_hand": (HAND, "(right|r)(hand|h)?|hand(right|r)"),
}


def part_named(word: str) -> str | None:
    """`left_hand` for "Left", "lh" or "left_hand_landmarks"; likewise the other parts."""
    key = re.sub("(landmarks?|lm)$", "", name_key(word))
    return next((part for part, (_, words) in PARTS.items() if re.fullmatch(words, key)), None)


@lru_cache(maxsize=64)
def arrange(names: tuple[str, ...]) -> tuple[Layout | None, tuple[tuple[int, ...], ...]]:
    """One person's layout, and for each person the positions in `names` of their joints.

    The layout is None where the names are only a count, such as 0…20 or joint1…joint21.
    """
    people: dict[int, dict[str, int]] = {}
    for position, name in enumerate(names):
        match = _PERSON.fullmatch(name)
        number, joint = (int(match[1]), match[2]) if match else (-1, name)
        people.setdefault(number, {})[joint] = position
    blocks = [people[number] for number in sorted(people)]
    if -1 in people or any(block.keys() != blocks[0].keys() for block in blocks):
        blocks = [{name: position for position, name in enumerate(names)}]
    layout, order = _one_person(tuple(blocks[0]))
    return layout, tuple(tuple(block[name] for name in order) for block in blocks)


def _one_person(names: tuple[str, ...]) -> tuple[Layout | None, list[str]]:
    by_key = {name_key(name): name for name in names}
    for layout in BUILT_IN.values():
        if len(layout.joints) == len(names) and set(by_key) == set(map(name_key, layout.joints)):
            return named(layout), [by_key[name_key(joint)] for joint in layout.joints]
    series = _series(names)
    if series is None:
        return _from_parts(names) or (Layout(FROM_FILE, names, named=True), list(names))
    ordered = {prefix: [group[n] for n in sorted(group)] for prefix, group in series.items()}
    order = [name for group in ordered.values() for name in group]
    complete = all(
        min(group) <= 1 and max(group) - min(group) < len(group) for group in series.values()
    )
    parts = {part_named(prefix): group for prefix, group in ordered.items()}
    if complete and len(series) == 1 and None in parts:
        return None, order
    if complete and len(parts) == len(series) and (known := _compose(parts)):
        return known
    return Layout(FROM_FILE, tuple(order), named=True), order


def _series(names: tuple[str, ...]) -> dict[str, dict[int, str]] | None:
    """Names grouped by what stands before their number, if every one ends in a number."""
    series: dict[str, dict[int, str]] = {}
    for name in names:
        if not (match := re.fullmatch(r"(.*?)(\d{1,9})", name)):
            return None
        series.setdefault(match[1], {})[int(match[2])] = name
    return series if sum(map(len, series.values())) == len(names) else None


def _from_parts(names: tuple[str, ...]) -> tuple[Layout, list[str]] | None:
    """Known parts whose joints are spelled out, such as left_wrist … right_pinky_tip."""
    parts: dict[str | None, list[str]] = {}
    for part, (layout, _) in PARTS.items():
        first = name_key(layout.joints[0])
        by_key = {name_key(name): name for name in names}
        for prefix in [key.removesuffix(first) for key in by_key if key.endswith(first)]:
            keys = [prefix + name_key(joint) for joint in layout.joints]
            if part_named(prefix) == part and all(key in by_key for key in keys):
                parts[part] = [by_key[key] for key in keys]
    return _compose(parts) if sum(map(len, parts.values())) == len(names) else None


def _compose(groups: dict[str | None, list[str]]) -> tuple[Layout, list[str]] | None:
    parts = {part: layout for part, (layout, _) in PARTS.items() if part in groups}
    if "face" in parts and len(groups["face"]) == len(FACE.joints) + 10:
        # The refined mesh adds the irises after the usual points.
        groups = {**groups, "face": groups["face"][:-10]}
    sizes = [len(groups[part]) == len(layout.joints) for part, layout in parts.items()]
    if len(parts) < len(groups) or not all(sizes):
        return None
    return named(_composed(parts)), [name for part in parts for name in groups[part]]


def _composed(parts: dict[str, Layout]) -> Layout:
    layout = compose(" + ".join(parts), parts)
    return next((known for known in BUILT_IN.values() if known.joints == layout.joints), layout)


def named(layout: Layout) -> Layout:
    return replace(layout, named=True)


def union(layouts: list[Layout]) -> Layout:
    """Every joint of files that each list only the parts that were seen."""
    names = tuple(dict.fromkeys(joint for layout in layouts for joint in layout.joints))
    parts = {
        part: layout for part, (layout, _) in PARTS.items() if f"{part}_{layout.joints[0]}" in names
    }
    if parts and set(_composed(parts).joints) == set(names):
        return named(_composed(parts))
    return arrange(names)[0] or Layout(FROM_FILE, names, named=True)


def marker_layout(path: str, names: Sequence[str], bones: Sequence[tuple[int, int]] = ()) -> Layout:
    """Names lose a prefix such as "Anna:", which changes with the performer, where they can."""
    if not names:
        raise InputError(f"{path} has no markers. Export it again with its marker positions.")
    short = [name.rpartition(":")[2] for name in names]
    counts = Counter(map(name_key, short))
    seen: Counter[str] = Counter()
    joints = []
    for name, bare in zip(names, short, strict=True):
        joint = bare if counts[name_key(bare)] == 1 else name
        seen[name_key(joint)] += 1
        repeat = seen[name_key(joint)]
        joints.append(joint if repeat == 1 else f"{joint}_again_{repeat}")
    return Layout(FROM_FILE, tuple(joints), tuple(bones), named=True)


def in_order(
    points: np.ndarray, source: Layout | None, is_sparse: bool, target: Layout, whose: str
) -> np.ndarray:
    """(…, joints, coordinates) with the joints of `target`, and NaN for those that are absent."""
    order = positions(source, points.shape[-2], is_sparse, target, whose)
    if order is not None:
        points = points.take(order, axis=-2)
        points[..., np.equal(order, ABSENT), :] = np.nan
    return points
