"""What a format's module is given, and what it returns."""

import math
import os
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from crispgraph.core.errors import InputError
from crispgraph.core.progress import Progress
from crispgraph.formats.files import check_file, split_name
from crispgraph.formats.skeletons.clues.joint_names import arrange
from crispgraph.formats.skeletons.finding.entry import Mark
from crispgraph.formats.skeletons.options import Reading
from crispgraph.formats.tables.table import table_text
from crispgraph.skeleton.body.layout import Layout
from crispgraph.tracking.settings import Tracking

MAX_CHANNELS = 4
_LARGE_BYTES = 1 << 21


@dataclass
class File:
    """A file to read.

    Attributes:
        whole: it is one recording, which is not cut where its label changes.
        is_labelled: its folder or a manifest has given it a label.
        progress: for a slow format to report to, where this is the only file.
    """

    path: str
    reading: Reading
    whole: bool
    is_labelled: bool = False
    progress: Progress | None = None

    @cached_property
    def text(self) -> str:
        return table_text(self.path)

    @cached_property
    def is_large(self) -> bool:
        check_file(self.path)
        return os.path.getsize(self.path) > _LARGE_BYTES and split_name(self.path)[1] != ".xlsx"

    @cached_property
    def head(self) -> str:
        """The text, or only its first lines if it is large."""
        return table_text(self.path, _LARGE_BYTES // 16) if self.is_large else self.text

    @cached_property
    def start(self) -> str:
        """Enough of the text to tell its format by, in lower case."""
        return self.head[:1000].lower()


class Raw(NamedTuple):
    """One stretch of recording, as its file has it.

    Attributes:
        values: as far as the file tells them apart: (frames, numbers), (frames, joints, channels)
            or (frames, people, joints, channels).
        layout: one person's joints, where the format or the header tells them.
        has_channels: whether the last axis may hold more than coordinates.
        confidence: shaped like `values` without its last axis.
        frame_numbers: the file's own number for each frame.
        steps: the numbers whose jumps are skipped frames, if not those.
        is_frame: the file looks like one frame of a clip that is saved a file a frame.
        is_picked: a header has told the coordinates from the other columns already.
        is_sparse: the file lists only the joints that were seen, so others may be absent.
        zeros_are_real: the format has its own way to mark unseen joints.
        is_trimmed: it is known to hold one gesture, so it is never cut into windows unasked.
        is_still: each frame is a sample of its own, a pose; None if its table leaves that open.
        tracking: how crispgraph made it from a video or a camera, if it did.
    """

    source: str
    values: np.ndarray
    layout: Layout | None = None
    has_channels: bool = False
    confidence: np.ndarray | None = None
    frame_numbers: np.ndarray | None = None
    steps: np.ndarray | None = None
    times: np.ndarray | None = None
    label: str | None = None
    subject: str | None = None
    split: str | None = None
    marks: list[Mark] | None = None
    is_frame: bool = False
    is_picked: bool = False
    is_sparse: bool = False
    zeros_are_real: bool = False
    is_trimmed: bool = False
    is_still: bool | None = False
    tracking: Tracking | None = None


def empty_frame(source: str) -> Raw:
    """A frame in which the tracker found nobody, so that even the joints are unknown."""
    return Raw(source, np.empty((1, 0, 0, 2)), is_frame=True)


def nothing_seen(source: str) -> InputError:
    return InputError(f"{source}: no joint is seen in any frame. Remove this clip.")


def timed(raw: Raw, fps: float | None) -> Raw:
    """With times at this rate, if it has none of its own."""
    if raw.times is not None or not (fps and 0 < fps < math.inf):
        return raw
    numbers = np.arange(len(raw.values)) if raw.frame_numbers is None else raw.frame_numbers
    return raw._replace(times=numbers / fps)


def with_names(raw: Raw, names: tuple[str, ...]) -> Raw:
    """Put the joints in their layout's order, and people on an axis of their own."""
    layout, blocks = arrange(names)
    axis = raw.values.ndim - 2
    order = blocks if len(blocks) > 1 and axis == 1 else sum(blocks, ())
    if len(blocks) > 1 and axis != 1 and layout:
        layout = layout.repeated(len(blocks))
    if order == tuple(range(len(names))):
        return raw._replace(layout=layout)
    confidence = None if raw.confidence is None else raw.confidence.take(order, axis)
    return raw._replace(values=raw.values.take(order, axis), layout=layout, confidence=confidence)
