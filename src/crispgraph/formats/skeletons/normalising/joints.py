"""From arrays of any accepted shape to coordinates and confidences, joint by joint.

Clips of one shape are decided together, so that a short or odd one is read like the rest.
"""

from collections import defaultdict
from dataclasses import replace
from itertools import zip_longest

import numpy as np

from crispgraph.core.errors import InputError
from crispgraph.formats.skeletons.clues.clocks import in_seconds
from crispgraph.formats.skeletons.clues.confidence import could_be_confidence, ends_in_confidence
from crispgraph.formats.skeletons.clues.proportions import (
    PACKED,
    USUAL_JOINTS,
    USUAL_WIDTHS,
    WITH_CONFIDENCE,
    recognise,
    sample_frames,
)
from crispgraph.formats.skeletons.files.raw import MAX_CHANNELS, Raw
from crispgraph.formats.skeletons.log import spread
from crispgraph.formats.skeletons.normalising.extra_numbers import positions_among_rotations
from crispgraph.formats.skeletons.normalising.flat_rows import Division, divide
from crispgraph.formats.skeletons.options import Reading, ReadOptions
from crispgraph.skeleton.body.layout import Layout
from crispgraph.skeleton.body.layouts import POSE


def into_joints(raws: list[Raw], reading: Reading) -> tuple[list[Raw], ReadOptions]:
    """The options gain what had to be worked out, so that later files are read the same way."""
    groups: dict[tuple[object, ...], list[int]] = defaultdict(list)
    for at, raw in enumerate(raws):
        if raw.has_channels:
            groups[raw.values.ndim, raw.values.shape[1:][-2:], raw.is_picked, raw.layout].append(at)
    shaped: list[Raw | None] = list(raws)
    options = reading.options
    for places in groups.values():
        try:
            group, is_planar = _shape([raws[at] for at in places], reading)
        except InputError as error:
            others = f" and {len(places) - 1} more like it" if len(places) > 1 else ""
            reading.log.problems.append(f"{raws[places[0]].source}{others}: {error}")
            group, is_planar = [], False
        if is_planar and options.planar is None:
            reading.log.notes.append(
                "Rows are read as all x, then all y (--interleaved overrides)."
            )
            options = replace(options, planar=True)
        for at, own in zip_longest(places, group):
            shaped[at] = own
    return list(filter(None, shaped)), options


def _shape(raws: list[Raw], reading: Reading) -> tuple[list[Raw], bool]:
    names, is_planar = list(map(str, range(raws[0].values.shape[-1]))), False
    if not raws[0].is_picked and (columns := reading.chosen_columns(names)):
        raws = [raw._replace(values=raw.values.take(columns, axis=-1)) for raw in raws]
    totals, wanted = _totals(raws[0], reading)
    if raws[0].values.ndim == 2 and raws[0].values.shape[1] <= MAX_CHANNELS:
        raws = [_unstacked(raw, totals, wanted) for raw in raws]
    elif raws[0].values.ndim == 2:
        raws = _without_rotations(raws, reading)
        _check_samples(raws[0], totals, reading.options)
        division = divide([raw.values for raw in spread(raws)], totals, reading.options, wanted)
        raws, is_planar = [_divided(raw, division) for raw in raws], division.planar
    if raws[0].has_channels and _has_confidence(raws, reading):
        raws = [r._replace(values=r.values[..., :-1], confidence=r.values[..., -1]) for r in raws]
    return raws, is_planar


def _without_rotations(raws: list[Raw], reading: Reading) -> list[Raw]:
    rows = sample_frames(raw.values for raw in spread(raws))
    if reading.options.columns or not (kept := positions_among_rotations(rows)):
        return raws
    reading.log.notes.append("Each joint has a position and a rotation, which is left out.")
    return [raw._replace(values=raw.values.take(kept, axis=1)) for raw in raws]


def _check_samples(raw: Raw, totals: set[int], options: ReadOptions) -> None:
    width = raw.values.shape[1]
    is_told = totals or options.rows or options.dimensions or options.columns
    if raw.is_still and not is_told and not {width, width - 1} & USUAL_WIDTHS:
        raise InputError(
            f"a labelled row of {width} numbers could be one pose (--dimensions 2 or 3), the path "
            "of one point (--rows clips), or a skeleton's frames end to end (--rows clips with "
            "--layout). Pass the one that it is."
        )


def _totals(raw: Raw, reading: Reading) -> tuple[set[int], str]:
    """How many joints a frame could have, and who says so."""
    if raw.layout:
        return {len(raw.layout.joints)}, f"the {len(raw.layout.joints)} joints of its format"
    if isinstance(layout := reading.options.layout, Layout):
        people, count = {1, reading.options.people or 2, layout.people}, layout.joints_per_person
        return {count * n for n in people}, f"the {count} joints of the layout {layout.name}"
    if reading.expect:
        layout = reading.expect.layout
        totals = {len(layout.joints), (layout.picked_from or 0) * layout.people} - {0}
        return totals, f"the model's {max(totals)} joints"
    return set(), ""


def _unstacked(raw: Raw, totals: set[int], wanted: str) -> Raw:
    """Rows of one joint each, frame after frame."""
    rows, width = raw.values.shape
    counts = [count for count in totals or USUAL_JOINTS & {rows} if rows % count == 0]
    if not counts or width < 2:
        raise InputError(
            f"{rows} rows of {width} numbers do not make frames of {wanted or 'joints'}. "
            "If a row is a joint, name the skeleton with --layout; otherwise save "
            "(frames, joints, coordinates)."
        )
    values = raw.values.reshape(-1, min(counts), width)
    return raw._replace(values=values, frame_numbers=None, times=None)


def _divided(raw: Raw, division: Division) -> Raw:
    rows = raw.values
    if division.frame_column is not None:
        raw = raw._replace(frame_numbers=rows[:, division.frame_column].copy())
    if division.time_column is not None:
        raw = raw._replace(times=in_seconds(rows[:, division.time_column]))
    if division.channels:
        return raw._replace(values=division.points(rows))
    rows, count = rows[:, division.columns], len(POSE.joints)
    pose = rows[:, : 4 * count].reshape(len(rows), count, 4)
    values = np.hstack([pose[..., :3], rows[:, 4 * count :].reshape(len(rows), -1, 3)])
    confidence = np.full(values.shape[:2], np.nan, np.float32)
    confidence[:, :count] = pose[..., 3]
    layout = PACKED[rows.shape[1]]
    return raw._replace(values=values, layout=layout, confidence=confidence, has_channels=False)


def _has_confidence(raws: list[Raw], reading: Reading) -> bool:
    shape = raws[0].values.shape
    points = sample_frames(raw.values.reshape(-1, *shape[-2:]) for raw in spread(raws))
    if shape[-1] not in (2, 3) and not (shape[-1] == 4 and could_be_confidence(points[..., 3])):
        raise InputError(
            f"the shape {shape} is not (frames, joints, 2 or 3 coordinates and perhaps a "
            "confidence). Name its axes, as with --axes VCT, or NTV for clips of flat frames; "
            "or pick the coordinates with --columns, such as 0-2."
        )
    is_third = shape[-1] == 3 and _third_is_confidence(points, raws[0].layout, reading)
    if is_third and not reading.options.dimensions and not reading.expect:
        reading.log.notes.append(
            "The third number of each joint is read as a confidence (--dimensions 3 reads it as z)."
        )
    return is_third or shape[-1] == 4


def _third_is_confidence(points: np.ndarray, layout: Layout | None, reading: Reading) -> bool:
    options, expect, _ = reading
    if options.dimensions == 3 or not could_be_confidence(points[..., 2]):
        return False
    if ends_in_confidence(points):
        return True
    if expect and not options.dimensions:
        return expect.dimensions == 2
    known = layout or options.layout
    if known is None and (match := recognise([points[..., :2]], WITH_CONFIDENCE)):
        known = match[1]
    return known in WITH_CONFIDENCE and bool((points[..., 2] > 0).any())
