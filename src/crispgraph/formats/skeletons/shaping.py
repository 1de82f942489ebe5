"""From arrays of any accepted shape to coordinates and confidences, joint by joint.

Clips of one shape are decided together, so that a short or odd one is read like the rest.
"""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from crispgraph.core.errors import InputError
from crispgraph.formats.skeletons import evidence
from crispgraph.formats.skeletons.arrays import MAX_CHANNELS
from crispgraph.formats.skeletons.gaps import fill_gaps
from crispgraph.formats.skeletons.options import Expectation, ReadOptions, chosen_columns
from crispgraph.formats.skeletons.take import Log, Take, spread
from crispgraph.formats.skeletons.widths import PACKED, divide
from crispgraph.skeleton.body.layout import Layout
from crispgraph.skeleton.body.layouts import BUILT_IN, POSE


class Shaper:
    """`options` gains what had to be worked out, so that later files are read the same way."""

    def __init__(self, options: ReadOptions, expect: Expectation | None, log: Log) -> None:
        self.options, self.expect, self.log = options, expect, log

    def shape(self, takes: list[Take]) -> list[Take]:
        groups: dict[tuple[object, ...], list[Take]] = defaultdict(list)
        for take in takes:
            if take.has_channels:
                shape = take.values.shape
                groups[len(shape), shape[1:][-2:], take.is_picked, take.layout].append(take)
        given = self.options
        broken: set[int] = set()
        for group in groups.values():
            try:
                self._shape_group(group, given)
            except InputError as error:
                others = f" and {len(group) - 1} more like it" if len(group) > 1 else ""
                self.log.problems.append(f"{group[0].source}{others}: {error}")
                broken.update(map(id, group))
        return self.log.keep(fill_gaps, [take for take in takes if id(take) not in broken])

    def _shape_group(self, takes: list[Take], options: ReadOptions) -> None:
        if options.columns is not None and not takes[0].is_picked:
            self._pick_columns(takes, options)
        if takes[0].values.ndim == 2 and takes[0].values.shape[1] <= MAX_CHANNELS:
            self._unstack(takes)
        elif takes[0].values.ndim == 2:
            self._divide_rows(takes, options)
        if takes[0].has_channels:
            self._separate_confidence(takes, options)

    def _pick_columns(self, takes: list[Take], options: ReadOptions) -> None:
        names = list(map(str, range(takes[0].values.shape[-1])))
        if columns := chosen_columns(options, names, for_model=self.expect is not None):
            for take in takes:
                take.values = take.values.take(columns, axis=-1)

    def _totals(self, take: Take) -> tuple[set[int], str]:
        """How many joints a frame could have, and who says so."""
        if take.layout:
            return {len(take.layout.joints)}, f"the {len(take.layout.joints)} joints of its format"
        if isinstance(layout := self.options.layout, Layout):
            people = {1, self.options.people or 2, layout.people}
            count = layout.joints_per_person
            return {count * n for n in people}, f"the {count} joints of the layout {layout.name}"
        if self.expect:
            layout = self.expect.layout
            totals = {len(layout.joints), (layout.picked_from or 0) * layout.people} - {0}
            return totals, f"the model's {max(totals)} joints"
        return set(), ""

    def _unstack(self, takes: list[Take]) -> None:
        """Rows of one joint each, frame after frame."""
        totals, wanted = self._totals(takes[0])
        usual = {len(layout.joints) for layout in BUILT_IN.values()}
        for take in takes:
            rows, width = take.values.shape
            counts = [count for count in totals or usual & {rows} if rows % count == 0]
            if not counts or width < 2:
                raise InputError(
                    f"{rows} rows of {width} numbers do not make frames of {wanted or 'joints'}. "
                    "If a row is a joint, name the skeleton with --layout; otherwise save "
                    "(frames, joints, coordinates)."
                )
            take.values = take.values.reshape(-1, min(counts), width)
            take.frame_numbers = take.times = None

    def _divide_rows(self, takes: list[Take], options: ReadOptions) -> None:
        totals, wanted = self._totals(takes[0])
        division = divide([take.values for take in spread(takes)], totals, options, wanted)
        if division.planar and options.planar is None:
            self.log.notes.append("Rows are read as all x, then all y (--interleaved overrides).")
            self.options = replace(self.options, planar=True)
        for take in takes:
            rows = take.values
            if division.frame_column is not None:
                take.frame_numbers = rows[:, division.frame_column].copy()
            if division.time_column is not None:
                take.times = evidence.in_seconds(rows[:, division.time_column])
            if division.channels:
                take.values = division.points(rows)
            else:
                _unpack(take, rows[:, division.columns])

    def _separate_confidence(self, takes: list[Take], options: ReadOptions) -> None:
        shape = takes[0].values.shape
        points = evidence.sample_frames(t.values.reshape(-1, *shape[-2:]) for t in spread(takes))
        if not 2 <= shape[-1] <= MAX_CHANNELS or (
            shape[-1] == 4 and not evidence.could_be_confidence(points[..., 3])
        ):
            raise InputError(
                f"the shape {shape} is not (frames, joints, 2 or 3 coordinates and perhaps a "
                "confidence). Save it so, or pick the coordinates with --columns, such as 0-2."
            )
        if shape[-1] == 3 and self._third_is_confidence(points, takes[0].layout, options):
            if not options.dimensions and not self.expect:
                self.log.notes.append(
                    "The third number of each joint is read as a confidence "
                    "(--dimensions 3 reads it as z)."
                )
        elif shape[-1] < 4:
            return
        for take in takes:
            take.values, take.confidence = take.values[..., :-1], take.values[..., -1]

    def _third_is_confidence(
        self, points: np.ndarray, layout: Layout | None, options: ReadOptions
    ) -> bool:
        if options.dimensions == 3 or not evidence.could_be_confidence(points[..., 2]):
            return False
        if evidence.ends_in_confidence(points):
            return True
        if self.expect and not options.dimensions:
            return self.expect.dimensions == 2
        known = layout or options.layout
        if known is None and (
            match := evidence.recognise([points[..., :2]], evidence.WITH_CONFIDENCE)
        ):
            known = match[1]
        return known in evidence.WITH_CONFIDENCE and bool((points[..., 2] > 0).any())


def _unpack(take: Take, rows: np.ndarray) -> None:
    count = len(POSE.joints)
    pose = rows[:, : 4 * count].reshape(len(rows), count, 4)
    others = rows[:, 4 * count :].reshape(len(rows), -1, 3)
    take.values = np.concatenate([pose[..., :3], others], axis=1)
    take.confidence = np.full(take.values.shape[:2], np.nan, np.float32)
    take.confidence[:, :count] = pose[..., 3]
    take.layout, take.has_channels = PACKED[rows.shape[1]], False
