"""The store: a data set as one file, whose frames are memory-mapped instead of read.

The file holds `MAGIC`, the float32 frames, the float64 times if there are any, a JSON index, and
the index's place in 8 bytes. Numbers are little-endian. The index has a CRC-32 for each clip.
Format 2 adds whole recordings: to the index, and their times after those of the clips.
"""

import json
import math
import os
from typing import Any

import numpy as np

from crispgraph.core.errors import InputError
from crispgraph.core.names import name_key
from crispgraph.formats.skeletons.options import Expectation, ReadOptions
from crispgraph.formats.skeletons.stores.recordings import Place, entry_of, recordings_of
from crispgraph.skeleton.body.layout import UNNAMED, Layout
from crispgraph.skeleton.data.dataset import Dataset
from crispgraph.skeleton.data.stored_clips import MappedFrames, StoredClips

MAGIC = b"crispgraph store"
FORMAT_VERSION = 2
_TEXTS = ("labels", "sources", "subjects", "splits")


def is_store(path: Any) -> bool:
    if not (os.path.isfile(path) and os.access(path, os.R_OK)):
        return False
    with open(path, "rb") as file:
        return file.read(len(MAGIC)) == MAGIC


def ending_of(
    data: Dataset, shape: tuple[int, ...], spans: list[Place], wholes: list[Place]
) -> bytes:
    """What follows frames of this shape, which hold clips at `spans` and recordings at `wholes`."""
    clocks = [*(data.times or ()), *(one.times for one in data.recordings if one.times is not None)]
    times = np.concatenate(clocks or [np.empty(0)]).astype("<f8").tobytes()
    index = {name: getattr(data, name) for name in (*_TEXTS, "reading", "notes")}
    index |= {"format": 1, "shape": shape, "spans": spans}
    if wholes:  # any other store still opens in releases that know only format 1
        entries = list(map(entry_of, data.recordings, wholes))
        index |= {"format": 2, "timed": data.times is not None, "recordings": entries}
    index["layout"] = (data.layout or Layout.numbered(shape[1])).to_dict()
    place = len(MAGIC) + 4 * math.prod(shape) + len(times)
    return times + json.dumps(index).encode() + place.to_bytes(8, "little")


def read_store(path: str, expect: Expectation | None, options: ReadOptions) -> Dataset:
    try:
        data = _open(path)
    except (AttributeError, LookupError, OverflowError, RecursionError, TypeError, ValueError) as e:
        raise InputError(
            f"{path} is cut short, damaged or from a newer crispgraph ({e}). "
            "Make it again with `crispgraph store`."
        ) from e
    # A model's other options have done their work if the skeletons agree.
    wanted = {"window": options.window or None} if expect else options.to_dict()
    for name, value in wanted.items():
        if value not in (None, data.reading.get(name)):
            raise InputError(
                f"{path} was stored without this --{name.replace('_', '-')}, and cannot be read "
                "another way. Give that option to `crispgraph store`."
            )
    if expect and not _fits(data, expect):
        raise InputError(
            f"{path} holds other joints or coordinates than the model's {len(expect.layout.joints)}"
            f" in {expect.dimensions}D. Store the clips with the options of the training clips."
        )
    return data


def _open(path: str) -> Dataset:
    with open(path, "rb") as file:
        end = file.seek(-8, os.SEEK_END)
        place = int.from_bytes(file.read(), "little")
        if place >= end:
            raise ValueError("it has no index")
        file.seek(place)
        index = json.loads(file.read(end - place))
    if index["format"] > FORMAT_VERSION:
        raise ValueError(f"it has format {index['format']}")
    frames = MappedFrames(os.path.abspath(path), len(MAGIC), tuple(index["shape"]))
    spans, layout = np.array(index["spans"], dtype=np.int64), Layout.from_dict(index["layout"])
    (starts, stops, _), texts = spans.T, {name: index[name] for name in _TEXTS}
    if not (
        ((starts >= 0) & (starts < stops) & (stops <= len(frames.array))).all()
        and frames.array.shape[1:] in [(len(layout.joints), 2), (len(layout.joints), 3)]
        and all(_are_texts(texts[name] or [], len(spans)) for name in _TEXTS[:2])
        and all(texts[name] is None or _are_texts(texts[name], len(spans)) for name in _TEXTS[2:])
    ):
        raise ValueError("its index does not fit its frames")
    stamps, untrimmed = _stamps(path, len(MAGIC) + frames.array.nbytes, place), index["format"] > 1
    timed = index["timed"] if untrimmed else len(stamps) > 0
    count = int((stops - starts).sum()) if timed else 0
    if len(stamps) < count or (len(stamps) > count and not untrimmed):
        raise ValueError("its times do not fit its frames")
    times = np.split(stamps[:count], np.cumsum(stops - starts)[:-1]) if timed else None
    return Dataset(
        StoredClips(frames, spans, layout, times),
        **texts,
        layout=layout,
        times=times,
        untrimmed=untrimmed,
        recordings=(
            recordings_of(index["recordings"], frames, layout, stamps[count:]) if untrimmed else []
        ),
        notes=list(map(str, index["notes"])),
        reading=ReadOptions.from_dict(index["reading"]).to_dict(),
    )


def _stamps(path: str, start: int, stop: int) -> np.ndarray:
    if stop < start or (stop - start) % 8:
        raise ValueError("its times do not fit its frames")
    stamps = np.fromfile(path, "<f8", (stop - start) // 8, offset=start)
    if not np.isfinite(stamps).all():
        raise ValueError("its times are not finite")
    return stamps


def _are_texts(values: Any, count: int) -> bool:
    return isinstance(values, list) and len(values) == count and set(map(type, values)) == {str}


def _fits(data: Dataset, expect: Expectation) -> bool:
    own, wanted = data.layout or expect.layout, expect.layout
    if data.clips[0].shape[1:] != (len(wanted.joints), expect.dimensions):
        return False
    if UNNAMED in (own.name, wanted.name):
        return own.picked == wanted.picked
    return list(map(name_key, own.joints)) == list(map(name_key, wanted.joints))
