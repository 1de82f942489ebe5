"""NumPy's .npy and .npz files."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from crispgraph.core.errors import InputError
from crispgraph.formats.files import check_size, load_npy, reading_as, split_name
from crispgraph.formats.skeletons.clues.clocks import in_seconds
from crispgraph.formats.skeletons.files.raw import MAX_CHANNELS, File, Raw, empty_frame
from crispgraph.formats.skeletons.options import MAX_PEOPLE
from crispgraph.formats.words import stated_split
from crispgraph.skeleton.body.layout import Layout, listed

_KEYS = {
    "values": "keypoints keypoint landmarks joints skeleton positions poses clips frames data x",
    "confidence": "confidence confidences keypoint_score scores visibility",
    "times": "times time timestamps",
    "label": "labels label y",
    "subject": "subjects subject groups",
    "split": "splits split",
    "lengths": "lengths",
    "parents": "parents",
}


def read(file: File) -> list[Raw]:
    is_one = file.path.lower().endswith(".npy")
    return [array_raw(file.path, load_npy(file.path))] if is_one else read_npz(file.path)


def array_raw(source: str, array: np.ndarray) -> Raw:
    """One clip, or one frame, from an array of any shape that could hold it."""
    if array.dtype.kind not in "fiu" or not 1 <= array.ndim <= 4:
        raise InputError(
            f"{source} holds {array.dtype} of shape {array.shape}. "
            "Save numbers shaped (frames, joints, coordinates)."
        )
    if array.shape == (0,):
        return empty_frame(source)
    if not array.size:
        raise InputError(f"{source} has no frames: its shape is {array.shape}. Remove it.")
    if array.ndim == 4:
        array = _people_second(source, array)
    is_frame = array.ndim == 1 or (len(array) == 1 and split_name(source)[0].isdigit())
    values = array if array.dtype.kind == "f" else array.astype(np.float64)
    return Raw(source, np.atleast_2d(values), has_channels=True, is_frame=is_frame)


def _people_second(source: str, array: np.ndarray) -> np.ndarray:
    if array.shape[3] == 1:
        # ST-GCN's order: coordinates, frames, joints, people.
        return array.transpose(1, 3, 2, 0)
    if min(array.shape[:2]) > MAX_PEOPLE // 4:
        raise InputError(
            f"{source} has the shape {array.shape}, which looks like many clips. Save one clip "
            "a file, or an .npz file with the arrays 'clips' and 'labels'."
        )
    return array.swapaxes(0, 1) if array.shape[0] < array.shape[1] else array


def read_npz(path: str) -> list[Raw]:
    """One clip; or many, stacked or end to end with their `lengths`, beside their `labels`."""
    with reading_as(path, "NumPy arrays"), np.load(path, allow_pickle=False) as archive:
        check_size(path, sum(member.file_size for member in archive.zip.infolist()))
        found = _known_arrays(path, archive)
    with reading_as(path, "clips with one label each"):
        values = found["values"]
        per_frame = {
            name: found[name] for name in ("values", "confidence", "times") if name in found
        }
        if "lengths" in found:
            if found["lengths"].sum() != len(values) or found["lengths"].min() < 0:
                raise ValueError(f"'lengths' does not add up to the {len(values)} frames")
            cuts = np.cumsum(found["lengths"])[:-1]
            clips = {name: np.split(array, cuts) for name, array in per_frame.items()}
        elif _is_stack(values, found.get("label")):
            clips = {name: list(array) for name, array in per_frame.items()}
        else:
            clips = {name: [array] for name, array in per_frame.items()}
        count = len(clips["values"])
        words = {
            name: _words(found[name], count, name)
            for name in ("label", "subject", "split")
            if name in found
        }
        layout = _tree(path, found["parents"]) if "parents" in found else None

        def raw_of(index: int) -> Raw:
            source = path if count == 1 else f"{path}:{index}"
            word = {name: column[index] for name, column in words.items()}
            return _raw(source, {name: own[index] for name, own in clips.items()})._replace(
                layout=layout,
                label=word.get("label"),
                subject=word.get("subject"),
                split=stated_split(word.get("split", ""), source),
                is_trimmed=count > 1,
            )

        return list(map(raw_of, range(count)))


def _known_arrays(path: str, archive: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    stored = {key.casefold(): key for key in archive}
    if {"x", "y", "z"} <= set(stored) or (
        "y" in stored and "x" in stored and archive[stored["x"]].shape == archive[stored["y"]].shape
    ):
        axes = [archive[stored.pop(axis)] for axis in "xyz" if axis in stored]
        found = {"values": np.stack(axes, axis=-1)}
    else:
        found = {}
    for role, names in _KEYS.items():
        for array in (archive[stored.pop(name)] for name in names.split() if name in stored):
            if role not in found and (role != "values" or array.ndim > 1 or len(archive) == 1):
                found[role] = array
    if "values" not in found:
        others = [
            array
            for array in map(archive.__getitem__, stored.values())
            if array.ndim > 1 or len(archive) == 1
        ]
        if len(others) != 1:
            raise InputError(
                f"{path} holds the arrays {listed(list(archive))}. "
                "Name the one with the coordinates 'keypoints'."
            )
        found["values"] = others[0]
    return found


def _is_stack(values: np.ndarray, labels: np.ndarray | None) -> bool:
    has_clip_axis = values.ndim > 3 or (values.ndim == 3 and values.shape[2] > MAX_CHANNELS)
    return has_clip_axis and labels is not None and labels.shape[:1] == values.shape[:1]


def _words(array: np.ndarray, count: int, name: str) -> list[str]:
    if array.ndim == 2 and array.shape[1] > 1 and array.dtype.kind in "biuf":
        array = array.argmax(axis=1)
    words = [word.removesuffix(".0") for word in array.ravel().astype(str).tolist()]
    if len(set(words)) == 1:
        return words[:1] * count
    if len(words) != count:
        raise ValueError(f"there are {len(words)} {name}s for {count} clips")
    return words


def _raw(source: str, arrays: dict[str, np.ndarray]) -> Raw:
    raw = array_raw(source, arrays["values"])
    if "confidence" in arrays:
        confidence = arrays["confidence"].reshape(arrays["values"].shape[:-1])
        confidence = array_raw(source, confidence[..., None].repeat(2, -1)).values[..., 0]
        raw = raw._replace(confidence=confidence)
    if "times" in arrays:
        raw = raw._replace(times=in_seconds(arrays["times"].astype(float).reshape(len(raw.values))))
    return raw


def _tree(path: str, parents: np.ndarray) -> Layout:
    bones = [(int(parent), joint) for joint, parent in enumerate(parents) if 0 <= parent != joint]
    if not len(parents) or any(parent >= len(parents) for parent, _ in bones):
        raise InputError(f"{path}: 'parents' must give each joint another joint's index, or -1.")
    return Layout.from_dict(replace(Layout.numbered(len(parents)), bones=tuple(bones)).to_dict())
