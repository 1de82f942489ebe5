"""Which skeleton a set of clips has."""

from collections import Counter
from dataclasses import replace

import numpy as np

from crispgraph.core.errors import InputError, blaming
from crispgraph.core.names import name_key
from crispgraph.formats.skeletons.clues.joint_names import FROM_FILE, SIDES, arrange, union
from crispgraph.formats.skeletons.clues.proportions import RECOGNISABLE, recognise, sample_frames
from crispgraph.formats.skeletons.files.nested.openpose import WITH_HANDS
from crispgraph.formats.skeletons.files.raw import Raw
from crispgraph.formats.skeletons.log import Log, spread
from crispgraph.formats.skeletons.options import Reading, ReadOptions, select
from crispgraph.skeleton.body.layout import Layout
from crispgraph.skeleton.body.layouts import BUILT_IN, HAND, MAX_JOINTS, compose, resolve_layout
from crispgraph.skeleton.body.positions import keeping_names


def choose_layout(raws: list[Raw], options: ReadOptions, log: Log) -> Layout:
    """The layout of most clips, with as many people as stand side by side in their arrays."""
    kinds = Counter((raw.layout, raw.values.shape[-2:]) for raw in raws)
    commonest = kinds.most_common(1)[0][0]
    alike = [raw for raw in raws if (raw.layout, raw.values.shape[-2:]) == commonest]
    own, count = alike[0].layout, alike[0].values.shape[-2]
    if own and alike[0].is_sparse:
        others = dict.fromkeys(raw.layout for raw in raws if raw.is_sparse and raw.layout)
        is_own = own.name == FROM_FILE
        own = union([other for other in others if (other.name == FROM_FILE) == is_own])
        count = len(own.joints)
        if arrange(own.joints)[0] is None:
            own = None
    with blaming(alike[0].source):
        layout = _given_or_own(own, count, options) or _guess(alike, count, options, log)
        is_told = options.layout is not None or options.planar is not None or alike[0].tracking
        if not is_told and alike[0].values.shape[-2] == count:
            _check_order(_sample(alike))
        if len(layout.joints) > MAX_JOINTS:
            raise InputError(
                f"{len(layout.joints):,} joints are more than the limit of {MAX_JOINTS:,}. "
                "Save (frames, joints, coordinates), or pick some with --columns."
            )
        if options.joints is not None:
            layout = layout.subset(select(options.joints, layout.one_person().joints, "--joints"))
    return layout


def _given_or_own(own: Layout | None, count: int, options: ReadOptions) -> Layout | None:
    given = options.layout
    if given is None:
        return own
    if isinstance(given, Layout):
        if own and set(map(name_key, given.joints)) <= set(map(name_key, own.joints)):
            return replace(given, named=own.named)
        return keeping_names(resolve_layout(given, count) or given, own)
    bones = resolve_layout(given, count)
    return replace(own, bones=bones.bones) if own and bones else bones


def _sample(raws: list[Raw]) -> np.ndarray:
    return sample_frames(raw.values.reshape(-1, *raw.values.shape[-2:]) for raw in spread(raws))


def _guess(raws: list[Raw], count: int, options: ReadOptions, log: Log) -> Layout:
    poses = _sample(raws)
    if poses.shape[1] == count and (match := recognise([poses], RECOGNISABLE)):
        log.notes.append(f"The joints fit the layout {match[1].name} (--layout names another).")
        return match[1]
    people = options.people if options.people and raws[0].values.ndim == 3 else 1
    if count % people:
        raise InputError(f"{people} people cannot share {count} joints. Correct --people.")
    return Layout.numbered(count // people).repeated(people)


def _check_order(poses: np.ndarray) -> None:
    """Refuse joints that fit a known skeleton only if x, y and z are taken in the other order."""
    frames, joints, dimensions = poses.shape
    others = {
        "x, y, z, x, …": poses.swapaxes(1, 2).reshape(poses.shape),
        "all x, then all y": poses.reshape(frames, dimensions, joints).swapaxes(1, 2),
    }
    if not recognise([poses], RECOGNISABLE) and (match := recognise(others.values(), RECOGNISABLE)):
        raise InputError(
            f"its numbers fit the layout {match[1].name} only in the order "
            f"{list(others)[match[0]]}, which is not what its header or shape says. Correct or "
            "remove the header, or pass --layout to read it as it stands."
        )


def with_known_bodies(raws: list[Raw], reading: Reading) -> list[Raw]:
    """OpenPose's files do not say which of its two bodies of 25 joints they hold. The bones do."""
    usual, other = BUILT_IN["body-25"], BUILT_IN["body-25b"]
    renamed = {
        usual.name: other,
        WITH_HANDS: compose(WITH_HANDS, {"pose": other, **dict.fromkeys(SIDES, HAND)}),
    }
    own = [raw for raw in raws if raw.is_frame and raw.layout and raw.layout.name in renamed]
    own = [raw for raw in own if raw.values.shape[-2] in (25, 25 + 2 * len(HAND.joints))]
    if not own or reading.options.layout:
        return raws
    count = len(usual.joints)
    poses = sample_frames(raw.values[..., :count, :2].reshape(-1, count, 2) for raw in spread(own))
    if recognise([poses], (usual, other)) != (0, other):
        return raws
    reading.log.notes.append(f"The joints fit the layout {other.name} (--layout names another).")
    return [
        raw._replace(layout=renamed.get(raw.layout.name, raw.layout)) if raw.layout else raw
        for raw in raws
    ]
