"""Which skeleton a set of clips has, and where each of its joints stands in one clip."""

from collections import Counter
from dataclasses import replace
from functools import lru_cache

from crispgraph.core.errors import InputError
from crispgraph.formats.skeletons import evidence
from crispgraph.formats.skeletons.naming import FROM_FILE, arrange, union
from crispgraph.formats.skeletons.options import ReadOptions, listed, select
from crispgraph.formats.skeletons.take import Log, Take, spread
from crispgraph.skeleton.body.layout import UNNAMED, Layout, name_key
from crispgraph.skeleton.body.layouts import BUILT_IN, MAX_JOINTS, resolve_layout

ABSENT = -1


def choose_layout(takes: list[Take], options: ReadOptions, log: Log) -> Layout:
    """The layout of most clips, with as many people as stand side by side in their arrays."""
    kinds = Counter((take.layout, take.values.shape[-2:]) for take in takes)
    commonest = kinds.most_common(1)[0][0]
    alike = [take for take in takes if (take.layout, take.values.shape[-2:]) == commonest]
    own, count = alike[0].layout, alike[0].values.shape[-2]
    if own and alike[0].is_sparse:
        others = dict.fromkeys(take.layout for take in takes if take.is_sparse and take.layout)
        own = union(
            [other for other in others if (other.name == FROM_FILE) == (own.name == FROM_FILE)]
        )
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
        return resolve_layout(given, count)
    bones = resolve_layout(given, count)
    return replace(own, bones=bones.bones) if own and bones else bones


def _guess(takes: list[Take], count: int, options: ReadOptions, log: Log) -> Layout:
    shape = takes[0].values.shape[-2:]
    poses = evidence.sample_frames(take.values.reshape(-1, *shape) for take in spread(takes))
    if shape[0] == count and (match := evidence.recognise([poses], evidence.RECOGNISABLE)):
        log.notes.append(f"The joints fit the layout {match[1].name} (--layout names another).")
        return match[1]
    people = options.people if options.people and takes[0].values.ndim == 3 else 1
    if count % people:
        raise InputError(
            f"{count} joints cannot be shared among {people} people. Correct --people."
        )
    return Layout.numbered(count // people).repeated(people)


@lru_cache(maxsize=256)
def positions(
    source: Layout | None, count: int, is_sparse: bool, target: Layout, whose: str
) -> list[int] | None:
    """Where each joint of `target` stands among one person's `count`; None if they are in order.

    `whose` says where the target comes from, for messages.
    """
    found = _by_name(source, is_sparse, target, whose) if source else None
    if found is None:
        full = target.picked_from or len(target.joints)
        if source and is_sparse and count < full and all(map(str.isdecimal, source.joints)):
            found = _by_number(source, full)
        elif count == full:
            found = list(range(full))
        elif count == len(target.joints):
            return None
        if found is None:
            raise InputError(
                f"it has {count} joints where {whose} {full}. "
                "Record all clips with one tracker, or remove this one."
            )
        if target.picked:
            found = [found[joint] for joint in target.picked]
    return None if found == list(range(count)) else found


def _by_name(source: Layout, is_sparse: bool, target: Layout, whose: str) -> list[int] | None:
    """None where the names do not tell, so that the order must."""
    if UNNAMED in (source.name, target.name):
        return None
    place = {name_key(joint): index for index, joint in enumerate(source.joints)}
    found = [place.get(name_key(joint), ABSENT) for joint in target.joints]
    missing = [joint for joint, at in zip(target.joints, found, strict=True) if at == ABSENT]
    matched = len(found) - len(missing)
    if not missing or (is_sparse and matched * 2 > min(len(place), len(found))):
        return found
    both_known = source.name in BUILT_IN and target.name in BUILT_IN
    if (source.named and target.named) or both_known or matched * 2 > len(found):
        raise InputError(
            f"it lacks joints that {whose}: {listed(missing)}. Its own are "
            f"{listed(source.joints)}. Give the joints the same names in all files."
        )
    return None


def _by_number(source: Layout, full: int) -> list[int] | None:
    """A long table leaves out a joint that is never seen; it cannot leave out most."""
    numbers = list(map(int, source.joints))
    first = int(max(numbers) == full and min(numbers) > 0)
    if max(numbers) - first >= full or len(numbers) < 0.75 * full:
        return None
    place = {number - first: index for index, number in enumerate(numbers)}
    return [place.get(joint, ABSENT) for joint in range(full)]
