"""Settling which skeleton a set of training clips has, and taking them all in."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from crispgraph.core.names import name_key
from crispgraph.skeleton.body.layout import UNNAMED, Layout
from crispgraph.skeleton.body.layouts import LayoutSpec, resolve_layout
from crispgraph.skeleton.body.origins import find_origins
from crispgraph.skeleton.body.positions import keeping_names
from crispgraph.skeleton.body.unseen import mark_unseen, may_hide_unseen
from crispgraph.skeleton.data.clip import layout_of
from crispgraph.skeleton.data.clips import Namer, as_clip, check_values, shifted
from crispgraph.skeleton.data.stored_clips import StoredClips
from crispgraph.skeleton.model.intake import Intake

_CLIPS_AT_ONCE = 64


def take_in(
    clips: Sequence[Any], given: LayoutSpec, own: Layout | None, name: Namer
) -> tuple[Sequence[np.ndarray], Layout]:
    """The clips as a model will see them, and their layout, with its origins measured.

    Args:
        given: the layout that the user asks for.
        own: that of the clips' data set, in place of those that they carry.
    """
    is_stored = isinstance(clips, StoredClips)
    kinds = Counter(
        (layout_of(clip), as_clip(clip, name(index)).shape[1:])
        for index, clip in enumerate([clips[0]] if is_stored else clips)
    )
    (carried, (joints, dimensions)), _ = kinds.most_common(1)[0]
    if not (own and len(own.joints) == joints):
        # A second person may be absent from most files, and some clips may have lost their names.
        known = [one for one, shape in kinds if one and shape[0] == joints]
        carried = carried or next(iter(known), None)
        alike = [one for one, _ in kinds if one and carried and _same_person(one, carried)]
        own = max(alike, key=lambda one: one.people, default=None)
    layout = _chosen(given, own, len(own.joints) if own else joints)

    intake = Intake(layout, dimensions, whose="most clips have")
    arrays = _OnDisk(clips, intake, name) if is_stored else intake.arrange(clips, name)
    measured = find_origins(arrays, layout)
    layout = replace(layout, origins=tuple(sorted({*(layout.origins or ()), *measured})))
    intake = replace(intake, layout=layout)
    if isinstance(arrays, list):
        for start in range(0, len(arrays), _CLIPS_AT_ONCE):
            rows = slice(start, start + _CLIPS_AT_ONCE)
            arrays[rows] = intake.clean(arrays[rows], shifted(name, start))
    else:
        arrays = _OnDisk(clips, intake, name, marks=True)
    check_values(arrays, name)
    return arrays, layout


def _same_person(one: Layout, other: Layout) -> bool:
    return one.one_person() == other.one_person()


def _chosen(spec: LayoutSpec, own: Layout | None, joints: int) -> Layout:
    if own is None:
        return resolve_layout(spec, joints) or Layout.numbered(joints)
    given = resolve_layout(spec)
    if given is None:
        return own
    names = set(map(name_key, own.one_person().joints))
    if given.name != UNNAMED and set(map(name_key, given.one_person().joints)) <= names:
        people = max(own.people, given.people)
        return replace(given, named=own.named or given.named).repeated(people)
    given = resolve_layout(spec, joints) or own
    if given.name == UNNAMED and not isinstance(spec, Layout):  # plain bones
        return replace(own, bones=given.bones)
    return keeping_names(given, own)


class _OnDisk(Sequence[np.ndarray]):
    """A store's clips, taken in as they are read. Its people are in order already."""

    def __init__(
        self, clips: Sequence[np.ndarray], intake: Intake, name: Namer, marks: bool = False
    ) -> None:
        self.clips, self.intake, self.name, self.marks = clips, intake, name, marks

    def __len__(self) -> int:
        return len(self.clips)

    def __getitem__(self, chosen: Any) -> Any:
        if isinstance(chosen, slice):
            return [self[row] for row in range(len(self))[chosen]]
        clip, layout = self.intake.frames(self.clips[chosen], self.name(chosen)), self.intake.layout
        if self.marks and may_hide_unseen([clip], layout):
            return mark_unseen(np, clip, layout)
        return clip
