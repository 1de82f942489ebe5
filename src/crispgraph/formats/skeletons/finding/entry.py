"""What finding gives."""

from typing import NamedTuple


class Mark(NamedTuple):
    """A gesture within a recording as its annotation states it, in frame numbers or seconds."""

    label: str
    start: float
    end: float
    place: str
    in_seconds: bool = False


class Entry(NamedTuple):
    """Files to read, which may be the frames of one clip, and what their listing says of them."""

    paths: list[str]
    label: str | None = None
    subject: str | None = None
    split: str | None = None
    marks: list[Mark] | None = None
    fps: float | None = None
