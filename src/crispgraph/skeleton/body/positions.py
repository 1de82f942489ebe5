"""Where each joint of one skeleton stands in another: by name, or else by order."""

from dataclasses import replace
from functools import lru_cache

from crispgraph.core.errors import InputError
from crispgraph.core.names import listed, name_key
from crispgraph.skeleton.body.layout import UNNAMED, Layout
from crispgraph.skeleton.body.layouts import BUILT_IN

ABSENT = -1


@lru_cache(maxsize=256)
def positions(
    source: Layout | None, count: int, is_sparse: bool, target: Layout, whose: str
) -> list[int] | None:
    """Where each joint of `target` stands among one person's `count`; None if they are in order.

    `whose` says where the target comes from, for messages.
    """
    source, target = source and source.one_person(), target.one_person()
    if (
        source
        and source.picked
        and (source.picked, source.joints) == (target.picked, target.joints)
    ):
        return None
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


def keeping_names(given: Layout, own: Layout | None) -> Layout:
    """A layout that is asked for, under the files' own names for its joints where they have some.

    Those names will come again, perhaps in another order. They give way only to names that tell
    left from right where they do not.
    """
    if not (own and own.named) or own.name in BUILT_IN:
        return given
    own, one = own.one_person(), given.one_person()
    shared = set(map(name_key, own.joints)) & set(map(name_key, one.joints))
    if own.mirrored_order() != one.mirrored_order() or 2 * len(shared) > len(one.joints):
        return given
    return replace(own, bones=one.bones, key_joints=one.key_joints).repeated(given.people)
