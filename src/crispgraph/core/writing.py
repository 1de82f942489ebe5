"""Writing files so that none is lost: not to a wrong name, a failure or Ctrl-C."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from crispgraph.core.errors import InputError
from crispgraph.core.file_kinds import FileKind

PathLike = str | os.PathLike[str]


def has_content(path: PathLike) -> bool:
    """Whether a file is there and is not empty. A path that cannot exist has none."""
    with suppress(OSError):
        return Path(path).is_file() and Path(path).stat().st_size > 0
    return False


def check_writable(path: PathLike, kind: FileKind) -> None:
    """Raise now if `write_atomically` would fail later, without touching an existing file."""
    with _draft_for(path, kind):
        pass


def make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(
            f"The folder {folder} cannot be made: {error.strerror}. Choose another."
        ) from error


def write_atomically(path: PathLike, content: bytes, kind: FileKind) -> None:
    with replacing(path, kind) as draft:
        draft.write_bytes(content)


@contextmanager
def replacing(path: PathLike, kind: FileKind) -> Iterator[Path]:
    """An empty draft, which takes the place of `path` in one step if the block succeeds.

    Only an empty file or one of this kind is replaced. It keeps its mode and the symbolic links
    that lead to it.
    """
    with _draft_for(path, kind) as (draft, target):
        yield draft
        with draft.open("r+b") as file:
            os.fsync(file.fileno())
        draft.replace(target)


@contextmanager
def _draft_for(path: PathLike, kind: FileKind) -> Iterator[tuple[Path, Path]]:
    target = Path(os.path.realpath(path))
    draft = target.parent / f".crispgraph-{os.urandom(6).hex()}.tmp"
    try:
        old = _replaceable(Path(path), kind)
        draft.touch(0o600 if old else 0o666, exist_ok=False)
        if old:
            with suppress(AttributeError, OSError):  # Windows has no owners, and few may give away
                os.chown(draft, -1, old.st_gid)
                os.chown(draft, old.st_uid, -1)
            with suppress(OSError):  # some file systems have no modes
                shutil.copymode(target, draft)
        yield draft, target
    except OSError as error:
        raise InputError(
            f"{path} cannot be written: {error.strerror}. "
            "Choose a path in a folder that exists, has room, and that you can write to."
        ) from error
    finally:
        with suppress(OSError):
            draft.unlink()


def _replaceable(path: Path, kind: FileKind) -> os.stat_result | None:
    """The status of the file that is there, if any. Raises if it must be kept."""
    try:
        status = path.stat()
    except FileNotFoundError:
        return None
    if path.is_dir():
        raise InputError(f"{path} is a folder. Give the name of a file to write.")
    if not (path.is_file() and os.access(path, os.W_OK)):
        raise InputError(f"{path} is read-only or not a plain file. Choose another path.")
    if status.st_size and not kind.matches(path):
        raise InputError(
            f"{path} is not {kind.name}, and would be overwritten. "
            "Choose another name, or delete the file if you mean to replace it."
        )
    return status
