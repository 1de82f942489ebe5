"""Choosing the clips that are held out of the rehearsal."""

from collections.abc import Sequence

import numpy as np

from crispgraph.core.groups import members_of

HELD_OUT = 0.2


def choose_held_out(
    targets: np.ndarray,
    groups: Sequence | None,
    first: np.ndarray,
    generator: np.random.Generator,
    share: float = HELD_OUT,
) -> np.ndarray:
    """A mask over about that share of the clips, leaving every class some to learn from.

    Args:
        groups: with two or more, whole groups are held out, or none if each has a class to itself.
        first: each clip's original, which it follows.
    """
    kept = np.flatnonzero(first == np.arange(len(first)))
    held_out = np.zeros(len(targets), dtype=bool)
    owners = None if groups is None else np.asarray(groups, dtype=str)[kept].tolist()
    held_out[kept] = _among_originals(targets[kept], owners, generator, share)
    held_out = held_out[first]
    # A copy may bear another label than its original, and be all that its class has.
    return apart_from_training(held_out & np.isin(targets, targets[~held_out]), first)


def apart_from_training(held_out: np.ndarray, first: np.ndarray) -> np.ndarray:
    """The mask without the clips that have a copy outside it."""
    return held_out & ~np.isin(first, first[~held_out])


def _among_originals(
    targets: np.ndarray, groups: Sequence | None, generator: np.random.Generator, share: float
) -> np.ndarray:
    held_out = np.zeros(len(targets), dtype=bool)
    if groups is None or len(set(groups)) < 2:
        for target in np.unique(targets):
            members = generator.permutation(np.flatnonzero(targets == target))
            held_out[members[: max(round(share * len(members)), len(members) > 1)]] = True
        return held_out

    owners = np.unique(np.asarray(groups, dtype=str), return_inverse=True)[1]
    clips_of, left, taken = members_of(owners), np.bincount(targets), 0
    for owner in generator.permutation(len(clips_of)):
        members = clips_of[owner]
        shares = np.array([taken, taken + len(members)]) / len(targets)
        before, after = abs(shares - share)
        remaining = left - np.bincount(targets[members], minlength=len(left))
        if (not taken or after < before) and remaining[targets[members]].all():
            held_out[members], left, taken = True, remaining, taken + len(members)
    return held_out
