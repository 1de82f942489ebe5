"""Bringing each recording's joints and coordinates into those of one layout."""

from collections.abc import Iterator
from itertools import accumulate, groupby, pairwise

import numpy as np

from crispgraph.core.errors import InputError, blaming
from crispgraph.formats.skeletons.clues.confidence import blank_unsure
from crispgraph.formats.skeletons.clues.joint_names import in_order
from crispgraph.formats.skeletons.files.raw import Raw
from crispgraph.formats.skeletons.log import Log
from crispgraph.formats.skeletons.options import MAX_PEOPLE, ReadOptions
from crispgraph.skeleton.body.layout import Layout
from crispgraph.skeleton.data.clips import LARGEST_COORDINATE

_BLOCK_NUMBERS = 1 << 17


class Aligner:
    """Brings values to (frames, people, joints, dimensions), with the joints in a fixed order."""

    def __init__(self, layout: Layout, dimensions: int, options: ReadOptions, whose: str) -> None:
        self.layout, self.dimensions, self.options, self.whose = layout, dimensions, options, whose
        self.person, self._given = layout.one_person(), options.person

    def align_all(self, raws: list[Raw], log: Log) -> list[Raw]:
        aligned: list[Raw] = []
        for some in in_blocks(raws):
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
        with blaming(raw.source):
            return raw._replace(values=self._in_order(raw, values), confidence=None)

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


def in_blocks(raws: list[Raw]) -> Iterator[list[Raw]]:
    """Neighbours of one kind and shape, as many as stay in the processor's cache."""
    for _, alike in groupby(
        raws, lambda raw: (id(raw.layout), raw.values.shape[1:], raw.is_sparse)
    ):
        block: list[Raw] = []
        size = 0
        for raw in alike:
            if block and size + raw.values.size > _BLOCK_NUMBERS:
                yield block
                block, size = [], 0
            block.append(raw)
            size += raw.values.size
        yield block
