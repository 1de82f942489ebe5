"""From the rows of one clip to its array, when a frame may be spread over many rows."""

from typing import Any

import numpy as np

from crispgraph.formats.files import check_size
from crispgraph.formats.skeletons.clues.joint_names import FROM_FILE, arrange
from crispgraph.formats.skeletons.files.raw import Raw, with_names
from crispgraph.formats.skeletons.files.tables.columns import Rows
from crispgraph.formats.skeletons.files.tables.row_slots import (
    present_words,
    repeats_in,
    slot_names,
    slots_of,
)
from crispgraph.formats.tables.numbers import MISSING
from crispgraph.skeleton.body.identity import keep_identities
from crispgraph.skeleton.body.layout import Layout
from crispgraph.skeleton.body.layouts import HAND, MAX_JOINTS

_NO_JOINT = MISSING | {"-1"}


def to_raw(rows: Rows, piece: np.ndarray) -> Raw:
    """The clip that these rows hold."""
    if rows.clock is not None:
        piece = piece[rows.clock[piece].argsort(kind="stable")]
    has_people = rows.clock is not None and bool(rows.codes("person", "part"))
    is_spread = "joint" in rows.words or has_people
    if is_spread and not rows.joints and len(np.unique(_clock(rows, piece))) == len(piece):
        is_spread = False
    return _counted(_gather(rows, piece) if is_spread else _frame_a_row(rows, piece))


def as_grid(rows: Rows) -> Raw | None:
    """A whole long table, if each of its frames is the same joints in the same order."""
    if rows.clock is None or "joint" not in rows.words or rows.codes("person", "part"):
        return None
    names, joints = rows.words["joint"]
    count = len(names)
    if len(joints) % count or not 1 < count <= MAX_JOINTS or _NO_JOINT.intersection(names):
        return None
    others = [words.codes for role, words in rows.words.items() if role != "joint"]
    others += [clock for clock in (rows.numbers, rows.times, rows.clock) if clock is not None]
    frames = (column.reshape(-1, count) for column in others)
    if (joints.reshape(-1, count) != np.arange(count)).any() or any(
        (own != own[:, :1]).any() for own in frames
    ):
        return None
    values = rows.values.reshape(-1, 1, count, rows.values.shape[-1])
    confidence = None if rows.confidence is None else rows.confidence.reshape(values.shape[:3])
    numbers, times = (c if c is None else c[::count].copy() for c in (rows.numbers, rows.times))
    raw = Raw(rows.table.source, values, None, False, confidence, numbers, times=times)
    joined = slot_names(("",), tuple(names), ("",), tuple(range(count)))
    # Which of two hands is which is settled clip by clip.
    return (
        None
        if (arrange(joined)[0] or HAND).name == "mediapipe-hands"
        else _with_listed_names(raw, joined)
    )


def from_grid(grid: Raw, frames: np.ndarray) -> Raw:
    per_frame = ("values", "confidence", "frame_numbers", "times")
    own: dict[str, Any] = {
        name: column.take(frames, 0)
        for name in per_frame
        if (column := getattr(grid, name)) is not None
    }
    return _counted(grid._replace(**own))


def _counted(raw: Raw) -> Raw:
    """Times that go up by one are frame numbers."""
    if raw.times is not None and raw.frame_numbers is None and (np.diff(raw.times) == 1).all():
        return raw._replace(frame_numbers=raw.times, times=None)
    return raw


def _frame_a_row(rows: Rows, piece: np.ndarray) -> Raw:
    values = rows.values.take(piece, 0)
    confidence, numbers, times = (
        None if column is None else column[piece]
        for column in (rows.confidence, rows.numbers, rows.times)
    )
    raw = Raw(rows.table.source, values, None, not rows.joints, confidence, numbers, times=times)
    return with_names(raw, rows.joints) if rows.joints else raw


def _clock(rows: Rows, piece: np.ndarray) -> np.ndarray:
    """Without frame numbers, a frame ends where its first joint comes round again."""
    if rows.clock is not None:
        return rows.clock[piece]
    keys = np.stack([key[piece] for key in rows.codes("joint", "part", "person")])
    return np.cumsum((keys == keys[:, :1]).all(axis=0))


def _gather(rows: Rows, piece: np.ndarray) -> Raw:
    if not rows.joints:
        raise rows.table.error(
            int(piece[0]), "frames have several rows. Name the coordinates like x0, y0, z0."
        )
    clock = _clock(rows, piece)
    firsts = np.append(True, clock[1:] != clock[:-1])
    count, frames = int(firsts.sum()), firsts.cumsum() - 1
    numbers = None if rows.numbers is None else clock[firsts]
    times = None if rows.times is None else np.interp(np.arange(count), frames, rows.times[piece])
    # A row with a frame number and nothing else says that nobody was seen.
    kept = np.zeros(len(piece), bool)
    if joints := present_words(rows, "joint", piece):
        kept = np.array([word not in _NO_JOINT for word in joints.names])[joints.codes]
    if not kept.all():
        kept |= ~np.isnan(rows.values.take(piece, axis=0)).all(axis=(1, 2))
        if not kept.any():
            raise rows.table.error(int(piece[0]), "no joint is seen in this clip. Remove it.")
        piece, frames = piece[kept], frames[kept]
    names, slots, people = slots_of(rows, piece, frames)
    # Refused before the array is made, whose size would be the square of the table's.
    if len(names) > MAX_JOINTS and len(piece) * len(rows.joints) * 2 < count * len(names):
        raise rows.table.error(
            int(piece[0]),
            f"this clip names {len(names):,} joints in {count:,} frames, and the limit is "
            f"{MAX_JOINTS:,} joints. Give a joint the same name or number in every frame.",
        )
    shape = (count, int(people.max()) + 1, len(names) // len(rows.joints))
    check_size(rows.table.source, np.prod(shape, dtype=float) * rows.values[0].size * 4)
    places = np.ravel_multi_index((frames, people, slots), shape)
    for repeat in np.flatnonzero(repeats_in(places))[:1]:
        raise rows.table.error(
            int(piece[repeat]),
            "this frame already has that joint. Remove the row, or add a hand, person or clip "
            "column that tells the two apart.",
        )

    def spread(column: np.ndarray) -> np.ndarray:
        full = np.full((int(np.prod(shape)), *column.shape[1:]), np.nan, column.dtype)
        full[places] = column.take(piece, axis=0)
        return full.reshape(*shape[:2], len(names), *column.shape[2:])

    confidence = None if rows.confidence is None else spread(rows.confidence)
    raw = Raw(rows.table.source, spread(rows.values), None, False, confidence, numbers, times=times)
    return _with_listed_names(raw, names)


def _with_listed_names(raw: Raw, names: tuple[str, ...]) -> Raw:
    raw = with_names(raw._replace(is_sparse=True), names)
    if raw.layout and raw.layout.name == "mediapipe-hands":
        _undo_flicker(raw)
    if raw.layout is None and all(map(str.isdecimal, names)):
        # Another clip may have a joint that this one lacks, so the numbers must be kept.
        return raw._replace(layout=Layout(FROM_FILE, tuple(sorted(names, key=int)), named=True))
    return raw


def _undo_flicker(raw: Raw) -> None:
    """A lone hand that the tracker now and then calls by the other side is one hand."""

    def presence(values: np.ndarray) -> np.ndarray:
        return ~np.isnan(values.reshape(len(values), 2, -1)).all(axis=2)

    seen = presence(raw.values)
    if seen.all(axis=1).any() or presence(keep_identities(raw.values[:, 0], 2)).any(axis=0).all():
        return
    strays = seen[:, seen.sum(axis=0).argmin()]
    for column in (raw.values, raw.confidence):
        if column is not None:
            column[strays] = np.roll(column[strays], column.shape[2] // 2, axis=2)
