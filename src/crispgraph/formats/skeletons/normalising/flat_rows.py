"""How a row of numbers without names divides into joints."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile

import numpy as np

from crispgraph.core.errors import InputError
from crispgraph.formats.skeletons.clues.clocks import extra_columns
from crispgraph.formats.skeletons.clues.confidence import could_be_confidence, ends_in_confidence
from crispgraph.formats.skeletons.clues.proportions import (
    MEDIAPIPE,
    PACKED,
    RECOGNISABLE,
    USUAL_WIDTHS,
    recognise,
    sample_frames,
)
from crispgraph.formats.skeletons.normalising.extra_numbers import check_for_extras
from crispgraph.formats.skeletons.options import ReadOptions
from crispgraph.skeleton.body.layout import Layout

_MOST_EXTRAS = 4
_FEWEST_JOINTS = 3


@dataclass(frozen=True)
class Division:
    """The columns that hold the joints, how many `channels` each has, and where the clock is."""

    columns: slice
    channels: int
    planar: bool = False
    frame_column: int | None = None
    time_column: int | None = None

    def points(self, rows: np.ndarray) -> np.ndarray:
        """(frames, joints, channels)"""
        rows = rows[:, self.columns]
        if self.planar:
            return rows.reshape(len(rows), self.channels, -1).swapaxes(1, 2)
        return rows.reshape(len(rows), -1, self.channels)


def divide(
    clips: list[np.ndarray], totals: set[int], options: ReadOptions, wanted: str
) -> Division:
    """Decide for a sample of clips. `totals` are the possible numbers of joints, if known.

    A packed row has 0 `channels`. `wanted` says where `totals` come from, for the message.
    """
    rows = sample_frames(clips)
    width = rows.shape[1]
    kinds = extra_columns(clips)
    found = []
    for start, stop in _trimmings(kinds, lenient=bool(totals)):
        if choices := _channel_choices(rows[:, start:stop], totals, options):
            found.append((start, stop, choices))
    if not found:
        raise InputError(
            f"rows of {width} numbers do not divide into {wanted or 'joints'} of "
            f"{options.dimensions or '2 or 3'} coordinates. "
            "Pick the columns of the joints with --columns, such as --columns 0-62."
        )
    familiar = [item for item in found if item[1] - item[0] in USUAL_WIDTHS and not totals]
    start, stop, choices = (familiar or found)[0]
    channels = _settle(rows[:, start:stop], choices, options)
    planar = options.planar
    if planar is None:
        planar = bool(channels) and _is_planar(rows[:, start:stop], channels)
    clock = [kinds.index(kind) if kind in kinds[:start] else None for kind in ("frame", "time")]
    division = Division(slice(start, stop), channels, planar, *clock)
    unchecked = not (totals or options.dimensions or options.columns)
    if channels and unchecked and _is_mixed(division.points(rows)):
        raise InputError(
            f"rows of {width} numbers hold more than joints: some are far larger than the rest. "
            "Pick the columns of the joints with --columns, such as --columns 0-83 for the "
            "x, y, z and visibility of 21 joints."
        )
    if unchecked and stop - start not in USUAL_WIDTHS:
        check_for_extras(rows[:, start:stop], start, channels)
    if unchecked and stop - start not in USUAL_WIDTHS and stop - start - 1 in USUAL_WIDTHS:
        raise InputError(
            f"rows of {width} numbers could be {(stop - start) // channels} joints of {channels}, "
            "or a common skeleton and one more column. Settle it with --dimensions, or pick the "
            "columns of the joints with --columns."
        )
    return division


def _trimmings(kinds: list[str], lenient: bool) -> Iterator[tuple[int, int]]:
    """Ways to cut frame, time and label columns off the ends, from the least cut to the most."""
    limits = []
    for end in (kinds, kinds[::-1]):
        extras = list(takewhile(bool, end[:_MOST_EXTRAS]))
        sure = len(list(takewhile(lambda kind: "?" not in kind, extras)))
        # A known number of joints outweighs a guess, but never makes a count a coordinate.
        least = int(extras[:1] == ["frame"] and end is kinds) if lenient else sure
        limits.append(range(least, len(extras) + 1))
    cuts = sorted(
        ((a, b) for a in limits[0] for b in limits[1]),
        key=lambda cut: (sum(cut), "time?" in kinds[: cut[0]], cut[1]),
    )
    return ((first, len(kinds) - last) for first, last in cuts if first + last < len(kinds))


def _channel_choices(rows: np.ndarray, totals: set[int], options: ReadOptions) -> list[int]:
    width = rows.shape[1]
    if width in PACKED and (not totals or len(PACKED[width].joints) in totals):
        return [0]
    choices = [
        channels
        for channels in (2, 3, 4)
        if width % channels == 0
        and channels >= (options.dimensions or 2)
        and (width // channels in totals if totals else width // channels >= _FEWEST_JOINTS)
    ]
    readings = {n: Division(slice(None), n, bool(options.planar)).points(rows) for n in choices}
    scored = [n for n, points in readings.items() if n > 2 and ends_in_confidence(points)]
    if 4 not in scored and (len(choices) > 1 or not (options.layout or options.dimensions)):
        choices = [channels for channels in choices if channels != 4]
    if options.dimensions == 2 and 2 in choices and 3 not in scored:
        return [2]
    # Every fourth number between 0 and 1 is no accident, unless every second one is too.
    doubtful = 2 in choices and could_be_confidence(rows[:, 1::2])
    return [*scored[-1:], 2] if scored and doubtful else scored[-1:] or choices


def _settle(rows: np.ndarray, choices: list[int], options: ReadOptions) -> int:
    if len(choices) == 1:
        return choices[0]
    layouts: tuple[Layout, ...] = MEDIAPIPE
    if isinstance(options.layout, Layout):
        layouts = (options.layout, options.layout.repeated(2))
    readings = [
        Division(slice(None), n, bool(options.planar)).points(rows)[..., :3] for n in choices
    ]
    if match := recognise(readings, layouts):
        return choices[match[0]]
    ways = " or ".join(f"{rows.shape[1] // n} × {n}" for n in sorted(choices, reverse=True))
    raise InputError(
        f"rows of {rows.shape[1]} numbers could be {ways} (joints × coordinates). "
        "Settle it with --dimensions 3 or --dimensions 2, or with --layout."
    )


def _is_planar(rows: np.ndarray, channels: int) -> bool:
    """All x before all y: neighbouring numbers are alike, except where one axis ends."""
    joints = rows.shape[1] // channels
    if joints < 100:
        both = (Division(slice(None), channels, planar).points(rows) for planar in (False, True))
        if match := recognise([points[..., :3] for points in both], RECOGNISABLE):
            return match[0] == 1
    rows = rows[(abs(rows) > 0).mean(axis=1) > 0.8]
    if joints < 8 or not len(rows):
        return False
    steps, strides = (
        np.nan_to_num(abs(rows[:, lag:] - rows[:, :-lag])).mean(0) for lag in (1, channels)
    )
    typical = np.sort(steps)[[len(steps) // 2, len(steps) * 3 // 4]]
    jump = steps[joints - 1 :: joints].max()
    return bool(typical[0] < 0.8 * np.sort(strides)[len(strides) // 2] and jump > 2 * typical[1])


def _is_mixed(points: np.ndarray) -> bool:
    """Whether some "joints" are too far from the rest to be joints: angles, say, or a label."""
    sizes = np.sort(np.nan_to_num(abs(points)).max(axis=(0, 2)))
    sizes = sizes[sizes > 0]
    return bool(len(sizes) and sizes[-1] > 25 * sizes[len(sizes) // 2])
