"""The body of a PLY file, one element after another, as text or binary."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from crispgraph.core.errors import InputError
from crispgraph.formats.meshes.text import Words, plain_text, runs

Columns = dict[str, tuple[np.ndarray, np.ndarray]]
"""For each property that was asked for: all its values, and how many each record has."""


class Property(NamedTuple):
    name: str
    kind: np.dtype
    size_kind: np.dtype | None = None


@dataclass(frozen=True)
class Element:
    name: str
    count: int
    properties: list[Property]


def _cut_short(path: str, element: Element) -> InputError:
    return InputError(
        f"{path} ends before the {element.count:,} '{element.name}' records that it declares. "
        "Copy or export it again."
    )


class TextRecords:
    def __init__(self, path: str, data: bytes, start: int) -> None:
        header = plain_text(path, data[:start])
        text = plain_text(path, data)
        self._words = Words(path, text, len(header))
        self._line = self._first_face = 0

    def read(self, element: Element, wanted: Collection[str]) -> Columns:
        words, found = self._words, {}
        if self._line + element.count > len(words.first):
            raise _cut_short(words.source, element)
        lines = np.arange(self._line, self._line + element.count)
        if element.name == "face":
            self._first_face = self._line
        self._line += element.count
        cursors, ends = words.first[lines], words.first[lines] + words.count[lines]
        misfit = f"the values do not fit the header's '{element.name}'"
        ones = np.broadcast_to(1, element.count)
        for name, kind, size_kind in element.properties:
            words.require(lines, cursors < ends, misfit)
            sizes = ones
            if size_kind is not None:
                sizes, cursors = words.integers(cursors), cursors + 1
                words.require(lines, (sizes >= 0) & (cursors + sizes <= ends), misfit)
            if name in wanted:
                parse = words.numbers if kind.kind == "f" else words.integers
                found[name] = parse(cursors if size_kind is None else runs(cursors, sizes)), sizes
            cursors = cursors + sizes
        words.require(lines, cursors == ends, misfit)
        return found

    def is_finished(self) -> bool:
        return self._line == len(self._words.first)

    def place_of_face(self, face: int) -> str:
        return self._words.place(self._first_face + face)


class BinaryRecords:
    def __init__(self, path: str, data: bytes, start: int) -> None:
        self._path, self._data, self._offset = path, data, start

    def read(self, element: Element, wanted: Collection[str]) -> Columns:
        if not element.count or not element.properties:
            return {name: (np.empty(0), np.empty(0, int)) for name in wanted}
        least = sum(
            (kind if size is None else size).itemsize for _, kind, size in element.properties
        )
        if self._offset + element.count * least > len(self._data):
            raise _cut_short(self._path, element)
        found = self._read_alike(element, wanted)
        return self._read_uneven(element, wanted) if found is None else found

    def _read_alike(self, element: Element, wanted: Collection[str]) -> Columns | None:
        """Views into the file, if every record's lists are as long as those of the first."""
        count, found, cursor = element.count, {}, self._offset
        stride = self._record_starts(element, 1)[1] - cursor
        if cursor + count * stride > len(self._data):
            return None
        for name, kind, size_kind in element.properties:
            size = 1
            if size_kind is not None:
                sizes = np.ndarray(count, size_kind, self._data, cursor, (stride,))
                size, cursor = int(sizes[0]), cursor + size_kind.itemsize
                if (sizes != size).any():
                    return None
            if name in wanted:
                values = np.ndarray(count, f"V{size * kind.itemsize}", self._data, cursor, stride)
                values = values.copy().view(kind) if size else np.empty(0, kind)
                found[name] = values, np.broadcast_to(size, count)
            cursor += size * kind.itemsize
        self._offset += count * stride
        return found

    def _read_uneven(self, element: Element, wanted: Collection[str]) -> Columns:
        *starts, self._offset = self._record_starts(element, element.count)
        cursors, found = np.array(starts), {}
        for name, kind, size_kind in element.properties:
            sizes = np.ones(element.count, np.int64)
            if size_kind is not None:
                sizes = self._values_at(cursors, size_kind).astype(np.int64)
                cursors += size_kind.itemsize
            if name in wanted:
                found[name] = self._values_at(runs(cursors, sizes, kind.itemsize), kind), sizes
            cursors += sizes * kind.itemsize
        return found

    def _values_at(self, offsets: np.ndarray, kind: np.dtype) -> np.ndarray:
        at_every_byte = np.ndarray(len(self._data) - kind.itemsize + 1, kind, self._data, 0, (1,))
        return at_every_byte[offsets]

    def _record_starts(self, element: Element, count: int) -> list[int]:
        """Where each record starts, and where the last one ends."""
        lists, gap = list[tuple[int, int, Literal["big", "little"], int]](), 0
        for _, kind, size_kind in element.properties:
            if size_kind is None:
                gap += kind.itemsize
            else:
                is_big = size_kind.str.startswith(">")
                lists.append(
                    (gap, size_kind.itemsize, "big" if is_big else "little", kind.itemsize)
                )
                gap = 0
        data, cursor, starts = self._data, self._offset, [self._offset]
        for _ in range(count):
            for before, width, order, item in lists:
                cursor += before + width
                cursor += item * int.from_bytes(data[cursor - width : cursor], order)
            cursor += gap
            starts.append(cursor)
        if cursor > len(data):
            raise _cut_short(self._path, element)
        return starts

    def is_finished(self) -> bool:
        return not self._data[self._offset :].strip(b" \r\n\0")

    def place_of_face(self, face: int) -> str:
        return f"face {face}"
