"""Files that lie beside a recording, and belong to it."""

import os
import re
from contextlib import suppress
from itertools import product

from crispgraph.core.errors import InputError
from crispgraph.formats.files import read_text, split_name
from crispgraph.formats.walking import walk

_DATA_WORD = re.compile(
    r"(?<![a-z])(x|data|features|sequences|keypoints|landmarks)(?![a-z])", re.IGNORECASE
)
_CLASS_LIST = re.compile(r"(label|class(es|_?names))s?$|^labels?(?![a-z\d])", re.IGNORECASE)
_LONGEST_CLASS_LIST = 1 << 16
# Trackers write these beside a table of the same name, with the same content.
_TWINS = (".h5", ".hdf5", ".mat", ".xlsx")


def labels_beside(path: str) -> str | None:
    """y.npy for X.npy, and train_label.pkl for train_data.npy or train_data_joint.npy."""
    if not path.endswith(".npy") or not (word := _DATA_WORD.search(stem := split_name(path)[0])):
        return None
    before, after = stem[: word.start()], stem[word.end() :]
    for name, rest, ending in product(("y", "Y", "label", "labels"), (after, ""), (".npy", ".pkl")):
        other = os.path.join(os.path.dirname(path), before + name + rest + ending)
        if os.path.isfile(other) and 2 * os.path.getsize(other) < os.path.getsize(path):
            return other
    return None


def class_list_beside(path: str) -> tuple[str, list[str]] | None:
    """The one file of a class's name a line in the table's folder, or the one named after it."""
    files = walk(os.path.dirname(path) or ".", descend=False)
    lists = {file: names for file in files if (names := _class_list(file))}
    own = [file for file in lists if split_name(file)[0].startswith(split_name(path)[0])] or list(
        lists
    )
    return (own[0], lists[own[0]]) if len(own) == 1 else None


def _class_list(path: str) -> list[str]:
    if path.lower().endswith((".csv", ".txt")) and _CLASS_LIST.search(split_name(path)[0]):
        with suppress(InputError):
            names = [
                line.strip(' ",;')
                for line in read_text(path, _LONGEST_CLASS_LIST).strip().split("\n")
            ]
            if all(name and not re.search(r"[,;\t]|\d\.\d", name) for name in names):
                return names
    return []


def without_companions(files: list[str]) -> list[str]:
    labels = set(map(labels_beside, files))
    files = [file for file in files if file not in labels and not _class_list(file)]
    if not any(file.lower().endswith(_TWINS) for file in files):
        return files
    stems = {os.path.splitext(file)[0] for file in files if not file.lower().endswith(_TWINS)}
    return [
        f for f in files if not (f.lower().endswith(_TWINS) and os.path.splitext(f)[0] in stems)
    ]
