"""Making all clips alike: the same joints, coordinates and people, with NaN for the unseen."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import accumulate, compress, groupby, pairwise
from typing import NamedTuple

import numpy as np

from crispgraph.core.errors import InputError
from crispgraph.formats.skeletons.clues.confidence import blank_unsure
from crispgraph.formats.skeletons.clues.joint_names import in_order
from crispgraph.formats.skeletons.files.raw import Raw, nothing_seen, timed
from crispgraph.formats.skeletons.finding.entry import Mark
from crispgraph.formats.skeletons.log import Log
from crispgraph.formats.skeletons.normalising.skeleton import choose_layout
from crispgraph.formats.skeletons.options import MAX_PEOPLE, Reading, ReadOptions
from crispgraph.skeleton.body.identity import keep_identities_in, presence, seat
from crispgraph.skeleton.body.layout import Layout
from crispgraph.skeleton.body.origins import find_origins
from crispgraph.skeleton.body.unseen import may_hide_unseen, seen_joints
from crispgraph.skeleton.data.clips import LARGEST_COORDINATE

# A third person who is there for less of a clip than this is a passer-by or a false detection.
_LASTING_SHARE = 0.25
# So is one who is in less than this share of the clips.
_STRAY_SHARE = 0.02
# Where a format's zeros are real, they are moved by this, so that nothing raws them for unseen.
_OFF_ZERO = 1e-12
_TAKES_AT_ONCE, _BLOCK_NUMBERS = 512, 1 << 17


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
    raws = _Aligner(layout, dimensions, options, whose).align_all(raws, log)
    person = layout.one_person()
    if not expect and person.origins is None:
        person = replace(person, origins=find_origins([raw.values[:, 0] for raw in raws], person))
    raws = [one for some in _blocks(raws) for one in _with_unseen_blank(some, person, log)]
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


class _Aligner:
    """Brings values to (frames, people, joints, dimensions), with the joints in a fixed order."""

    def __init__(self, layout: Layout, dimensions: int, options: ReadOptions, whose: str) -> None:
        self.layout, self.dimensions, self.options, self.whose = layout, dimensions, options, whose
        self.person, self._given = layout.one_person(), options.person

    def align_all(self, raws: list[Raw], log: Log) -> list[Raw]:
        aligned: list[Raw] = []
        for some in _blocks(raws):
            aligned += self._together(some) or log.each(self.align, some)
        return aligned

    def _together(self, raws: list[Raw]) -> list[Raw]:
        """Short clips go faster as one. Nothing if they cannot, or if one of them is broken."""
        if len(raws) < 2 or any(raw.confidence is not None for raw in raws):
            return []
        try:
            whole = self.align(
                raws[0]._replace(values=np.concatenate([raw.values for raw in raws]))
            ).values
        except InputError:
            return []
        ends = pairwise(accumulate((len(raw.values) for raw in raws), initial=0))
        return [raw._replace(values=whole[a:b]) for raw, (a, b) in zip(raws, ends, strict=True)]

    def align(self, raw: Raw) -> Raw:
        values = raw.values
        own, wanted = values.shape[-1], self.dimensions
        if own < wanted or (own > wanted and self.options.dimensions != wanted):
            can_flatten = wanted == 2 or "most" in self.whose
            remedy = "Pass --dimensions 2 to leave z out." if can_flatten else "Record it in 3D."
            raise InputError(
                f"{raw.source}: its joints have {own} coordinates, where {wanted} are needed. "
                + remedy
            )
        values = values[..., : self.dimensions].astype(np.float32, order="C")
        if (abs(values) > LARGEST_COORDINATE).any():
            frame = np.argwhere(abs(values) > LARGEST_COORDINATE)[0, 0]
            raise InputError(
                f"{raw.source}, frame {frame}: a coordinate is infinite or beyond "
                f"{LARGEST_COORDINATE:.0e}. Write NaN for a joint that was not seen."
            )
        if raw.confidence is not None:
            blank_unsure(values, raw.confidence, self.options.min_confidence)
            if (
                not raw.is_still
                and raw.confidence.max() < self.options.min_confidence
                and np.isnan(values).all()
            ):
                raise InputError(
                    f"{raw.source}: no joint is seen with a confidence of "
                    f"{self.options.min_confidence:g}. Lower --min-confidence, or remove this clip."
                )
        try:
            return raw._replace(values=self._in_order(raw, values), confidence=None)
        except InputError as error:
            raise InputError(f"{raw.source}: {error}") from error

    def _in_order(self, raw: Raw, values: np.ndarray) -> np.ndarray:
        source = raw.layout and raw.layout.one_person()
        if values.ndim == 3 or (raw.layout and raw.layout.people > 1):
            values = values.reshape(len(values), self._side_by_side(raw), -1, self.dimensions)
        if values.shape[1] > MAX_PEOPLE * 4:
            raise InputError(f"{values.shape[1]} people are too many. Keep those who matter.")
        given = self._given
        if given and len(given.joints) == values.shape[2] and not (source and source.named):
            source = given
        return in_order(values, source, raw.is_sparse, self.person, self.whose)

    def _side_by_side(self, raw: Raw) -> int:
        """How many people's joints follow one another in an array with no axis for people."""
        if raw.layout and raw.layout.people > 1:
            return raw.layout.people
        count, size = raw.values.shape[1], self.person.picked_from or len(self.person.joints)
        people = self.layout.people
        if people == 1 or (raw.layout and raw.layout.named and count <= size):
            return count // size if self._given and self.options.people and count % size == 0 else 1
        if count not in (people * size, len(self.layout.joints)):
            raise InputError(
                f"it has {count} joints where {self.whose} {people * size}, for {people} people "
                "or hands. Write zeros or NaN for one who is absent."
            )
        return people


def _blocks(raws: list[Raw]) -> Iterator[list[Raw]]:
    """Neighbours of one kind and shape, as many as stay in the processor's cache."""
    for _, alike in groupby(
        raws, lambda raw: (id(raw.layout), raw.values.shape[1:], raw.is_sparse)
    ):
        block, size = [], 0
        for raw in alike:
            if block and size + raw.values.size > _BLOCK_NUMBERS:
                yield block
                block, size = [], 0
            block.append(raw)
            size += raw.values.size
        yield block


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
