"""Opening files, within the limits of size, so that every failure is an `InputError`."""

import gzip
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from crispgraph.core.errors import InputError

TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".parquet")
MAX_FILE_BYTES = 2_000_000_000


def check_file(path: str) -> None:
    try:
        status = os.stat(path)
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}. Check the path.") from error
    if not stat.S_ISREG(status.st_mode):
        raise InputError(f"{path} is not a plain file. Give the path of a file.")
    if status.st_size == 0:
        raise InputError(f"{path} is empty. Save it again, or remove it.")
    check_size(path, status.st_size)


def check_size(source: str, size: float) -> None:
    if size > MAX_FILE_BYTES:
        raise InputError(
            f"{source} comes to {size / 1e9:.1f} GB, and the limit is "
            f"{MAX_FILE_BYTES / 1e9:.0f} GB a file. Split it into several files."
        )


def read_bytes(path: str, about: int | None = None) -> bytes:
    """The whole file, or `about` so many bytes from its start, in whole lines."""
    if path.lower().endswith(".gz"):
        return _unpacked(path, about)
    check_file(path)
    try:
        with open(path, "rb", buffering=-1 if about else 0) as file:
            return file.read(about) + file.readline() if about else file.read()
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}. Check the file.") from error


def _unpacked(path: str, about: int | None) -> bytes:
    with reading_as(path, "gzip"), gzip.open(path) as file:
        if about:
            return file.read(about) + file.readline(MAX_FILE_BYTES)
        blocks = []
        while block := file.read(1 << 20):
            blocks.append(block)
            check_size(path, file.tell())
        return b"".join(blocks)


def read_text(path: str, about: int | None = None) -> str:
    """A UTF-8 file's text, with every line ending as a line feed."""
    try:
        text = read_bytes(path, about).decode("utf-8-sig")
    except UnicodeDecodeError as error:
        if path.lower().endswith((".xlsx", ".xls", ".ods", ".numbers")):
            raise InputError(f"{path} is a workbook. Save its sheet as CSV, in UTF-8.") from error
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}, line {line}: not UTF-8 text. Save it as UTF-8.") from error
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


@contextmanager
def reading_as(path: str, kind: str) -> Iterator[None]:
    """Blame the file for a parser's failure: on damaged input they raise all kinds of error."""
    check_file(path)
    try:
        yield
    except InputError:
        raise
    except MemoryError as error:
        raise InputError(
            f"{path} declares more data than the memory holds. Copy it again, or split it."
        ) from error
    except Exception as error:
        reason = str(error).partition("\n")[0][:200].rstrip(".") or type(error).__name__
        raise InputError(
            f"{path} cannot be read as {kind} ({reason}). Save or export it again."
        ) from error


def load_npy(path: str) -> np.ndarray:
    with reading_as(path, "a NumPy array of numbers"), open(path, "rb") as file:
        return np.lib.format.read_array(file, allow_pickle=False)


def split_name(path: str) -> tuple[str, str]:
    """A file's stem and its suffix in lower case; `pathlib` is too slow for every file of a set."""
    stem, dot, suffix = path[max(path.rfind("/"), path.rfind(os.sep)) + 1 :].rpartition(".")
    return (stem, dot + suffix.lower()) if dot else (suffix, "")
