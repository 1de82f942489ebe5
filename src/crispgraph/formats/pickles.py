"""The annotation pickles of pyskl and mmaction2, read without running any code of theirs."""

import mmap
import pickle
from collections import OrderedDict
from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np

from crispgraph.core.errors import InputError
from crispgraph.formats.files import reading_as
from crispgraph.formats.take import Log, Take, split_named
from crispgraph.skeleton.layouts import BUILT_IN

_LAYOUTS = {(17, 2): BUILT_IN["coco-17"], (25, 3): BUILT_IN["kinect-v2"]}


class _Type:
    """Stands in for `numpy.dtype`, whose own state could smuggle in object pointers."""

    def __init__(self, code: str, *_: object) -> None:
        self.dtype = np.dtype(code)

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self.dtype = self.dtype.newbyteorder(state[1])


class _Array:
    """Stands in for `numpy.ndarray`, so that arrays are only ever views of bytes in the file."""

    def __init__(self, *_: object) -> None:
        self.array = np.empty(0)

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        shape, kind, is_fortran, data = state[-4:]
        # Arrays of objects are pickled as lists, and hold nothing that is read here.
        if not isinstance(data, list):
            self.array = _from_buffer(data, kind, shape, "F" if is_fortran else "C")


def _from_buffer(
    data: Any, kind: _Type, shape: Any = (), order: Any = "C", axes: Any = None
) -> Any:
    array = np.frombuffer(_to_bytes(data) if isinstance(data, str) else data, kind.dtype)
    return (
        array.reshape(shape).transpose(axes) if order == "K" else array.reshape(shape, order=order)
    )


def _to_bytes(text: str = "", *_: object) -> bytes:
    return text.encode("latin-1")


class Record:
    """Stands in for an object of a library, such as a sparse matrix, and only keeps its state."""

    __slots__ = ("state",)

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.state = state


_ADMITTED = {
    "builtins.list": lambda: [],
    "collections.defaultdict": lambda *_: {},
    "numpy.dtype": _Type,
    "numpy.ndarray": _Array,
    "numpy.core.multiarray._reconstruct": _Array,
    "numpy.core.multiarray.scalar": lambda kind, data: _from_buffer(data, kind).item(),
    "numpy.core.numeric._frombuffer": _from_buffer,
    "_codecs.encode": _to_bytes,
    "builtins.bytes": _to_bytes,
    "collections.OrderedDict": OrderedDict,
}


class _PlainUnpickler(pickle._Unpickler):
    """Python's own unpickler. The compiled one fills as much memory as a damaged number asks."""

    read: Callable[[int], bytes]
    append: Callable[[object], None]

    def _load_bytearray(self) -> None:
        self.append(bytearray(self.read(int.from_bytes(self.read(8), "little"))))

    dispatch: ClassVar[dict[int, Any]] = {
        **pickle._Unpickler.dispatch,
        pickle.BYTEARRAY8[0]: _load_bytearray,
    }

    def find_class(self, module: str, name: str) -> Any:
        known = f"{module}.{name}".replace("._core.", ".core.").replace("__builtin__", "builtins")
        if known in ("scipy.sparse.csr.csr_matrix", "scipy.sparse._csr.csr_matrix"):
            # Pickle insists on a class here. It is a fresh one for the reason given below.
            return type("Record", (Record,), {})
        if known not in _ADMITTED:
            raise pickle.UnpicklingError(
                f"it asks for {module}.{name}, and only plain data and arrays are admitted"
            )
        admitted: Any = _ADMITTED[known]
        # A fresh function, because a pickle can set attributes on whatever it is given.
        return lambda *arguments: admitted(*arguments)


def load_plain(path: str) -> Any:
    """The contents of a pickle of plain data. Pass any array in it through `as_array`."""
    # Unlike a file, a map sets no memory aside for more than it holds.
    with (
        reading_as(path, "a pickle"),
        open(path, "rb") as file,
        mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content,
    ):
        return _PlainUnpickler(content, encoding="latin-1").load()


def as_array(value: Any) -> np.ndarray:
    if isinstance(value, _Array):
        return value.array
    if not isinstance(value, np.ndarray):
        raise TypeError(f"there is a {type(value).__name__} where an array belongs")
    return value


def read_annotations(path: str, log: Log) -> list[Take]:
    """One annotation, a list of them, or a whole set as {split, annotations}."""
    content = load_plain(path)
    splits: dict[str, str] = {}
    if isinstance(content, dict) and "annotations" in content:
        with reading_as(path, "pyskl annotations"):
            splits = _splits(path, content.get("split", {}), log)
        content = content["annotations"]
    entries = content if isinstance(content, list) else [content]
    if not entries or not all(isinstance(entry, dict) and "keypoint" in entry for entry in entries):
        raise InputError(
            f"{path} does not hold pyskl or mmaction2 annotations, each with a 'keypoint' array. "
            "Save other recordings as a table or a NumPy array."
        )

    def take_of(numbered: tuple[int, dict[str, Any]]) -> Take:
        index, entry = numbered
        name = _word(entry.get("frame_dir", entry.get("filename"))) or str(index)
        take = _take(path if len(entries) == 1 else f"{path}:{name}", entry)
        take.split = splits.get(name)
        return take

    takes = log.each(take_of, enumerate(entries))
    if splits and (unlisted := sum(take.split is None for take in takes)):
        log.notes.append(f"{path}: left out {unlisted} annotations that are in no split.")
    return [take for take in takes if take.split or not splits]


def _word(value: Any) -> str | None:
    return str(value) if isinstance(value, str | int) else None


def _take(source: str, entry: dict[str, Any]) -> Take:
    try:
        points = as_array(entry["keypoint"]).astype(np.float32).swapaxes(0, 1)
        scores = entry.get("keypoint_score")
        confidence = None if scores is None else as_array(scores).astype(np.float32).swapaxes(0, 1)
        if points.ndim != 4 or (confidence is not None and confidence.shape != points.shape[:3]):
            raise ValueError("the shapes do not fit")
    except (TypeError, ValueError) as error:
        raise InputError(
            f"{source}: {error}. Store 'keypoint' as an array (people, frames, joints, 2 or 3) "
            "and 'keypoint_score' as (people, frames, joints)."
        ) from error
    return Take(
        source,
        points,
        _LAYOUTS.get(points.shape[2:]),
        has_channels=confidence is None,
        confidence=confidence,
        label=_word(entry.get("label")),
        is_trimmed=True,
    )


def _splits(path: str, lists: dict[str, list[str]], log: Log) -> dict[str, str]:
    """The first protocol of those in the file: train and test, xsub_train and xsub_val, …"""
    protocols: dict[str, dict[str, list[str]]] = {}
    for key, names in lists.items():
        protocol, _, word = key.rstrip("0123456789").rpartition("_")
        if split := split_named(word):
            protocols.setdefault(protocol + key[len(key.rstrip("0123456789")) :], {})[split] = names
    if not protocols:
        return {}
    name, chosen = next(iter(protocols.items()))
    if len(protocols) > 1:
        log.notes.append(f"{path}: using the split {name!r}, the first of {len(protocols)}.")
    if "test" not in chosen and "validation" in chosen:
        # These sets report their results on what they call "val".
        chosen["test"] = chosen.pop("validation")
    return {_word(clip) or "": split for split, clips in chosen.items() for clip in clips}
