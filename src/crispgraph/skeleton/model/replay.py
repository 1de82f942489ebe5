"""Running array API code once to note its NumPy calls, and then only replaying those.

On one clip, most of a pass goes on Python, on views and on allocating results. A replay has none
of these: it is a flat list of calls that write into arrays kept from the recording.
"""

import math
import weakref
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

CACHE_LINE = 16
# NumPy is quickest on operands of one shape, so constants up to this size are spread out in full.
LARGEST_SPREAD = 1 << 15

Axes = int | tuple[int, ...]


def _operator(function: np.ufunc, reflected: bool = False) -> Callable[..., "Traced"]:
    if reflected:
        return lambda self, other: self.replay.apply(function, other, self)
    return lambda self, other: self.replay.apply(function, self, other)


class Traced:
    """An array whose values change from replay to replay. `owner` is the one that it views."""

    __array_ufunc__ = None  # so that NumPy leaves `constant @ traced` to us

    def __init__(self, replay: "Replay", array: np.ndarray, owner: "Traced | None" = None) -> None:
        self.replay, self.array, self.shape, self.owner = replay, array, array.shape, owner

    def view(self, array: np.ndarray) -> "Traced":
        assert np.may_share_memory(array, self.array), "a copy would not be replayed"
        return Traced(self.replay, array, self)

    def __getitem__(self, index: Any) -> "Traced":
        return self.view(self.array[index])

    @property
    def mT(self) -> "Traced":
        return self.view(self.array.mT)

    __add__, __radd__ = _operator(np.add), _operator(np.add, True)
    __mul__, __rmul__ = _operator(np.multiply), _operator(np.multiply, True)
    __matmul__, __rmatmul__ = _operator(np.matmul), _operator(np.matmul, True)
    __truediv__, __rtruediv__ = _operator(np.divide), _operator(np.divide, True)
    __sub__ = _operator(np.subtract)


class Replay:
    """`function(xp, values)` for float32 values of one shape. It serves one thread at a time.

    The replay is itself the namespace `xp`, with as much of the array API as the networks use.

    Args:
        memory: a list through which replays that never run at once share their working arrays.

    >>> replay = Replay(lambda xp, rows: [xp.sum(rows * rows, axis=1) + 1], (2, 2), [])
    >>> replay(np.array([[1, 2], [3, 4]]))
    [array([ 6., 26.], dtype=float32)]
    """

    def __init__(
        self,
        function: Callable[..., Sequence[Traced]],
        shape: tuple[int, ...],
        memory: list[np.ndarray],
    ) -> None:
        self._memory, self._taken = memory, 0
        self._calls: list[Callable[[], Any]] = []
        self._spare: dict[int, list[np.ndarray]] = defaultdict(list)
        given = self._new(shape)
        self._input, self._outputs = given.array, [found.array for found in function(self, given)]

    def __call__(self, values: np.ndarray) -> list[np.ndarray]:
        self._input[...] = values
        for call in self._calls:
            call()
        return [output.copy() for output in self._outputs]

    def _new(self, shape: Sequence[int]) -> Traced:
        """Memory is used again once nothing refers to it, which keeps the pass in the cache."""
        size = math.prod(shape)
        spare = self._spare[size]
        memory = spare.pop() if spare else self._allocate(size)
        result = Traced(self, memory.reshape(shape))
        weakref.finalize(result, spare.append, memory)
        return result

    def _allocate(self, size: int) -> np.ndarray:
        place, self._taken = self._taken, self._taken + 1
        if place == len(self._memory) or len(self._memory[place]) < size:
            memory = np.zeros(2 * size + CACHE_LINE, np.float32)  # with room for a larger replay
            self._memory[place : place + 1] = [memory[-memory.ctypes.data // 4 % CACHE_LINE :]]
        return self._memory[place][:size]

    def _note(self, function: Callable[..., Any], *arguments: Any) -> None:
        self._calls.append(partial(function, *arguments))

    def apply(self, function: np.ufunc, *operands: Any) -> Traced:
        arrays = [x.array if isinstance(x, Traced) else np.asarray(x, np.float32) for x in operands]
        with np.errstate(all="ignore"):
            result = self._new(function(*arrays).shape)
        shape = result.shape if result.array.size <= LARGEST_SPREAD else result.shape[-1:]
        for place, array in enumerate(arrays):
            if function is np.matmul or isinstance(operands[place], Traced):
                continue
            if (function is np.maximum and not array.ndim) or (
                array.ndim and shape == result.shape
            ):
                arrays[place] = np.broadcast_to(array, shape).copy()
        if function is np.matmul and all(array.ndim <= 2 for array in arrays):
            self._note(arrays[0].dot, arrays[1], result.array)
        else:
            self._calls.append(partial(function, *arrays, out=result.array))
        return result

    def sqrt(self, values: Traced) -> Traced:
        return self.apply(np.sqrt, values)

    def maximum(self, first: Traced, second: Any) -> Traced:
        return self.apply(np.maximum, first, second)

    def broadcast_to(self, constant: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
        return np.broadcast_to(constant, shape)

    def permute_dims(self, values: Any, axes: tuple[int, ...]) -> Any:
        if not isinstance(values, Traced):
            return values.transpose(axes)
        return values.view(values.array.transpose(axes))

    def reshape(self, values: Any, shape: tuple[int, ...]) -> Any:
        if not isinstance(values, Traced):
            return values.reshape(shape)
        if not values.array.flags.c_contiguous:
            values = self.concat([values], axis=0)
        return values.view(values.array.reshape(shape))

    def concat(self, parts: Sequence[Traced], axis: int) -> Traced:
        arrays = [part.array for part in parts]
        result = self._new(np.concatenate(arrays, axis).shape)
        self._note(np.concatenate, arrays, axis, result.array)
        return result

    def take(self, values: Traced, indices: np.ndarray, axis: int) -> Traced:
        result = self._new(values.array.take(indices, axis).shape)
        # The indices have just been checked, and checking again would make NumPy copy the result.
        self._note(values.array.take, indices.astype(np.intp), axis, result.array, "wrap")
        return result

    def sum(self, values: Traced, axis: Axes, keepdims: bool = False) -> Traced:
        """As a matrix product, which is several times quicker than NumPy's sum."""
        blocks, shape = self._in_blocks(values, axis, keepdims)
        ones = np.ones(blocks.shape[1], np.float32)
        if blocks.shape[2] == 1:
            return self.reshape(blocks[:, :, 0] @ ones, shape)
        return self.reshape(ones @ blocks, shape)

    def mean(self, values: Traced, axis: Axes, keepdims: bool = False) -> Traced:
        total = self.sum(values, axis, keepdims)
        return total / (values.array.size // total.array.size)

    def max(self, values: Traced, axis: Axes, keepdims: bool = False) -> Traced:
        """Over a leading axis, along which NumPy is quickest."""
        blocks, shape = self._in_blocks(values, axis, keepdims)
        rows = self.reshape(self.permute_dims(blocks, (1, 0, 2)), (blocks.shape[1], -1))
        result = self._new(rows.shape[1:])
        self._note(np.maximum.reduce, rows.array, 0, None, result.array)
        return self.reshape(result, shape)

    def _in_blocks(self, values: Traced, axis: Axes, keep: bool) -> tuple[Traced, tuple[int, ...]]:
        """As (before, reduced, after) for neighbouring axes; and the shape of the reduction."""
        axes = (axis,) if isinstance(axis, int) else axis
        assert axes == tuple(range(axes[0], axes[-1] + 1)) and axes[0] >= 0
        before, after = values.shape[: axes[0]], values.shape[axes[-1] + 1 :]
        blocks = self.reshape(values, (math.prod(before), -1, math.prod(after)))
        return blocks, (*before, *[1] * (keep * len(axes)), *after)
