"""Pickles of plain data and arrays, read without running any code of theirs."""

import io
import mmap
import pickle
from collections import OrderedDict
from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np

from crispgraph.formats.files import check_size, reading_as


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
        self.objects: list[Any] | None = None

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        shape, kind, is_fortran, data = state[-4:]
        if isinstance(data, list):
            self.objects = data
        else:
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


def parse_plain(content: bytes) -> Any:
    """A pickle that lies within another file."""
    return _PlainUnpickler(io.BytesIO(content), encoding="latin-1").load()


def with_arrays(path: str, content: Any) -> Any:
    """What `load_plain` gave, as dicts, lists and real arrays."""
    done: dict[int, tuple[Any, int]] = {}

    def sized(value: Any) -> tuple[Any, int]:
        """A pickle can hold one list many times over, so what it unpacks to is counted."""
        if isinstance(value, _Array):
            value = value.array if value.objects is None else value.objects
        if not isinstance(value, dict | list | tuple):
            return value, value.nbytes if isinstance(value, np.ndarray) else 8
        if id(value) not in done:
            found = list(map(sized, value.values() if isinstance(value, dict) else value))
            items: Any = [item for item, _ in found]
            items = (
                dict(zip(map(str, value), items, strict=True)) if isinstance(value, dict) else items
            )
            done[id(value)] = items, 8 + sum(size for _, size in found)
            check_size(path, done[id(value)][1])
        return done[id(value)]

    with reading_as(path, "a pickle"):
        return sized(content)[0]


def as_array(value: Any) -> np.ndarray:
    if isinstance(value, _Array):
        return value.array
    if not isinstance(value, np.ndarray):
        raise TypeError(f"there is a {type(value).__name__} where an array belongs")
    return value
