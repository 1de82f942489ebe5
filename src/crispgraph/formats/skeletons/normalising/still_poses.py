"""Rows that are a sample each, a still pose or a whole clip, and not the frames of one."""

import math
from dataclasses import replace

import numpy as np

from crispgraph.core.errors import InputError
from crispgraph.core.names import listed
from crispgraph.formats.skeletons.clues.clocks import are_unrelated
from crispgraph.formats.skeletons.clues.proportions import RECOGNISABLE, recognise, sample_frames
from crispgraph.formats.skeletons.files.raw import Raw
from crispgraph.formats.skeletons.finding.name_words import file_of, label_from_name
from crispgraph.formats.skeletons.log import Log, spread
from crispgraph.formats.skeletons.normalising.alike import Take
from crispgraph.formats.skeletons.options import POSES, Reading, ReadOptions

_FEW_RECORDINGS = 3
_FEWEST_POSES = 8
# From one photograph to the next, as a share of the distance from one joint to the next.
_LEAST_JUMP = 0.3


def clips_in_rows(raw: Raw, options: ReadOptions) -> list[Raw]:
    """For `--rows clips`: a row is frame after frame of the layout, or else of one point."""
    if raw.values.ndim != 2 or not raw.has_channels:
        raise InputError(
            f"{raw.source}: --rows clips is for rows of numbers without joints' names."
        )
    joints = len(options.person.joints) if options.person else 1
    shape = (joints, options.dimensions or (3 if options.person else 2))
    if raw.values.shape[1] % math.prod(shape):
        raise InputError(
            f"{raw.source}: rows of {raw.values.shape[1]} numbers are not frames of {joints} × "
            f"{shape[1]}. Correct --layout or --dimensions."
        )
    clip = raw._replace(frame_numbers=None, steps=None, has_channels=False, is_still=False)
    clip = clip._replace(is_trimmed=True, zeros_are_real=joints == 1)
    rows = zip(_row_names(raw), raw.values, strict=True)
    return [clip._replace(source=name, values=row.reshape(-1, *shape)) for name, row in rows]


def with_poses_marked(raws: list[Raw], reading: Reading) -> tuple[list[Raw], ReadOptions]:
    """Settle what the tables have left open, and say how. The options remember poses."""
    options, expect, log = reading
    if options.rows == POSES:
        return [raw._replace(is_still=raw.is_still or not _has_clock(raw)) for raw in raws], options
    if options.rows or expect:
        return raws, options
    if still := {file_of(raw.source) for raw in raws if raw.is_still}:
        if 2 * len(still) < len({file_of(raw.source) for raw in raws}):
            log.notes.append(f"Unlike the other files, {listed(sorted(still))} hold a pose a row.")
            return raws, options
    else:
        undecided = [raw for raw in raws if raw.is_still is None and not _has_clock(raw)]
        classes = {raw.label or label_from_name(raw.source) for raw in undecided}
        files = {file_of(raw.source) for raw in undecided}
        if len(classes) < 2 or len(files) > _FEW_RECORDINGS * len(classes):
            return raws, options
        if not (len(undecided) == len(raws) and _look_still(raws)):
            log.notes.append(
                "There are no frame numbers or times, and rows are read as the frames of a "
                "movement (--rows poses reads each as a still pose)."
            )
            return raws, options
    log.notes.append(
        "There are no frame numbers or times, so each row is read as a still pose "
        "(--rows frames reads them as a movement)."
    )
    return with_poses_marked(raws, reading._replace(options=replace(options, rows=POSES)))


def _has_clock(raw: Raw) -> bool:
    return raw.times is not None or raw.frame_numbers is not None or raw.marks is not None


def _look_still(raws: list[Raw]) -> bool:
    """Whether they are a known skeleton, each of whose rows has nothing to do with the next."""
    clips = [raw.values for raw in spread(raws)]
    if min(map(len, clips)) < _FEWEST_POSES or clips[0].shape[-2] < 2 or not are_unrelated(clips):
        return False
    poses = sample_frames([clips[0].reshape(-1, *clips[0].shape[-2:])])
    # A pose that is merely held trembles by far less, and is cut into windows as any recording is.
    jump, size = (np.nan_to_num(abs(np.diff(poses, axis=axis))).mean() for axis in (0, 1))
    if not jump > _LEAST_JUMP * size:
        return False
    return bool((raws[0].layout and raws[0].layout.bones) or recognise([poses], RECOGNISABLE))


def into_poses(takes: list[Take], log: Log) -> list[Take]:
    """A take for each still pose, in the order of its file."""
    if not any(take.is_still for take in takes):
        return takes
    files: dict[str, int] = {}
    found, unseen = [], []
    for take in takes:
        file = files.setdefault(file_of(take.source), len(files))
        if not take.is_still:
            found.append(((file, 0), take))
            continue
        pose = take._replace(frame_numbers=None, times=None, is_trimmed=True)
        rows = [0] * len(take.values) if take.frame_numbers is None else take.frame_numbers.tolist()
        is_seen = ~np.isnan(take.values).all(axis=(1, 2))
        for at, name in enumerate(_row_names(take)):
            if not is_seen[at]:
                unseen.append(name)
                continue
            own = pose._replace(source=name, values=take.values[at : at + 1])
            found.append(((file, rows[at]), own))
    if unseen:
        log.notes.append(
            f"Left out {len(unseen)} poses in which nothing is seen: {listed(unseen)}."
        )
    return [take for _, take in sorted(found, key=lambda one: one[0])]


def _row_names(rows: Raw | Take) -> list[str]:
    if rows.frame_numbers is None and len(rows.values) == 1:
        return [rows.source]
    if rows.frame_numbers is None:
        return [f"{rows.source}:row@{at + 1}" for at in range(len(rows.values))]
    return [f"{file_of(rows.source)}:row@{number:.0f}" for number in rows.frame_numbers.tolist()]
