"""What every estimator does alike: its seed, its stored parameters and its `validation`.

Nothing here needs torch.
"""

from numbers import Real
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils import check_random_state

from crispgraph.core.errors import InputError, check_whole
from crispgraph.graph.adjacency import as_numpy

LARGEST_SHARE = 0.5


class HeldOut(NamedTuple):
    """The examples that are `named` by a mask, or else a `share` to be drawn at random."""

    share: float
    named: np.ndarray | None = None

    @property
    def is_any(self) -> bool:
        return self.named is not None or self.share > 0


def held_out_of(validation: Any, count: int, usual: float, from_end: bool = False) -> HeldOut:
    """From `validation`: a share, positions among `count` examples, a mask, or None for the usual.

    With `from_end`, negative positions count from the end.
    """
    if validation is None:
        return HeldOut(usual)
    if isinstance(validation, Real) and 0 <= float(validation) <= LARGEST_SHARE:
        return HeldOut(float(validation))
    values = as_numpy(validation)
    if values.shape == (0,):
        return HeldOut(0.0)
    if from_end and values.dtype.kind == "i":
        values = np.where(values < 0, values + count, values)
    try:
        named = as_mask(values, count)
    except InputError as error:
        raise InputError(
            f"validation is a share from 0 to {LARGEST_SHARE}, or the examples to hold out. {error}"
        ) from error
    if named.all() or not named.any():
        raise InputError(
            f"validation names {named.sum():,} of the {count:,} examples. Name some, and leave "
            "others to train on."
        )
    return HeldOut(usual, named)


def as_mask(chosen: Any, count: int) -> np.ndarray:
    """From a boolean mask or a list of positions."""
    values, positions = as_numpy(chosen), np.arange(count)
    if values.dtype == bool and values.shape == (count,):
        return values
    if values.ndim != 1 or values.dtype.kind not in "iu" or not np.isin(values, positions).all():
        raise InputError(f"Give a boolean mask of length {count}, or positions below {count}.")
    return np.isin(positions, values)


def check_counts(estimator: BaseEstimator, *names: str) -> None:
    """A count may be None only where that is its default."""
    defaults = type(estimator)().get_params()
    for name in names:
        value = getattr(estimator, name, None)
        if value is not None or defaults.get(name) is not None:
            check_whole(name, value, 1)


def seed_of(random_state: Any) -> int:
    try:
        return int(check_random_state(random_state).randint(2**31))
    except ValueError as error:
        raise InputError(
            f"random_state must be a whole number from 0 to {2**32 - 1:,}, None or a RandomState, "
            f"not {random_state!r}."
        ) from error


def stored_parameters(estimator: BaseEstimator) -> dict[str, Any]:
    """Those that JSON can hold, and that mean the same on another machine.

    Take them when fitting ends: after a `set_params`, they would not describe the model.
    """
    return {
        name: np.asarray(value).item() if isinstance(value, Real) else value
        for name, value in estimator.get_params().items()
        if name != "device" and not isinstance(value, np.random.RandomState)
    }
