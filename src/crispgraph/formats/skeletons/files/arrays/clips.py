"""Clips from arrays, alone or by name, whatever kind of file has held them."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from crispgraph.core.errors import InputError
from crispgraph.formats.files import reading_as, split_name
from crispgraph.formats.skeletons.clues.clocks import in_seconds
from crispgraph.formats.skeletons.files.arrays.axes import arranged, axes_of
from crispgraph.formats.skeletons.files.arrays.names import arrays_by_split, known_arrays
from crispgraph.formats.skeletons.files.raw import MAX_CHANNELS, File, Raw, empty_frame, timed
from crispgraph.formats.skeletons.options import FRAMES, Reading, ReadOptions
from crispgraph.formats.words import stated_split
from crispgraph.skeleton.body.layout import Layout

_PER_FRAME = ("values", "confidence", "times")
# CTR-GCN flattens NTU RGB+D's two bodies into one row.
_NTU_ROW = (2, 25, 3)


def clips_in(file: File, arrays: Mapping[str, np.ndarray]) -> list[Raw]:
    """One clip; or many, stacked or end to end with their `lengths`, beside their `labels`."""
    with reading_as(file.path, "clips with one label each"):
        if not (splits := arrays_by_split(arrays)):
            return _clips(file.path, known_arrays(file.path, arrays), file.reading)
        raws = []
        for split, own in splits.items():
            found = known_arrays(file.path, own) | {"split": np.array([split])}
            if found["values"].shape[2:] == (math.prod(_NTU_ROW),):
                found["values"] = found["values"].reshape(*found["values"].shape[:2], *_NTU_ROW)
            raws += _clips(f"{file.path}:{split}", found, file.reading)
        return raws


def _clips(name: str, found: dict[str, np.ndarray], reading: Reading) -> list[Raw]:
    values, per_frame = found["values"], {key: found[key] for key in _PER_FRAME if key in found}
    is_still = _are_poses(found) and reading.options.rows != FRAMES
    is_stack = not is_still and "lengths" not in found and _is_stack(found, reading.options)
    if "lengths" in found:
        if found["lengths"].sum() != len(values) or found["lengths"].min() < 0:
            raise ValueError(f"'lengths' does not add up to the {len(values)} frames")
        cuts = np.cumsum(found["lengths"])[:-1]
        clips = {key: np.split(array, cuts) for key, array in per_frame.items()}
    elif is_still:
        clips = {key: [one[None] for one in array] for key, array in per_frame.items()}
    else:
        clips = {key: list(array) if is_stack else [array] for key, array in per_frame.items()}
    count = len(clips["values"])
    words = {
        key: _words(found[key], count, key) for key in ("label", "subject", "split") if key in found
    }
    layout = _tree(name, found["parents"]) if "parents" in found else None
    fps = float(found["fps"].item()) if "fps" in found and found["fps"].size == 1 else None
    axes = axes_of(name, _checked(name, max(clips["values"], key=np.size)), reading)

    def raw_of(index: int) -> Raw:
        source = name if count == 1 else f"{name}:{index}"
        word = {key: column[index] for key, column in words.items()}
        raw = _raw(source, {key: own[index] for key, own in clips.items()}, axes, is_stack)
        return timed(raw, fps)._replace(
            layout=layout,
            label=word.get("label"),
            subject=word.get("subject"),
            split=stated_split(word.get("split", ""), source),
            is_trimmed=count > 1,
            is_still=is_still,
        )

    return reading.log.each(raw_of, range(count))


def _are_poses(found: dict[str, np.ndarray]) -> bool:
    """Whether each frame has a label, and nothing says that the frames follow one another."""
    values, labels = found["values"], found.get("label")
    if (
        labels is None
        or labels.shape[:1] != values.shape[:1]
        or {"times", "fps", "lengths"} & set(found)
    ):
        return False
    pose = values[0]
    is_pose = pose.ndim == 1 or (pose.ndim == 2 and pose.shape[1] <= MAX_CHANNELS)
    return is_pose and bool((labels != labels[0]).any())


def _is_stack(found: dict[str, np.ndarray], options: ReadOptions) -> bool:
    values, labels = found["values"], found.get("label")
    if values.dtype == object or values.ndim == 5:
        return True
    if options.axes and len(options.axes) == values.ndim:
        return options.axes[0] == "N"
    has_clip_axis = values.ndim > 3 or (values.ndim == 3 and values.shape[2] > MAX_CHANNELS)
    return has_clip_axis and labels is not None and labels.shape[:1] == values.shape[:1]


def _checked(source: str, array: np.ndarray) -> np.ndarray:
    if array.dtype.kind not in "fiu" or not 1 <= array.ndim <= 4:
        raise InputError(
            f"{source} holds {array.dtype} of shape {array.shape}. "
            "Save numbers shaped (frames, joints, coordinates)."
        )
    if not array.size and array.ndim > 1:
        raise InputError(f"{source} has no frames: its shape is {array.shape}. Remove it.")
    return array if array.dtype.kind == "f" else array.astype(np.float64)


def array_raw(source: str, array: np.ndarray, reading: Reading) -> Raw:
    """One clip, or one frame."""
    return _raw(source, {"values": array}, axes_of(source, _checked(source, array), reading), False)


def _raw(source: str, arrays: dict[str, np.ndarray], axes: str, is_padded: bool) -> Raw:
    array = _checked(source, arrays["values"])
    if not array.size:
        return empty_frame(source)
    values = np.atleast_2d(arranged(array, axes))
    is_frame = array.ndim == 1 or (len(values) == 1 and split_name(source)[0].isdigit())
    confidence, times = arrays.get("confidence"), arrays.get("times")
    if confidence is not None:
        kept = axes.replace("C", "") if "C" in axes else axes[:-1]
        confidence = arranged(confidence.reshape([array.shape[axes.index(a)] for a in kept]), kept)
    if times is not None:
        times = in_seconds(times.astype(float).reshape(len(values)))
    if is_padded and (filled := np.flatnonzero(values.reshape(len(values), -1).any(axis=1))).size:
        used = slice(filled[-1] + 1)
        values, confidence, times = (
            values[used],
            *(a if a is None else a[used] for a in (confidence, times)),
        )
    return Raw(source, values, None, True, confidence, times=times, is_frame=is_frame)


def _words(array: np.ndarray, count: int, name: str) -> list[str]:
    if array.ndim == 2 and array.shape[1] > 1 and array.dtype.kind in "biuf":
        array = array.argmax(axis=1)
    words = [word.removesuffix(".0") for word in array.ravel().astype(str).tolist()]
    if len(set(words)) == 1:
        return words[:1] * count
    if len(words) != count:
        raise ValueError(f"there are {len(words)} {name}s for {count} clips")
    return words


def _tree(path: str, parents: np.ndarray) -> Layout:
    bones = [(int(parent), joint) for joint, parent in enumerate(parents) if 0 <= parent != joint]
    if not len(parents) or any(parent >= len(parents) for parent, _ in bones):
        raise InputError(f"{path}: 'parents' must give each joint another joint's index, or -1.")
    return Layout.from_dict(replace(Layout.numbered(len(parents)), bones=tuple(bones)).to_dict())


def array_of(value: Any) -> np.ndarray:
    """Nested lists as an array; lists of different lengths as an array of arrays."""
    try:
        array = np.asarray(value)
        return array.astype(float) if array.dtype == object else array  # for JSON's null
    except ValueError:
        return np.fromiter((np.asarray(item, float) for item in value), object)
