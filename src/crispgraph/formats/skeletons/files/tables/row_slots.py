"""Where each row of a long table belongs within its frame: which joint, of which person."""

import re
from functools import lru_cache

import numpy as np

from crispgraph.formats.skeletons.clues.joint_names import SIDES, part_named
from crispgraph.formats.skeletons.files.detections import seats_of
from crispgraph.formats.skeletons.files.tables.columns import Rows
from crispgraph.formats.tables.coded_words import Coded


def slots_of(
    rows: Rows, piece: np.ndarray, frames: np.ndarray
) -> tuple[tuple[str, ...], np.ndarray, np.ndarray]:
    """The names of one person's joints, and each row's place among those and among the people."""
    zeros = np.zeros(len(piece), np.int64)
    joint_names, joints = present_words(rows, "joint", piece) or ([""], zeros)
    parts, people = present_words(rows, "part", piece), present_words(rows, "person", piece)
    if parts and not all(map(part_named, parts.names)):
        parts = parts if repeats_in(frames * len(joint_names) + joints).any() else None
    if people and all(map(part_named, people.names)):
        parts, people = people, None
    part_names, part_codes = [""], zeros
    if parts:
        part_names, part_codes = [part_named(name) or name for name in parts.names], parts.codes
    if set(part_names) <= set(SIDES):
        # The sides tell the hands apart, except where the tracker calls both by the same one.
        part_codes = np.array([SIDES.index(name) for name in part_names])[part_codes]
        part_codes ^= repeats_in((frames * 2 + part_codes) * len(joint_names) + joints)
        part_names, people = list(SIDES), None
    pairs, slots = _ranked(part_codes * len(joint_names) + joints)
    names = slot_names(tuple(part_names), tuple(joint_names), rows.joints, tuple(pairs))
    return names, slots, zeros if people is None else seats_of(people, frames)


@lru_cache(maxsize=16)
def slot_names(
    parts: tuple[str, ...], joints: tuple[str, ...], in_row: tuple[str, ...], pairs: tuple[int, ...]
) -> tuple[str, ...]:
    return tuple(
        re.sub(r"[\W_]+", "_", f"{parts[part]}_{joints[joint]}{name}").strip("_")
        for part, joint in (divmod(pair, len(joints)) for pair in pairs)
        for name in in_row
    )


def _ranked(codes: np.ndarray) -> tuple[list[int], np.ndarray]:
    """The distinct codes in order, and each one's place among them. Small codes need no sort."""
    if codes.max() > len(codes):
        used, ranks = np.unique(codes, return_inverse=True)
        return used.tolist(), ranks
    is_used = np.bincount(codes) > 0
    return np.flatnonzero(is_used).tolist(), (is_used.cumsum() - 1)[codes]


def present_words(rows: Rows, role: str, piece: np.ndarray) -> Coded | None:
    if role not in rows.words:
        return None
    names, codes = rows.words[role]
    used, codes = _ranked(codes[piece])
    return Coded([names[code] for code in used], codes)


def repeats_in(keys: np.ndarray) -> np.ndarray:
    """Which entries have an equal one before them."""
    if (keys[1:] > keys[:-1]).all():
        return np.zeros(len(keys), bool)
    repeats = np.ones(len(keys), bool)
    repeats[np.unique(keys, return_index=True)[1]] = False
    return repeats
