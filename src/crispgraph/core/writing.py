"""Writing files so that a failure or Ctrl-C never leaves half of one."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from crispgraph.core.errors import InputError

PathLike = str | os.PathLike[str]


def check_writable(path: PathLike) -> None:
    """Raise now if `write_atomically` would fail later, without touching an existing file."""
    with draft_beside(Path(path)) as draft:
        draft.touch()


def write_atomically(path: PathLike, content: bytes) -> None:
    """Replace the file with `content` in one step."""
    with draft_beside(Path(path)) as draft:
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)


@contextmanager
def draft_beside(path: Path) -> Iterator[Path]:
    draft = path.parent / f".crispgraph-{os.urandom(6).hex()}.tmp"
    try:
        if path.is_dir():
            raise InputError(f"{path} is a folder. Give the name of a file to write.")
        if path.exists() and not (path.is_file() and os.access(path, os.W_OK)):
            raise InputError(f"{path} is read-only or not a plain file. Choose another path.")
        yield draft
    except OSError as error:
        raise InputError(
            f"{path} cannot be written: {error.strerror}. "
            "Choose a path in a folder that exists and that you can write to."
        ) from error
    finally:
        with suppress(OSError):
            draft.unlink()
