"""An array of frames that knows its joints' names and its times."""

from typing import Any

import numpy as np

from crispgraph.skeleton.body.layout import Layout

# NumPy's functions that leave every joint and frame in its place. Others give plain arrays.
_IN_PLACE = {np.around, np.clip, np.copy, np.nan_to_num, np.round, np.where}
_ALL = slice(None)
_THREE: list[Any] = [_ALL] * 3


def _unnamed(method: str) -> Any:
    return lambda self, *given, **options: getattr(np.asarray(self), method)(*given, **options)


class Clip(np.ndarray):
    """Frames (frames, joints, coordinates), or one of them, as the readers return them.

    Copies, arithmetic, slices in time and single frames keep the names. Whatever may pick or
    reorder joints drops them, and a model then takes the joints by position.

    Attributes:
        layout: the joints' names and bones, or None.
        times: each frame's time in seconds, or None. One frame has one number.

    >>> clip = Clip(np.ones((4, 2, 3)), Layout("leg", ("hip", "knee")), np.arange(4) / 10)
    >>> (2 * clip)[2:].layout.joints, clip[2:].times, layout_of(clip[:, ::-1])
    (('hip', 'knee'), array([0.2, 0.3]), None)
    """

    # A masked array would copy a dict, and keep it whatever became of its joints.
    __slots__ = ("layout", "times")
    layout: Layout | None
    times: Any

    def __new__(cls, frames: Any, layout: Layout | None, times: Any = None) -> "Clip":
        clip = np.asarray(frames).view(cls)
        clip.layout, clip.times = layout, times
        return clip

    def __array_finalize__(self, origin: Any) -> None:
        self.layout = self.times = None
        source = carrier(origin)
        if source is not None and (
            self.shape == source.shape and (self.base is None or self.strides == source.strides)
        ):
            self.layout, self.times = source.layout, source.times

    def __getitem__(self, index: Any) -> Any:
        found = np.asarray(self)[index]
        if self.layout is None or not isinstance(found, np.ndarray):
            return found
        parts: list[Any] = list(index) if isinstance(index, tuple) else [index]
        for at, part in enumerate(parts):
            if part is Ellipsis:
                parts[at : at + 1] = [_ALL] * (self.ndim + 1 - len(parts))
                break
        when, joints, axes = (_THREE[self.ndim :] + parts + _THREE)[:3]
        is_plain = isinstance(when, slice | int | np.integer) and not isinstance(when, bool)
        if not (
            len(parts) <= self.ndim
            and isinstance(joints, slice)
            and joints == _ALL
            and (
                (isinstance(axes, slice) and (is_plain or np.ndim(when) == 1))
                or (isinstance(when, slice) and np.ndim(axes) == 1)
            )
        ):
            return found
        if self.times is None or self.ndim == 2:
            return Clip(found, self.layout, self.times)
        times = self.times[when]
        return Clip(found, self.layout, None if _falls(times) else times)

    def __array_wrap__(self, result: Any, context: Any = None, return_scalar: bool = False) -> Any:
        result = np.asarray(result)
        if context and result.dtype.kind == "f" and result.shape[:-1] == self.shape[:-1]:
            function, operands = context[:2]
            if function is not np.matmul or operands[0] is self:
                return _like(result, operands)
        return result[()] if return_scalar else result

    def __array_function__(self, function: Any, types: Any, given: Any, options: Any) -> Any:
        result = function(*_plain(given), **{name: _plain(one) for name, one in options.items()})
        if function in _IN_PLACE and np.shape(result) == self.shape:
            return _like(result, given)
        if function in (np.concatenate, np.stack, np.vstack) and result.ndim == 3:
            layout = layout_of(list(given[0])) if given else None
            if layout and result.shape[1:] == self.shape[-2:] and _along_time(given, options):
                return Clip(result, layout)
        return result

    # NumPy makes their results before it moves anything, so they would pass for copies.
    take, swapaxes, transpose = map(_unnamed, ("take", "swapaxes", "transpose"))
    T = property(lambda self: np.asarray(self).T)
    mT = property(lambda self: np.asarray(self).mT)

    def __reduce_ex__(self, protocol: Any) -> tuple:
        return Clip, (np.asarray(self), self.layout, self.times)


def carrier(frames: Any) -> Clip | None:
    """The `Clip` that these frames are, perhaps under a mask."""
    if isinstance(frames, Clip):
        return frames
    if hasattr(frames, "mask") and isinstance(base := getattr(frames, "base", None), Clip):
        return base if (base.shape, base.strides) == (frames.shape, frames.strides) else None
    return None


def layout_of(frames: Any) -> Layout | None:
    """The layout that a clip or a frame carries, or that all frames of a list do."""
    if isinstance(frames, list | tuple):
        if not (frames and isinstance(frames[0], np.ndarray)):
            return None
        first, *others = (layout_of(frame) for frame in frames)
        return first if all(other == first for other in others) else None
    clip = carrier(frames)
    return None if clip is None else clip.layout


def times_of(frames: Any) -> np.ndarray | None:
    clip = carrier(frames)
    return None if clip is None else clip.times


def _like(result: np.ndarray, operands: Any) -> np.ndarray:
    """With the names of the operands, if those that have some agree."""
    named = [one for one in operands if isinstance(one, Clip) and one.layout]
    if not named or any(one.layout != named[0].layout for one in named):
        return result
    first = max(named, key=np.size)
    return Clip(result, first.layout, first.times)


def _falls(times: np.ndarray) -> bool:
    return times.ndim > 0 and bool((times[1:] < times[:-1]).any())


def _along_time(given: tuple, options: dict[str, Any]) -> bool:
    return (given[1] if len(given) > 1 else options.get("axis", 0)) == 0


def _plain(value: Any) -> Any:
    if type(value) in (list, tuple):
        return type(value)(map(_plain, value))
    return np.asarray(value) if isinstance(value, Clip) else value
