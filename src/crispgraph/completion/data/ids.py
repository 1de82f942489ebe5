"""The names of rows and columns: whole numbers or text, where 7 is "7" and "007" is not."""

import json
import math
from collections.abc import Sequence
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np

from crispgraph.core.errors import InputError


def as_ids(values: Any) -> np.ndarray:
    """An array of int64 or, if any id is text, of Python strings."""
    # NumPy would turn a NaN among strings into the id "nan".
    ids = np.asarray(values, object if isinstance(values, list | tuple) else None)
    if ids.dtype.kind in "iu" and ids.max(initial=0) < 2**63:
        return ids.astype(np.int64, copy=False)
    if ids.dtype.kind == "f" and (abs(ids) < 2**53).all() and not (ids % 1).any():
        return ids.astype(np.int64)
    flat = ids.ravel().tolist()
    if set(map(type, flat)) == {str}:
        return ids.astype(object, copy=False)
    flat = [_checked(id) for id in flat]
    if all(isinstance(id, int) and abs(id) < 2**63 for id in flat):
        return np.array(flat, np.int64).reshape(ids.shape)
    return np.array(list(map(str, flat)), object).reshape(ids.shape)


def _checked(id: Any) -> int | str:
    if isinstance(id, str):
        return str(id)
    if isinstance(id, Real) and math.isfinite(id) and id % 1 == 0:
        return int(id)  # type: ignore[call-overload]
    raise InputError(f"{id!r} is not an id. Name rows and columns by whole numbers or by text.")


def _texts(ids: np.ndarray) -> list[str]:
    return ids.ravel().tolist() if ids.dtype == object else list(map(str, ids.ravel().tolist()))


class Ids:
    """Sorted, distinct ids, so that a model does not depend on the order of its ratings."""

    def __init__(self, names: np.ndarray) -> None:
        self.names = names

    @classmethod
    def union(cls, groups: Sequence[np.ndarray]) -> "Ids":
        if all(group.dtype != object for group in groups):
            ordered = np.sort(np.concatenate(groups))
            return cls(ordered[np.append(True, ordered[1:] != ordered[:-1])])
        return cls(np.array(sorted(set[str]().union(*map(_texts, groups))), object))

    def __len__(self) -> int:
        return len(self.names)

    def find(self, ids: np.ndarray) -> np.ndarray:
        """Each id's position, or −1."""
        names = self.names
        if object in (ids.dtype, names.dtype):
            position = self._positions.get
            return np.array([position(id, -1) for id in _texts(ids)], np.int64).reshape(ids.shape)
        is_range = int(names[-1]) - int(names[0]) + 1 == len(names)
        found = np.clip(ids - names[0] if is_range else names.searchsorted(ids), 0, len(names) - 1)
        return np.where(names[found] == ids, found, -1)

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {name: position for position, name in enumerate(_texts(self.names))}

    def stored(self) -> np.ndarray:
        """Text is kept as the bytes of a JSON list, since a model file's header is limited."""
        if self.names.dtype != object:
            return self.names
        return np.frombuffer(json.dumps(self.names.tolist()).encode(), np.uint8)

    @classmethod
    def from_stored(cls, array: np.ndarray) -> "Ids":
        names = as_ids(json.loads(array.tobytes()) if array.dtype == np.uint8 else array)
        if names.ndim != 1 or not len(names) or (names[1:] <= names[:-1]).any():
            raise ValueError("its ids are not in order")
        return cls(names)
