"""From the joints of a JSON line to a model's, with the reading options that files get."""

from typing import Any

import numpy as np

from crispgraph.core.errors import InputError
from crispgraph.formats.skeletons.clues.confidence import (
    blank_unsure,
    could_be_confidence,
    ends_in_confidence,
)
from crispgraph.formats.skeletons.clues.joint_names import PARTS, arrange, in_order
from crispgraph.formats.skeletons.clues.json_joints import points_of
from crispgraph.formats.skeletons.clues.json_keys import Line
from crispgraph.formats.skeletons.log import Log
from crispgraph.formats.skeletons.options import Expectation, Reading, ReadOptions


class LinePoses:
    """`parts` are those of the model's skeleton that may come on lines of their own."""

    def __init__(self, expect: Expectation, options: ReadOptions) -> None:
        self.layout, self.dimensions, self.options = expect.layout, expect.dimensions, options
        self.person = expect.layout.one_person()
        self.parts = {
            part
            for part in PARTS
            if any(joint.startswith(f"{part}_") for joint in self.person.joints)
        }
        self._given, self._reading = options.person, Reading(options, expect, Log())
        sizes = [self._given and len(self._given.joints), self.person.picked_from]
        self._sizes = [size for size in (*sizes, len(self.person.joints)) if size]
        self._scored: dict[tuple[int, ...], np.ndarray] = {}

    def of(self, line: Line) -> np.ndarray:
        """(people in the line, one person's joints, coordinates), with NaN for the unsure."""
        part = line.part if line.part in self.parts else None
        try:
            with np.errstate(over="ignore"):
                names, points = self._points(line.joints, part)
                sureness = self._sureness(points, line.confidence)
        except (TypeError, ValueError, LookupError, OverflowError) as error:
            raise self._misfit() from error
        points = points[:, : self.dimensions]
        if sureness is not None:
            if points.shape not in self._scored:
                self._scored = {points.shape: np.zeros(len(points), bool)}
            scored = self._scored[points.shape] = self._scored[points.shape] | (sureness > 0)
            blank_unsure(points[None], sureness[None], self.options.min_confidence, scored)
        if part:
            names = [f"{part}_{name}" for name in names or range(len(points))]
        return self._in_order(points, names)

    def _points(self, joints: Any, part: str | None) -> tuple[list[str] | None, np.ndarray]:
        """Names, if there are any, and (joints, coordinates and perhaps a confidence)."""
        names, points = points_of(joints)
        if points.ndim == 1:
            return names, self._unflattened(points, part)
        if np.isnan(points[:, self.dimensions - 1]).all() and not np.isnan(points).all():
            raise ValueError("a coordinate is missing")
        return names, points

    def _unflattened(self, row: np.ndarray, part: str | None) -> np.ndarray:
        if columns := self._reading.chosen_columns(list(map(str, range(len(row))))):
            row = row[list(columns)]
        people = range(self.layout.people, 0, -1)
        counts = [21, 33, 468] if part else [size * n for size in self._sizes for n in people]
        widths = range(self.dimensions, 5)
        [width, *_] = [width for count in counts for width in widths if count * width == len(row)]
        return row.reshape(width, -1).T if self.options.planar else row.reshape(-1, width)

    def _sureness(self, points: np.ndarray, given: list | None) -> np.ndarray | None:
        if given is not None:
            return np.array(given, np.float32).reshape(len(points))
        if points.shape[1] == self.dimensions:
            return None
        if points.shape[1] == 3 and self.options.dimensions == 2:
            return points[:, 2] if ends_in_confidence(points) else None
        if not could_be_confidence(points[:, -1]):
            raise ValueError("its last numbers are no confidences")
        return points[:, -1]

    def _in_order(self, points: np.ndarray, names: list[str] | None) -> np.ndarray:
        source = None
        if names:
            source, blocks = arrange(tuple(names))
            points = points[np.array(blocks)]
        if source is None:
            count = points.size // self.dimensions
            fits = [n for n in self._sizes if count % n == 0 and count // n <= self.layout.people]
            if not fits:
                raise self._misfit()
            points = points.reshape(-1, fits[0], self.dimensions)
            source = self._given if self._given and len(self._given.joints) == fits[0] else None
        if len(points) > self.layout.people:
            raise self._misfit()
        try:
            return in_order(points, source, bool(names), self.person, "the model has")
        except InputError as error:
            raise InputError(f"I{str(error)[1:]}") from error

    def _misfit(self) -> InputError:
        remedy = " Pass --dimensions 2 to leave z out." * (
            self.dimensions == 2 and not self.options.dimensions
        )
        return InputError(
            f"Its frame is not {self._sizes[0] * self.layout.people} joints of {self.dimensions} "
            f"numbers and perhaps a confidence.{remedy}"
        )
