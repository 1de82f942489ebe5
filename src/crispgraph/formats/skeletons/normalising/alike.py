"""Making all clips alike: the same joints, coordinates and people, with NaN for the unseen."""

from collections import Counter
from dataclasses import replace
from functools import partial
from itertools import compress
from typing import NamedTuple

import numpy as np

from crispgraph.formats.skeletons.files.raw import Raw, nothing_seen, timed
from crispgraph.formats.skeletons.finding.entry import Mark
from crispgraph.formats.skeletons.log import Log
from crispgraph.formats.skeletons.normalising.aligning import Aligner, in_blocks
from crispgraph.formats.skeletons.normalising.skeleton import choose_layout
from crispgraph.formats.skeletons.options import MAX_PEOPLE, Reading
from crispgraph.skeleton.body.identity import keep_identities_in, presence, seat
from crispgraph.skeleton.body.layout import Layout
from crispgraph.skeleton.body.origins import find_origins
from crispgraph.skeleton.body.unseen import may_hide_unseen, seen_joints

# A third person who is there for less of a clip than this is a passer-by or a false detection.
_LASTING_SHARE = 0.25
# So is one who is in less than this share of the clips.
_STRAY_SHARE = 0.02
# Where a format's zeros are real, they are moved by this, so that nothing takes them for unseen.
_OFF_ZERO = 1e-12
_TAKES_AT_ONCE = 512


class Take(NamedTuple):
    """A clip or a recording, whose `values` are float32 (frames, joints of the layout, 2 or 3)."""

    source: str
    values: np.ndarray
    frame_numbers: np.ndarray | None
    times: np.ndarray | None
    label: str | None
    subject: str | None
    split: str | None
    marks: list[Mark] | None
    is_trimmed: bool
    is_still: bool


def make_alike(raws: list[Raw], reading: Reading) -> tuple[list[Take], Layout]:
    options, expect, log = reading
    layout = expect.layout if expect else choose_layout(raws, options, log)
    commonest = Counter(raw.values.shape[-1] for raw in raws).most_common(1)[0][0]
    dimensions = expect.dimensions if expect else options.dimensions or commonest
    whose = "the model has" if expect else "most clips have"
    raws = Aligner(layout, dimensions, options, whose).align_all(raws, log)
    person = layout.one_person()
    if not expect and person.origins is None:
        person = replace(person, origins=find_origins([raw.values[:, 0] for raw in raws], person))
    raws = [one for some in in_blocks(raws) for one in _with_unseen_blank(some, person, log)]
    people = layout.people if expect else options.people or max(layout.people, _people_in(raws))
    takes: list[Take] = []
    crowded: list[str] = []
    while some := raws[:_TAKES_AT_ONCE]:
        del raws[:_TAKES_AT_ONCE]
        clips, are_crowded = zip(*(_seated(raw.values, people) for raw in some), strict=True)
        crowded += compress((raw.source for raw in some), are_crowded)
        ordered = clips if some[0].is_still else keep_identities_in(clips, people)
        takes += map(partial(_take, fps=options.fps), some, ordered)
    if crowded:
        log.notes.append(
            f"More than {people} people or hands appear in {len(crowded)} clips, such as "
            f"{crowded[0]}. The {people} seen most are kept (--people sets how many)."
        )
    return takes, layout if expect else person.repeated(people)


def _take(raw: Raw, values: np.ndarray, fps: float | None) -> Take:
    about = raw.label, raw.subject, raw.split, raw.marks, raw.is_trimmed, bool(raw.is_still)
    return Take(raw.source, values, raw.frame_numbers, timed(raw, fps).times, *about)


def _with_unseen_blank(raws: list[Raw], person: Layout, log: Log) -> list[Raw]:
    """Most clips have no unseen joint, which is quickly told of many at once."""
    if len(raws) > 1:
        points = np.concatenate([raw.values for raw in raws])
        if (
            points.size
            and not (may_hide_unseen([points], person) or np.isnan(points).any())
            and not any(raw.zeros_are_real for raw in raws)
        ):
            return raws
    return log.each(lambda raw: _blank_unseen(raw, person), raws)


def _blank_unseen(raw: Raw, person: Layout) -> Raw:
    points = np.ascontiguousarray(raw.values).reshape(-1, *raw.values.shape[2:])
    if raw.zeros_are_real:
        points[~points.any(axis=-1), 0] = _OFF_ZERO
    if not points.size:
        raise nothing_seen(raw.source)
    if may_hide_unseen([points], person) or np.isnan(points).any():
        unseen = np.flatnonzero(~seen_joints(np, points, person))
        if len(unseen) * points.shape[-1] == points.size and not raw.is_still:
            raise nothing_seen(raw.source)
        points.reshape(-1, points.shape[-1])[unseen] = np.nan
    return raw._replace(values=points.reshape(raw.values.shape))


def _people_in(raws: list[Raw]) -> int:
    lasting = [1] * len(raws)
    for at, raw in enumerate(raws):
        if raw.values.shape[1] > 1:
            counts = (presence(raw.values) > 0).sum(axis=1)
            if len(counts := np.sort(counts[counts > 0])[::-1]):
                lasting[at] = max(min(counts[0], 2), counts[int(len(counts) * _LASTING_SHARE)])
    lasting = sorted(lasting, reverse=True) or [1]
    return min(int(max(min(lasting[0], 2), lasting[int(len(raws) * _STRAY_SHARE)])), MAX_PEOPLE)


def _seated(values: np.ndarray, people: int) -> tuple[np.ndarray, bool]:
    """A block of joints for each of `people`, and whether somebody was left out."""
    frames, found, joints, dimensions = values.shape
    if found > people:
        return seat(values, people)
    if found < people:
        absent = np.full((frames, people - found, joints, dimensions), np.nan, np.float32)
        values = np.hstack([values, absent])
    return values.reshape(frames, -1, dimensions), False
