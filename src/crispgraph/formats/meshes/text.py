"""The words of a text mesh file, line by line. Unlike a table's rows, its lines differ in kind."""

import codecs
import re

import numpy as np

from crispgraph.core.errors import InputError
from crispgraph.formats.tables.arrow import parse_with_arrow
from crispgraph.formats.tables.numbers import to_number

_NEWLINE, _SLASH = b"\n/"
# Blocks of this size stay in the processor's cache, and keep the temporary arrays small.
_BLOCK_BYTES = 1 << 18
_BLOCK_WORDS = 1 << 16


def plain_text(source: str, data: bytes) -> bytes:
    """Without comments, and with every line ended. Names may be in any 8-bit encoding."""
    if (zero := data.rstrip(b"\0").find(0)) >= 0:
        line = data.count(_NEWLINE, 0, zero) + 1
        raise InputError(f"{source}, line {line}: not UTF-8 text. Copy or export it again.")
    data = data.removeprefix(codecs.BOM_UTF8)
    if b"\r" in data:
        data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    if (last := data.rfind(b"#")) >= 0:
        end = data.find(b"\n", last) + 1 or len(data)
        data = b"".join([re.sub(rb"#.*", b"", data[:end]), memoryview(data)[end:]])
    return data if data.endswith(b"\n") else data + b"\n"


class Words:
    """Words are numbered through the text. Each line that has any has a `first` and a `count`.

    A slash hides the rest of its word, so that OBJ's corner 7/2/3 is the word 7.
    """

    def __init__(self, source: str, text: bytes, start: int = 0) -> None:
        self.source, self._text = source, text
        self._bytes = np.frombuffer(text, np.uint8)
        blocks = [(np.empty((0, 2), np.int32), np.empty(0, np.int64))]
        while start < len(text):
            stop = text.find(b"\n", start + _BLOCK_BYTES) + 1 or len(text)
            blocks.append(self._split(start, stop))
            start = stop
        self._bounds, self.count = map(np.concatenate, zip(*blocks, strict=True))
        self.first = self.count.cumsum() - self.count

    def _split(self, start: int, stop: int) -> tuple[np.ndarray, np.ndarray]:
        block = self._bytes[start:stop]
        ends = np.flatnonzero((block <= 32) | (block == _SLASH))
        marks = block.take(ends)
        bounds = np.empty((len(ends), 2), np.int32)
        bounds[:, 1] = ends + start
        bounds[0, 0] = start
        bounds[1:, 0] = bounds[:-1, 1] + 1
        is_word = bounds[:, 0] != bounds[:, 1]
        is_word[1:] &= marks[:-1] != _SLASH
        line_ends = np.flatnonzero(marks == _NEWLINE)
        if is_word.all():
            return bounds, np.diff(line_ends, prepend=-1)
        counts = np.diff(is_word.cumsum().take(line_ends), prepend=0)
        return bounds.compress(is_word, axis=0), counts[counts > 0]

    def lines_with(self, keyword: bytes) -> np.ndarray:
        """The lines that start with this word, in either case."""
        starts, ends = self._bounds.take(self.first, axis=0).T
        lines = np.flatnonzero(ends - starts == len(keyword))
        for offset, letter in enumerate(keyword):
            lines = lines[self._bytes.take(starts[lines] + offset) | 32 == letter]
        return lines

    def numbers(self, words: np.ndarray) -> np.ndarray:
        """The finite values of these words, which must be in ascending order."""
        values = np.empty(words.size)
        for start in range(0, words.size, _BLOCK_WORDS):
            block = words.reshape(-1)[start : start + _BLOCK_WORDS]
            bounds = self._bounds.take(block, axis=0)
            parsed = parse_with_arrow(self._text, bounds, has_blanks=False)
            values[start : start + _BLOCK_WORDS] = self._parse(bounds) if parsed is None else parsed
            self._check(block, np.isfinite(values[start : start + _BLOCK_WORDS]), "a finite number")
        return values.reshape(words.shape)

    def _parse(self, bounds: np.ndarray) -> np.ndarray:
        texts = (self._text[start:end].decode(errors="replace") for start, end in bounds.tolist())
        return np.array(list(map(to_number, texts)), float)

    def integers(self, words: np.ndarray) -> np.ndarray:
        values = self.numbers(words)
        whole = values.clip(-(2.0**40), 2.0**40).astype(np.int64)
        self._check(words, whole == values, "a count or an index")
        return whole

    def points(self, lines: np.ndarray, skip: int = 0) -> np.ndarray:
        """The three numbers after the first `skip` words of each line."""
        self.require(lines, self.count[lines] >= skip + 3, "a vertex needs x, y and z")
        return self.numbers(self.first[lines, None] + np.arange(skip, skip + 3))

    def _check(self, words: np.ndarray, is_good: np.ndarray, kind: str) -> None:
        if not is_good.all():
            word = words.flat[is_good.argmin()]
            text = self._text[slice(*self._bounds[word])][:40].decode(errors="replace")
            raise InputError(
                f"{self.source}, {self._place_of(word)}: {text!r} is not {kind}. Correct it."
            )

    def require(self, lines: np.ndarray, is_good: np.ndarray, complaint: str) -> None:
        if not is_good.all():
            place = self.place(lines[is_good.argmin()])
            raise InputError(
                f"{self.source}, {place}: {complaint}. Correct the line, or export the mesh again."
            )

    def place(self, line: int) -> str:
        return self._place_of(self.first[line])

    def _place_of(self, word: int) -> str:
        return f"line {self._text.count(_NEWLINE, 0, self._bounds[word, 0]) + 1}"


def runs(starts: np.ndarray, sizes: np.ndarray, step: int = 1) -> np.ndarray:
    """`size` numbers from each start, end to end.

    >>> runs(np.array([10, 20]), np.array([2, 3])).tolist()
    [10, 11, 20, 21, 22]
    """
    places = np.repeat(starts - step * (sizes.cumsum() - sizes), sizes)
    places += np.arange(0, step * len(places), step)
    return places
