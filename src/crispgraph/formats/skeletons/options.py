"""What a user, or a trained model, can tell the readers."""

import math
import operator
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from numbers import Integral, Real
from typing import Any, NamedTuple

from crispgraph.core.errors import InputError
from crispgraph.core.names import listed, name_key
from crispgraph.core.writing import PathLike
from crispgraph.formats.skeletons.log import Log
from crispgraph.skeleton.body.layout import Layout
from crispgraph.skeleton.body.layouts import BUILT_IN, LayoutSpec, resolve_layout
from crispgraph.tracking.settings import DEFAULT_TRACKER, TRACKERS, Tracking

MAX_PEOPLE = 16
CLASS, CLASS_SUBJECT, SUBJECT_CLASS = FOLDERS = "class", "class/subject", "subject/class"
FRAMES, POSES, CLIPS = ROWS = "frames", "poses", "clips"
Selection = str | Sequence[int | str]


@dataclass(frozen=True)
class Expectation:
    """What a trained model takes, which every clip is then made to fit."""

    layout: Layout
    dimensions: int


@dataclass(frozen=True)
class ReadOptions:
    """How to read recordings. Whatever is None is worked out from the files.

    Attributes:
        layout: a built-in layout's name, a layout file, a `Layout` or a list of bones.
        dimensions: 2 or 3 coordinates a joint.
        columns: the columns that hold the joints, such as "0-83", in rows that hold more.
        planar: whether rows without a header hold all x, then all y, then all z.
        joints: the joints to keep, by name or index, such as "wrist,5-8".
        people: how many people or hands to keep.
        min_confidence: a joint with a lower confidence counts as not seen.
        window: cut recordings into windows of this many frames; 0 never cuts.
        fps: frames a second, for files that hold no times.
        skip_broken: leave broken clips out and list them in the notes, rather than stop.
        folders: what a data set's folders stand for: "subject/class", "class/subject" or "class".
        rows: what the rows of a table without frame numbers or times are: "frames", "poses" that
            are a sample each, or whole "clips".
        axes: an array's axes, such as "CTVM": N clips, T frames, M people, V joints, C coordinates.
        tracker: what to follow in videos: "body", "hand", or two "bodies" or "hands".
        track_fps: track at most this many frames a second of a video.
        weights: a folder or zip file with the tracker's weights, which are otherwise fetched once.
    """

    layout: LayoutSpec = None
    dimensions: int | None = None
    columns: Selection | None = None
    planar: bool | None = None
    joints: Selection | None = None
    people: int | None = None
    min_confidence: float = 0.2
    window: int | None = None
    fps: float | None = None
    skip_broken: bool = False
    folders: str | None = None
    rows: str | None = None
    axes: str | None = None
    tracker: str | None = None
    track_fps: int | None = None
    weights: PathLike | None = None

    def __post_init__(self) -> None:
        self._check("dimensions", int, 2, 3, "2 or 3")
        self._check("people", int, 1, MAX_PEOPLE, f"from 1 to {MAX_PEOPLE}")
        self._check("min_confidence", float, 0, math.inf, "0 or more")
        self._check("window", int, 0, math.inf, "a number of frames, or 0 for no windows")
        self._check("fps", float, 1e-3, 1e6, "a positive number of frames a second")
        self._check("track_fps", int, 1, 1000, "from 1 to 1000 frames a second")
        for name, choices in (("folders", FOLDERS), ("rows", ROWS), ("tracker", TRACKERS)):
            if (value := getattr(self, name)) not in (None, *choices):
                raise InputError(f"--{name} must be {' or '.join(choices)}, not {value!r}.")
        if self.axes is not None:
            axes = str(self.axes).upper()
            if not re.fullmatch("N?[TMVC]+", axes) or not re.fullmatch(
                "C?M?N?TV", "".join(sorted(axes))
            ):
                raise InputError(
                    f"--axes must be like TVC or NCTVM, not {self.axes!r}: N clips, T frames, "
                    "M people, V joints, C coordinates."
                )
            object.__setattr__(self, "axes", axes)
        for name in ("columns", "joints"):
            if (value := getattr(self, name)) is not None:
                is_list = hasattr(value, "__len__") and not isinstance(value, str)
                object.__setattr__(self, name, ",".join(map(str, value if is_list else [value])))
        object.__setattr__(self, "layout", _settled(self.layout))

    def _check(self, name: str, kind: type, lowest: float, highest: float, wanted: str) -> None:
        value: Any = getattr(self, name)
        if value is None and name != "min_confidence":
            return
        is_number = isinstance(value, Integral if kind is int else Real)
        if not (is_number and lowest <= value <= highest):
            raise InputError(f"--{name.replace('_', '-')} must be {wanted}, not {value!r}.")
        object.__setattr__(self, name, kind(value))

    @cached_property
    def person(self) -> Layout | None:
        """One person of the layout, if a whole layout is given."""
        return self.layout.one_person() if isinstance(self.layout, Layout) else None

    def tracking(self, expect: Expectation | None = None) -> Tracking:
        """How to track videos. A model that remembers no tracker gets the one with its joints."""
        fitting = (name for name, own in TRACKERS.items() if expect and _fits(own, expect.layout))
        return Tracking(self.tracker or next(fitting, DEFAULT_TRACKER), self.track_fps)

    def to_dict(self) -> dict[str, Any]:
        """The options that differ from the defaults, as JSON-safe keyword arguments.

        A layout file is included whole. `skip_broken` is consent for one run, `folders`
        describes one data set and `weights` one machine, so they are left out.
        """
        given = {
            item.name: getattr(self, item.name)
            for item in fields(self)
            if getattr(self, item.name) != item.default
            and item.name not in ("skip_broken", "folders", "weights")
        }
        if isinstance(layout := self.layout, Layout):
            is_built_in = BUILT_IN.get(layout.name) == layout
            given["layout"] = layout.name if is_built_in else layout.to_dict()
        return given

    @classmethod
    def from_dict(cls, given: Mapping[str, Any]) -> "ReadOptions":
        known = [item.name for item in fields(cls)]
        if unknown := set(given) - set(known):
            raise InputError(
                f"{min(unknown)!r} is not a reading option. Choose from {', '.join(known)}."
            )
        return cls(**given)


class Reading(NamedTuple):
    """What every step of one reading is given."""

    options: ReadOptions
    expect: Expectation | None
    log: Log

    def chosen_columns(self, names: Sequence[str]) -> tuple[int, ...] | None:
        """The columns that `--columns` picks, or None for all."""
        columns = self.options.columns
        try:
            return None if columns is None else tuple(select(columns, names, "--columns"))
        except InputError:
            # A model remembers --columns, but also takes files that hold nothing else.
            if self.expect:
                return None
            raise


def _fits(tracked: Layout, wanted: Layout) -> bool:
    own, one = tracked.one_person(), wanted.one_person()
    has_joints = set(one.joints) <= set(own.joints) or len(one.joints) == len(own.joints)
    return has_joints and tracked.people == wanted.people


def _settled(spec: Any) -> LayoutSpec:
    """A layout, or plain bones, which wait for the clips to tell the number of joints."""
    if isinstance(spec, Mapping):
        return Layout.from_dict(spec)
    layout = resolve_layout(spec)
    if layout is None or isinstance(spec, Layout | str) or hasattr(spec, "__fspath__"):
        return layout
    return [list(map(operator.index, bone)) for bone in spec]


def select(selection: Selection, names: Sequence[str], option: str) -> list[int]:
    """The positions that "wrist,5-8,12:20:2,left_*" picks. Ranges include their end; slices not."""
    keys = [name_key(name) for name in names]
    chosen: list[int] = []
    for item in filter(None, map(str.strip, re.split("[,;]", str(selection)))):
        found: Sequence[int]
        if match := re.fullmatch(r"(\d+)(?: *[-–] *(\d+))?", item):
            first, last = int(match[1]), int(match[2] or match[1])
            found = range(first, last + 1) if last < len(names) else ()
        elif match := re.fullmatch(r"(\d*):(-?\d*)(?::([1-9]\d*))?", item):
            start, stop, step = (int(part) if part else None for part in match.groups())
            found = range(len(names))[start:stop:step] if (stop or 0) <= len(names) else ()
        else:
            pattern = ".*".join(map(name_key, item.split("*")))
            found = [index for index, key in enumerate(keys) if re.fullmatch(pattern, key)]
        if not found:
            raise InputError(
                f"{option} asks for {item!r}, but there are {len(names)}, counted from 0: "
                f"{listed(names)}. Correct {option}."
            )
        chosen += found
    if not chosen:
        raise InputError(f"{option} is empty. Give names, numbers or ranges such as 0-20.")
    return list(dict.fromkeys(chosen))
