"""Making all clips alike: the same joints, coordinates and people, with NaN for the unseen."""

from collections import Counter
from dataclasses import replace

import numpy as np

from crispgraph.core.errors import InputError
from crispgraph.formats.skeletons.matching import choose_layout
from crispgraph.formats.skeletons.options import MAX_PEOPLE, Expectation, ReadOptions
from crispgraph.formats.skeletons.take import Log, Take
from crispgraph.formats.skeletons.unseen import blank_unsure
from crispgraph.skeleton.body.identity import keep_identities_in, presence, seat
from crispgraph.skeleton.body.layout import Layout
from crispgraph.skeleton.body.origins import find_origins
from crispgraph.skeleton.body.positions import ABSENT, positions
from crispgraph.skeleton.body.unseen import may_hide_unseen, seen_joints
from crispgraph.skeleton.data.clips import LARGEST_COORDINATE

# A third person who is there for less of a clip than this is a passer-by or a false detection.
_LASTING_SHARE = 0.25
# Where a format's zeros are real, they are moved by this, so that nothing takes them for unseen.
_OFF_ZERO = 1e-12
_TAKES_AT_ONCE = 512


def fit_takes(
    takes: list[Take], options: ReadOptions, expect: Expectation | None, log: Log
) -> tuple[list[Take], Layout]:
    """Afterwards every take's values are float32 (frames, joints of the layout, dimensions)."""
    if expect:
        layout, dimensions = expect.layout, expect.dimensions
    else:
        layout = choose_layout(takes, options, log)
        commonest = Counter(take.values.shape[-1] for take in takes).most_common(1)[0][0]
        dimensions = options.dimensions or commonest
    aligner = _Aligner(
        layout, dimensions, options, "the model has" if expect else "most clips have"
    )
    with np.errstate(over="ignore"):
        takes = log.keep(aligner.align, takes)
    person = aligner.person
    if not expect and person.origins is None:
        person = replace(person, origins=find_origins([t.values[:, 0] for t in takes], person))
    takes = log.keep(lambda take: _blank_unseen(take, person), takes)
    people = layout.people if expect else options.people or max(layout.people, _people_in(takes))
    crowded = [take.source for take in takes if _seat(take, people)]
    for start in range(0, len(takes), _TAKES_AT_ONCE):
        some = takes[start : start + _TAKES_AT_ONCE]
        ordered = keep_identities_in([take.values for take in some], people)
        for take, own in zip(some, ordered, strict=True):
            take.values = own
    if crowded:
        log.notes.append(
            f"More than {people} people or hands appear in {len(crowded)} clips, such as "
            f"{crowded[0]}. The {people} seen most are kept (--people sets how many)."
        )
    return takes, layout if expect else person.repeated(people)


class _Aligner:
    """Brings a take to (frames, people, joints, dimensions), with the joints in a fixed order."""

    def __init__(self, layout: Layout, dimensions: int, options: ReadOptions, whose: str) -> None:
        self.layout, self.dimensions, self.options, self.whose = layout, dimensions, options, whose
        self.person = layout.one_person()
        self._given = options.layout.one_person() if isinstance(options.layout, Layout) else None

    def align(self, take: Take) -> None:
        values = take.values
        if values.shape[-1] < self.dimensions or (
            values.shape[-1] > self.dimensions and self.options.dimensions != self.dimensions
        ):
            remedy = (
                "Pass --dimensions 2 to leave z out."
                if self.dimensions == 2 or "most" in self.whose
                else "Record it in 3D."
            )
            raise InputError(
                f"{take.source}: its joints have {values.shape[-1]} coordinates, where "
                f"{self.dimensions} are needed. {remedy}"
            )
        values = values[..., : self.dimensions].astype(np.float32, order="C")
        if (abs(values) > LARGEST_COORDINATE).any():
            frame = np.argwhere(abs(values) > LARGEST_COORDINATE)[0, 0]
            raise InputError(
                f"{take.source}, frame {frame}: a coordinate is infinite or beyond "
                f"{LARGEST_COORDINATE:.0e}. Write NaN for a joint that was not seen."
            )
        if take.confidence is not None:
            blank_unsure(values, take.confidence, self.options.min_confidence)
        try:
            take.values, take.confidence = self._in_order(take, values), None
        except InputError as error:
            raise InputError(f"{take.source}: {error}") from error

    def _in_order(self, take: Take, values: np.ndarray) -> np.ndarray:
        source = take.layout and take.layout.one_person()
        if values.ndim == 3 or (take.layout and take.layout.people > 1):
            values = values.reshape(len(values), self._side_by_side(take), -1, self.dimensions)
        if values.shape[1] > MAX_PEOPLE * 4:
            raise InputError(f"{values.shape[1]} people are too many. Keep those who matter.")
        if (
            self._given
            and len(self._given.joints) == values.shape[2]
            and not (source and source.named)
        ):
            source = self._given
        order = positions(source, values.shape[2], take.is_sparse, self.person, self.whose)
        if order is None:
            return values
        values = values.take(order, axis=2)
        values[:, :, np.equal(order, ABSENT)] = np.nan
        return values

    def _side_by_side(self, take: Take) -> int:
        """How many people's joints follow one another in an array with no axis for people."""
        if take.layout and take.layout.people > 1:
            return take.layout.people
        count, size = take.values.shape[1], self.person.picked_from or len(self.person.joints)
        people = self.layout.people
        if people == 1 or (take.layout and take.layout.named and count <= size):
            return count // size if self._given and self.options.people and count % size == 0 else 1
        if count not in (people * size, len(self.layout.joints)):
            raise InputError(
                f"it has {count} joints where {self.whose} {people * size}, for {people} people "
                "or hands. Write zeros or NaN for one who is absent."
            )
        return people


def _blank_unseen(take: Take, person: Layout) -> None:
    points = np.ascontiguousarray(take.values).reshape(-1, *take.values.shape[2:])
    if take.zeros_are_real:
        points[~points.any(axis=-1), 0] = _OFF_ZERO
    if not points.size:
        raise take.nothing_seen()
    if may_hide_unseen([points], person) or np.isnan(points).any():
        unseen = np.flatnonzero(~seen_joints(np, points, person))
        if len(unseen) * points.shape[-1] == points.size:
            raise take.nothing_seen()
        points.reshape(-1, points.shape[-1])[unseen] = np.nan
    take.values = points.reshape(take.values.shape)


def _people_in(takes: list[Take]) -> int:
    people = 1
    for take in takes:
        if take.values.shape[1] > people:
            counts = (presence(take.values) > 0).sum(axis=1)
            counts = np.sort(counts[counts > 0])[::-1]
            people = max(people, min(counts[0], 2), counts[int(len(counts) * _LASTING_SHARE)])
    return min(int(people), MAX_PEOPLE)


def _seat(take: Take, people: int) -> bool:
    """Give each of `people` a block of joints. Was somebody left out?"""
    values, crowded = take.values, False
    frames, found, joints, dimensions = values.shape
    if found > people:
        values, crowded = seat(values, people)
    elif found < people:
        values = np.full((frames, people, joints, dimensions), np.nan, np.float32)
        values[:, :found] = take.values
    take.values = values.reshape(frames, -1, dimensions)
    return crowded
