"""Joining the JSON lines of one moment, a person, a hand or a part each, into one frame."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from crispgraph.formats.skeletons.clues.joint_names import SIDES
from crispgraph.formats.skeletons.clues.json_keys import Line
from crispgraph.formats.skeletons.lines.poses import LinePoses

MOST_TRACKS = 10_000


class Read(NamedTuple):
    number: int
    line: Line
    people: np.ndarray | None


def gathered(lines: Iterable[Read], poses: LinePoses) -> Iterator[Read]:
    """For a model of several people, hands or parts, the lines of one moment make one frame."""
    seats = poses.layout.people
    pieces: dict[Any, Read] = {}
    whole: set[Any] = set()
    for read in lines:
        line = read.line
        if poses.parts:
            name, is_piece = line.part, line.part in poses.parts
        else:
            name = line.part or track_of(line.who)
            # Whatever has once brought everybody is a track of its own.
            if read.people is not None and len(read.people) == seats and len(whole) < MOST_TRACKS:
                whole.add(name)
            is_piece = name is not None and name not in whole
        moment = next(iter(pieces.values()), read).line.moment
        if pieces and (name in pieces or moment != line.moment):
            yield _joined(pieces, poses)
            pieces = {}
        if not is_piece:
            yield read
            continue
        pieces[name] = read
        if len(pieces) == (len(poses.parts) or seats):
            yield _joined(pieces, poses)
            pieces = {}
    if pieces:
        yield _joined(pieces, poses)


def _joined(pieces: dict[Any, Read], poses: LinePoses) -> Read:
    """People sit in the order of their names, as in a table."""
    names = sorted(pieces, key=lambda name: (len(str(name)), str(name)))
    found = [people for name in names if (people := pieces[name].people) is not None]
    number, line, _ = next(iter(pieces.values()))
    line.who, line.part = [], None
    if not found:
        return Read(number, line, None)
    if poses.parts:
        return Read(number, line, np.fmax.reduce(found))
    if SIDES[1] in pieces and len(found) == 1 and pieces[SIDES[1]].people is not None:
        found.insert(0, np.full_like(found[0][:1], np.nan))
    return Read(number, line, np.concatenate(found)[: poses.layout.people])


def track_of(names: list[Any]) -> Any:
    return "/".join(map(str, names)) if len(names) > 1 else next(iter(names), None)
