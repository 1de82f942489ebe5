"""The .skeleton files of NTU RGB+D."""

from collections.abc import Iterator

import numpy as np

from crispgraph.core.errors import InputError
from crispgraph.formats.skeletons.files.raw import File, Raw
from crispgraph.formats.skeletons.options import MAX_PEOPLE
from crispgraph.formats.tables.cells import WHITESPACE, Cells
from crispgraph.skeleton.body.identity import seat
from crispgraph.skeleton.body.layouts import BUILT_IN

_LAYOUT = BUILT_IN["kinect-v2"]
_JOINTS = len(_LAYOUT.joints)
_FRAMES_A_SECOND = 30
# No action has more, but the Kinect takes furniture for a body.
_PERFORMERS = 2


def read(file: File) -> list[Raw]:
    """A count of frames; for each a count of bodies; for each a line about it and its joints."""
    path, lines = file.path, file.text.split("\n")
    filled = (index for index, line in enumerate(lines) if line.strip())
    frames, seats = [], []
    try:
        frame_count = _count(path, lines, filled, "frames", len(lines))
        for frame in range(frame_count):
            for body in range(_count(path, lines, filled, "bodies", MAX_PEOPLE)):
                lines[next(filled)] = ""
                _count(path, lines, filled, "joints", _JOINTS, fewest=_JOINTS)
                for _ in range(_JOINTS):
                    next(filled)
                frames.append(frame)
                seats.append(body)
    except StopIteration:
        raise InputError(
            f"{path}, line {len(lines)}: the file ends before its last frame. Copy it again."
        ) from None
    if (surplus := next(filled, None)) is not None:
        raise InputError(
            f"{path}, line {surplus + 1}: there are more than the {frame_count} frames that the "
            "first line states. Correct that count."
        )
    # Only the joints' lines are left, each where it was, so messages name the right line.
    cells = Cells(path, "\n".join(lines), WHITESPACE)
    if cells.rows != len(frames) * _JOINTS:
        raise InputError(f"{path}: some lines of joints hold no numbers. Copy the file again.")
    if cells.width < 3:
        raise InputError(f"{path}: no body is seen in any frame. Remove it.")
    values = np.full((frame_count, max(seats) + 1, _JOINTS, 3), np.nan, np.float32)
    values[frames, seats] = cells.numbers([0, 1, 2]).reshape(-1, _JOINTS, 3)
    if values.shape[1] > _PERFORMERS and not file.reading.options.people:
        values = seat(values, _PERFORMERS)[0].reshape(frame_count, _PERFORMERS, _JOINTS, 3)
        file.reading.log.note_once("Of three or more bodies, the two seen most are kept", path)
    times = np.arange(frame_count) / _FRAMES_A_SECOND
    return [Raw(path, values, _LAYOUT, times=times, is_trimmed=True)]


def _count(
    path: str, lines: list[str], filled: Iterator[int], what: str, most: int, fewest: int = 0
) -> int:
    """Take the next line, which must be a count, out of `lines`."""
    index = next(filled)
    word, lines[index] = lines[index].strip(), ""
    if not (word.isdecimal() and len(word) < 10 and fewest <= int(word) <= most):
        raise InputError(
            f"{path}, line {index + 1}: {word[:40]!r} is not a possible number of {what}. "
            "Copy the file again."
        )
    return int(word)
