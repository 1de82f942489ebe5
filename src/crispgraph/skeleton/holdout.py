"""Choosing the clips that are held out of the rehearsal."""

from collections.abc import Sequence

import numpy as np

HELD_OUT = 0.2


def choose_held_out(
    targets: np.ndarray, groups: Sequence | None, generator: np.random.Generator
) -> np.ndarray:
    """A mask over about a fifth of the clips, leaving every class some to learn from.

    With two groups or more, whole groups are held out, or none if each has a class to itself.
    """
    held_out = np.zeros(len(targets), dtype=bool)
    if groups is None or len(set(groups)) < 2:
        for target in np.unique(targets):
            members = generator.permutation(np.flatnonzero(targets == target))
            held_out[members[: max(round(HELD_OUT * len(members)), len(members) > 1)]] = True
        return held_out

    owners = np.unique(np.asarray(groups, dtype=str), return_inverse=True)[1]
    for owner in generator.permutation(owners.max() + 1):
        trial = held_out | (owners == owner)
        nearer = not held_out.any() or abs(trial.mean() - HELD_OUT) < abs(
            held_out.mean() - HELD_OUT
        )
        if nearer and np.isin(targets, targets[~trial]).all():
            held_out = trial
    return held_out
