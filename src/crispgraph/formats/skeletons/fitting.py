"""Making all clips alike: the same joints, coordinates and people, with NaN for the unseen."""

from collections import Counter
from dataclasses import replace

import numpy as np

from crispgraph.core.errors import InputError
from crispgraph.formats.skeletons.matching import ABSENT, choose_layout, positions
from crispgraph.formats.skeletons.options import MAX_PEOPLE, Expectation, ReadOptions
from crispgraph.formats.skeletons.take import Log, Take
from crispgraph.formats.skeletons.unseen import blank_unseen, blank_unsure, find_origins
from crispgraph.skeleton.body.identity import keep_identities
from crispgraph.skeleton.body.layout import Layout
from crispgraph.skeleton.data.clips import LARGEST_COORDINATE

# A third person who is there for less of a clip than this is a passer-by or a false detection.
_LASTING_SHARE = 0.25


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
    if person.origins is None:
        firsts = [take.values[:, 0] for take in takes if not take.zeros_are_real]
        person = replace(person, origins=find_origins(firsts, person))

    def blank(take: Take) -> None:
        if not blank_unseen(take.values, person, take.zeros_are_real):
            raise take.nothing_seen()

    takes = log.keep(blank, takes)
    people = layout.people if expect else options.people or max(layout.people, _people_in(takes))
    crowded = [take.source for take in takes if _seat(take, people)]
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


def _presence(values: np.ndarray) -> np.ndarray:
    """(frames, people): how many joints of each are seen."""
    return (~np.isnan(values[..., 0])).sum(axis=2)


def _people_in(takes: list[Take]) -> int:
    people = 1
    for take in takes:
        if take.values.shape[1] > people:
            counts = (_presence(take.values) > 0).sum(axis=1)
            counts = np.sort(counts[counts > 0])[::-1]
            people = max(people, min(counts[0], 2), counts[int(len(counts) * _LASTING_SHARE)])
    return min(int(people), MAX_PEOPLE)


def _seat(take: Take, people: int) -> bool:
    """Give each of `people` a block of joints. Was somebody left out?"""
    frames, found, joints, dimensions = take.values.shape
    if found == people == 1:
        take.values = take.values[:, 0]
        return False
    seats = max(found, people)
    values = np.full((frames, seats, joints, dimensions), np.nan, np.float32)
    values[:, :found] = take.values
    if found > 1:
        values = keep_identities(values.reshape(frames, -1, dimensions), seats).reshape(
            values.shape
        )
    presence = _presence(values)
    ranking = np.argsort(-presence.sum(axis=0), kind="stable")
    kept = values[:, np.sort(ranking[:people])]
    if (presence > 0).sum(axis=1).max() <= people < seats:
        # Never more at once than there are seats: those who come later take the free ones.
        order = np.argsort(presence == 0, axis=1, kind="stable")[:, :people, None, None]
        kept = np.take_along_axis(values, order, axis=1).reshape(frames, -1, dimensions)
        take.values = keep_identities(kept, people)
        return False
    take.values = kept.reshape(frames, -1, dimensions)
    return seats > people
