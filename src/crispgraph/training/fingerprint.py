"""A digest of data and settings that is the same in every process."""

import hashlib
from collections.abc import Iterator, Mapping
from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np
from scipy import sparse
from torch import Tensor


def fingerprint(*things: Any) -> str:
    """Takes arrays, sparse matrices, tensors, plain values, dataclasses and collections of them.

    >>> fingerprint(np.eye(2), {"seed": 0}) == fingerprint(np.eye(2).T, {"seed": 0})
    True
    >>> fingerprint([1], [2, 3]) == fingerprint([1, 2], [3])
    False
    """
    digest = hashlib.sha256()
    for piece in _pieces(things):
        digest.update(f"{piece}\0".encode() if isinstance(piece, str) else piece)
    return digest.hexdigest()


def _pieces(thing: Any) -> Iterator[Any]:
    if isinstance(thing, Tensor):
        thing = thing.numpy(force=True)
    if isinstance(thing, np.generic):
        thing = thing.item()
    if thing is None or isinstance(thing, str | int | float):
        yield repr(thing)
    elif isinstance(thing, np.ndarray) and thing.dtype != object:
        yield f"{thing.dtype}{thing.shape}"
        yield np.ascontiguousarray(thing)
    elif sparse.issparse(thing):
        rows = sparse.csr_array(thing).sorted_indices()
        yield from _pieces((rows.shape, rows.indptr, rows.indices, rows.data))
    elif isinstance(thing, Mapping):
        yield from _pieces(list(thing.items()))
    elif callable(thing):
        yield getattr(thing, "__qualname__", type(thing).__qualname__)
    elif is_dataclass(thing):
        yield from _pieces([getattr(thing, field.name) for field in fields(thing)])
    else:
        yield "["
        for part in thing:
            yield from _pieces(part)
        yield "]"
