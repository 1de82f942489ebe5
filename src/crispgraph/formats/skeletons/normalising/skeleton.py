"""Which skeleton a set of clips has."""

from collections import Counter
from dataclasses import replace

from crispgraph.core.errors import InputError
from crispgraph.formats.skeletons.clues.bones import RECOGNISABLE, recognise, sample_frames
from crispgraph.formats.skeletons.clues.joint_names import FROM_FILE, arrange, union
from crispgraph.formats.skeletons.files.raw import Raw
from crispgraph.formats.skeletons.log import Log, spread
from crispgraph.formats.skeletons.options import ReadOptions, select
from crispgraph.skeleton.body.layout import Layout, name_key
from crispgraph.skeleton.body.layouts import MAX_JOINTS, resolve_layout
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
    try:
        layout = _given_or_own(own, count, options) or _guess(alike, count, options, log)
        if len(layout.joints) > MAX_JOINTS:
            raise InputError(
                f"{len(layout.joints):,} joints are more than the limit of {MAX_JOINTS:,}. "
                "Save (frames, joints, coordinates), or pick some with --columns."
            )
        if options.joints is not None:
            layout = layout.subset(select(options.joints, layout.one_person().joints, "--joints"))
    except InputError as error:
        raise InputError(f"{alike[0].source}: {error}") from error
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


def _guess(raws: list[Raw], count: int, options: ReadOptions, log: Log) -> Layout:
    shape = raws[0].values.shape[-2:]
    poses = sample_frames(raw.values.reshape(-1, *shape) for raw in spread(raws))
    if shape[0] == count and (match := recognise([poses], RECOGNISABLE)):
        log.notes.append(f"The joints fit the layout {match[1].name} (--layout names another).")
        return match[1]
    people = options.people if options.people and raws[0].values.ndim == 3 else 1
    if count % people:
        raise InputError(f"{people} people cannot share {count} joints. Correct --people.")
    return Layout.numbered(count // people).repeated(people)
