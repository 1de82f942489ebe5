"""Good files, and how to read them."""

import io
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np


@dataclass
class Sample:
    """One of `files` is damaged at a time. `read` takes their folder, and checks its result."""

    files: dict[str, str | bytes]
    read: Callable[[Path], object]
    intact: dict[str, str | bytes] = field(default_factory=dict)


def single(name, content, read, *arguments):
    return Sample({name: content}, lambda folder: read(folder / name, *arguments))


def table(rows, separator=","):
    return "".join(separator.join(map(str, row)) + "\n" for row in rows)


def npy(array):
    np.save(file := io.BytesIO(), array)
    return file.getvalue()
