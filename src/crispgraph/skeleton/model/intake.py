"""From a caller's frames to a model's: joints by name, masks, zeros and the people's order."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from crispgraph.core.errors import InputError, raise_together
from crispgraph.skeleton.body.identity import keep_identities_in, seat
from crispgraph.skeleton.body.layout import UNNAMED, Layout
from crispgraph.skeleton.body.layouts import BUILT_IN
from crispgraph.skeleton.body.positions import positions
from crispgraph.skeleton.body.unseen import mark_unseen, may_hide_unseen
from crispgraph.skeleton.data.clip import Clip, layout_of
from crispgraph.skeleton.data.clips import Namer, as_clip, as_numbers, check_values


@dataclass(frozen=True)
class Intake:
    """Its results are plain float32 arrays, and may be the caller's own, so none is written to.

    Attributes:
        drops_z: whether frames in 3D may lose their z, as those for training did.
        whose: where the layout comes from, for messages.
    """

    layout: Layout
    dimensions: int
    drops_z: bool = False
    whose: str = "the model takes"

    @cached_property
    def shape(self) -> tuple[int, int]:
        return len(self.layout.joints), self.dimensions

    def frames(self, given: Any, name: str = "The frame") -> np.ndarray:
        """One frame, which may be flat, or a stack of frames, by names, masks and shape alone."""
        values = as_numbers(given, name)
        if values.ndim == 1:
            values = self._unflattened(values)
        if values.ndim not in (2, 3):
            raise self._misfit(f"{name} has the shape {values.shape}")
        values = self._arranged(values, layout_of(given), name)
        if values.shape[-2] > self.shape[0]:
            raise InputError(
                f"{name} holds more people or hands than the model's {self.layout.people}. "
                "Give each a track of its own."
            )
        return values

    def arrange(self, clips: Sequence[Any], name: Namer) -> list[np.ndarray]:
        """Whole clips by names, masks and shape. Of too many people, those seen most are kept."""
        arrays, problems = [], []
        for index, clip in enumerate(clips):
            # The usual clip must cost next to nothing.
            if type(clip) is Clip and self._is_own(clip.layout):
                clip = np.asarray(clip)
            if type(clip) is np.ndarray and clip.shape[1:] == self.shape and len(clip):
                arrays.append(clip if clip.dtype == np.float32 else as_clip(clip, name(index)))
                continue
            try:
                arrays.append(self._clip(clip, name(index)))
            except InputError as error:
                problems.append(str(error))
        raise_together(problems, "clips do not fit")
        return arrays

    def clean(self, clips: list[np.ndarray], name: Namer) -> list[np.ndarray]:
        """A few arranged clips, with NaN for the unseen and everybody in a slot of their own."""
        if may_hide_unseen(clips, self.layout):
            with np.errstate(over="ignore"):  # such numbers are refused later
                clips = [mark_unseen(np, clip, self.layout) for clip in clips]
        if self.layout.people == 1:
            return clips
        check_values(clips, name)  # an infinity would pass for an unseen joint afterwards
        return keep_identities_in(clips, self.layout.people)

    def _clip(self, given: Any, name: str) -> np.ndarray:
        clip = self._arranged(as_clip(given, name), layout_of(given), name)
        if clip.shape[1] == self.shape[0]:
            return clip
        check_values([clip], lambda _: name)
        clip = mark_unseen(np, clip, self.layout)
        found = clip.reshape(len(clip), -1, self.layout.joints_per_person, self.dimensions)
        return seat(found, self.layout.people)[0]

    def _arranged(self, values: np.ndarray, source: Layout | None, name: str) -> np.ndarray:
        """With the model's joints for each person, and at least as many people as it has."""
        if values.shape[-2:] == self.shape and self._is_own(source):
            return values
        count, coordinates = values.shape[-2:]
        unfit = f"{name} has {count} joints in {coordinates}D"
        if coordinates != self.dimensions and not (self.drops_z and coordinates == 3):
            raise self._misfit(unfit)
        values = values[..., : self.dimensions]
        if source is None or self._goes_by_order(source):
            if count == self.shape[0] and source is None:
                return values
            source, people = None, self.layout.people
        else:
            people = source.people
        if count % people:
            raise self._misfit(unfit)
        try:
            order = positions(source, count // people, False, self.layout, "the model has")
        except InputError as error:
            if source is None or source.name == UNNAMED:
                raise self._misfit(unfit) from error
            raise InputError(f"{name}: {error}") from error
        found = values.reshape(*values.shape[:-2], people, -1, self.dimensions)
        if order is not None:
            found = found.take(order, axis=-2)
        if people < self.layout.people:
            absent = (*found.shape[:-3], self.layout.people - people, *found.shape[-2:])
            found = np.concatenate([found, np.full(absent, np.nan, np.float32)], axis=-3)
        return found.reshape(*values.shape[:-2], -1, self.dimensions)

    def _is_own(self, source: Layout | None) -> bool:
        own = self.layout
        return source is None or (source.joints == own.joints and source.picked == own.picked)

    def _goes_by_order(self, source: Layout) -> bool:
        """Whether these are the model's joints, though a reader guessed another skeleton."""
        if len(source.joints) not in self._counts or (source.named and source.name not in BUILT_IN):
            return False
        is_guess = source.name in BUILT_IN and not (source.named or source.picked)
        is_custom = self.layout.name not in BUILT_IN and not self.layout.named
        return source.people != self.layout.people or (is_guess and is_custom)

    @cached_property
    def _counts(self) -> tuple[int, int]:
        """How many joints a frame has for the model, and had before some were picked."""
        return self.shape[0], (self.layout.picked_from or 0) * self.layout.people

    def _unflattened(self, values: np.ndarray) -> np.ndarray:
        widths = (self.dimensions, 3) if self.drops_z else (self.dimensions,)
        shapes = [(count, width) for width in widths for count in self._counts if count]
        return next((values.reshape(s) for s in shapes if math.prod(s) == len(values)), values)

    def _misfit(self, found: str) -> InputError:
        return InputError(
            f"{found}, but {self.whose} {self.shape[0]} joints in {self.dimensions}D. "
            "Use recordings of the same skeleton."
        )
