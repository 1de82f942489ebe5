"""Live frames as JSON lines."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, BinaryIO, NamedTuple

import numpy as np

from crispgraph.core.errors import InputError
from crispgraph.formats.skeletons.clues.clocks import in_seconds
from crispgraph.formats.skeletons.clues.joint_names import SIDES
from crispgraph.formats.skeletons.clues.json_keys import LONGEST_LINE, Line, parse_line
from crispgraph.formats.skeletons.lines.pieces import MOST_TRACKS, Read, gathered, track_of
from crispgraph.formats.skeletons.lines.poses import LinePoses
from crispgraph.formats.skeletons.options import Expectation, ReadOptions

# Frames wait until this many times have shown their unit, which delays no gesture.
_TIMES_FOR_UNIT, _MOST_WAITING = 9, 1000
# From these sizes on, a time counts from 1970 in nano-, micro- or milliseconds.
_EPOCH_UNITS = {1e18: 1e-9, 1e15: 1e-6, 1e12: 1e-3}
_LONGEST_GAP = 1000


class LiveFrame(NamedTuple):
    """What `Stream.push` takes, after the number of the line on which the frame began."""

    line: int
    frame: np.ndarray | None
    time: float | None
    track: Any


def read_frame_lines(
    file: BinaryIO, expect: Expectation, skip: Callable[[int, InputError], None], **options: Any
) -> Iterator[LiveFrame]:
    """A model's frames, as their lines arrive. `options` are the fields of `ReadOptions`.

    Args:
        skip: called with the number and the fault of each line that cannot be read.
    """
    reading = ReadOptions.from_dict(options)
    poses = LinePoses(expect, reading)

    is_spread = expect.layout.people > 1 or bool(poses.parts)

    def parsed() -> Iterator[Read]:
        last = None
        for count, (number, text) in enumerate(numbered_lines(file)):
            try:
                for line in _told_apart(parse_line(text), count, is_spread):
                    seen = (line.moment, line.part, None if is_spread else line.who)
                    # A tracker now and then calls both hands by the same side.
                    if seen == last and line.part in SIDES and line.moment is not None:
                        line.part = line.spelling = SIDES[line.part == SIDES[0]]
                    last = seen
                    yield Read(number, line, None if line.joints is None else poses.of(line))
            except InputError as error:
                skip(number, error)

    lines = _in_seconds(parsed())
    return _on_tracks(gathered(lines, poses) if is_spread else lines, expect, reading.fps)


def _told_apart(lines: list[Line], count: int, is_spread: bool) -> list[Line]:
    """Those in one entry share a frame. A lone hand needs no name, and its side often flickers."""
    for at, line in enumerate(lines):
        if line.moment is None and (line.is_listed or len(lines) > 1):
            line.number = count
        if line.is_listed and len(lines) == 1 and not is_spread:
            line.part = None
        elif line.is_listed and not (line.who or line.part):
            line.who = [at]
    return lines


def numbered_lines(file: BinaryIO) -> Iterator[tuple[int, bytes]]:
    """Each line that is not blank, as it arrives. An overlong one is cut, and so will not parse."""
    for number, line in enumerate(iter(lambda: file.readline(LONGEST_LINE), b""), start=1):
        rest = line
        while len(rest) == LONGEST_LINE and not rest.endswith(b"\n"):
            rest = file.readline(LONGEST_LINE)
        if line.strip():
            yield number, line


def _in_seconds(lines: Iterator[Read]) -> Iterator[Read]:
    """Where keys name no unit, the first times settle it, as a table's do."""
    waiting: list[Read] = []
    times: set[float] = set()
    for read in lines:
        waiting.append(read)
        if read.line.time is not None and read.line.unit is None:
            times.add(read.line.time)
        if not times:
            yield _scaled(waiting.pop(), 1.0)
        elif len(times) == _TIMES_FOR_UNIT or len(waiting) == _MOST_WAITING:
            break
    unit = _unit_of(np.sort([*times])) if times else 1.0
    for some in (waiting, lines):
        yield from (_scaled(read, unit) for read in some)


@np.errstate(over="ignore")
def _unit_of(times: np.ndarray) -> float:
    for size, unit in _EPOCH_UNITS.items():
        if size <= np.median(times) < 10 * size:
            return unit
    return float(in_seconds(times)[-1] / times[-1]) if times[-1] else 1.0


def _scaled(read: Read, unit: float) -> Read:
    if read.line.time is not None:
        read.line.time *= read.line.unit or unit
    return read


def _on_tracks(
    lines: Iterable[Read], expect: Expectation, fps: float | None
) -> Iterator[LiveFrame]:
    """Frames without times are counted. Numbers that are skipped are frames with nobody seen."""
    spelled: dict[str, str | None] = {}
    counts: dict[Any, tuple[int, float]] = {}
    for place, line, people in lines:
        part = [spelled.setdefault(line.part, line.spelling)] if line.part else []
        track, frame, time = track_of(line.who + part), None, line.time
        if people is not None:
            frame = np.full((len(expect.layout.joints), expect.dimensions), np.nan, np.float32)
            frame[: people.shape[0] * people.shape[1]] = np.concatenate(people)
        if time is None:
            last, step = counts.pop(track, (None, np.inf))
            number = line.number if line.number is not None else 0 if last is None else last + 1
            if last is not None and number > last and not fps:
                step = min(step, number - last)
                for _ in range(min(int((number - last) / step) - 1, _LONGEST_GAP)):
                    yield LiveFrame(place, None, None, track)
            counts[track], time = (number, step), number / fps if fps else None
            if len(counts) > MOST_TRACKS:
                del counts[next(iter(counts))]
        yield LiveFrame(place, frame, time, track)
