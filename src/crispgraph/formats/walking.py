"""Listing the files below a folder."""

import os
import re
from pathlib import PurePath

from crispgraph.core.errors import InputError

MAX_FILES = 5_000_000
_STRAY = re.compile(r"\..*|~\$.*|__macosx|__pycache__", re.IGNORECASE)
_ABOUT = re.compile(
    r"thumbs\.db|desktop\.ini|icon\r|.*\.md|(notes?|classes|info|requirements)\.txt|"
    r"(read ?me|licen[cs]e|copying|changelog|citation)(\.(txt|rst|cff|html|pdf))?",
    re.IGNORECASE,
)


def walk(root: str, descend: bool = True) -> list[str]:
    """Every file below `root` but stray ones, in natural order: 2 comes before 10."""
    files: list[str] = []
    pending: list[tuple[str, tuple[str, ...]]] = [(root, (os.path.realpath(root),))]
    while pending:
        folder, linked = pending.pop()
        try:
            with os.scandir(folder) as listing:
                items = [item for item in listing if not _STRAY.fullmatch(item.name)]
        except OSError as error:
            raise InputError(f"{folder} cannot be read: {error.strerror}. Check it.") from error
        if len(items) > 1:
            items.sort(key=lambda item: _natural_key(item.name))
        folders = []
        for item in items:
            if not item.is_dir():
                if not _ABOUT.fullmatch(item.name):
                    files.append(item.path)
            elif not item.is_symlink():
                folders.append((item.path, linked))
            elif not _leads_back(
                target := os.path.realpath(item), (*linked, os.path.realpath(folder))
            ):
                folders.append((item.path, (*linked, target)))
        pending += reversed(folders) if descend else ()
        if len(files) > MAX_FILES:
            raise InputError(f"{root} holds over {MAX_FILES:,} files. Give a smaller folder.")
    return files


def parts_below(root: str, path: str) -> list[str]:
    """The folders that lead from `root` to a file that `walk` found there, and the file's name."""
    below = path[len(os.path.join(root, "")) :]
    return below.replace(os.path.sep, "/").split("/")


def _leads_back(target: str, visited: tuple[str, ...]) -> bool:
    return any(PurePath(folder).is_relative_to(target) for folder in visited)


def _natural_key(name: str) -> list[str | int]:
    return [int(part) if index % 2 else part for index, part in enumerate(re.split(r"(\d+)", name))]
