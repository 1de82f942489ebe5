"""Finding the recordings in a folder, and the labels that their places give them."""

import os
import re
from collections import Counter

from crispgraph.core.errors import InputError
from crispgraph.formats.files import TABLE_SUFFIXES, split_name
from crispgraph.formats.skeletons.options import listed
from crispgraph.formats.skeletons.take import Entry, Log
from crispgraph.formats.walking import walk
from crispgraph.formats.words import split_named

SUFFIXES = (
    *TABLE_SUFFIXES,
    ".npy",
    ".npz",
    ".json",
    ".skeleton",
    ".pkl",
    ".pickle",
    ".bvh",
    ".c3d",
    ".trc",
)
_NUMBERED = re.compile(r"(.*?)(\d+)(\D*)", re.DOTALL)
_SUBJECT = re.compile(
    r"(subject|subj|sub|participant|person|user|signer|actor|s|p)[-_ ]?\d+", re.IGNORECASE
)
_WRAPPERS = re.compile(
    r"(mp_)?data(sets?)?|recordings|clips|raw|keypoints|landmarks|skeletons", re.IGNORECASE
)
_FILLERS = {
    "raw", "seq", "clip", "take", "sample", "recording", "rec", "trial", "rep", "copy", "frame",
    "keypoints", "landmarks",
}  # fmt: skip


def recordings_among(files: list[str], log: Log) -> list[str]:
    others = [path for path in files if not path.lower().endswith(SUFFIXES)]
    if others:
        kinds = [kind or "no suffix" for kind in Counter(split_name(path)[1] for path in others)]
        log.notes.append(
            f"Passed over {len(others)} files that are not recordings ({listed(kinds)}), "
            f"such as {others[0]}."
        )
    return [path for path in files if path.lower().endswith(SUFFIXES)]


def series(files: list[str]) -> list[list[str]]:
    """Files grouped where they differ only in their last number, as the frames of a clip do."""
    groups: dict[object, list[str]] = {}
    for path in files:
        stem, suffix = split_name(path)
        match = _NUMBERED.fullmatch(stem)
        key = (path.rpartition(os.sep)[0], match[1], match[3], suffix) if match else path
        groups.setdefault(key, []).append(path)
    return list(groups.values())


def series_name(path: str) -> str:
    """What a clip saved as frames is called: its folder, and any name before the number."""
    match = _NUMBERED.fullmatch(split_name(path)[0])
    name = match[1].rstrip("_-. ") if match else ""
    folder = os.path.dirname(path)
    return os.path.join(folder, name) if name and name.lower() not in _FILLERS else folder


def files_of_clip(path: str) -> list[str]:
    """The file itself; the frames in a folder; or the frames whose names start as `path` does."""
    if os.path.isfile(path):
        return [path]
    folder = path if os.path.isdir(path) else os.path.dirname(path) or "."
    files = walk(folder, descend=False) if os.path.isdir(folder) else []
    files = [file for file in files if file.lower().endswith(SUFFIXES)]
    groups = series(files)
    if folder != path:
        groups = [
            g for g in groups if os.path.normpath(series_name(g[0])) == os.path.normpath(path)
        ]
        if not groups:
            raise InputError(f"{path} does not exist or is not a plain file. Check the path.")
    if not groups:
        raise InputError(f"{path} holds no frames. Give a file, or a folder with one file a frame.")
    if len(groups) > 1:
        names = [series_name(group[0]) if len(group) > 1 else group[0] for group in groups]
        raise InputError(f"{path} holds {len(groups)} clips. Give one of them: {listed(names)}.")
    return groups[0]


def folder_entries(root: str, files: list[str], log: Log) -> list[Entry]:
    """Label by `[<split>/][<subject>/]<class>/[<subject>/]…`. Loose files stay unlabelled."""
    groups = series(files)
    entries = [Entry(group) for group in groups]
    start = len(os.path.join(root, ""))
    places = [group[0][start:].split(os.sep)[:-1] for group in groups]
    loose = [entry.paths[0] for entry, place in zip(entries, places, strict=True) if not place]
    if loose and len(loose) < len(entries):
        log.notes.append(f"Passed over files that are in no class folder: {listed(loose)}.")
        entries = [entry for entry, place in zip(entries, places, strict=True) if place]
        places = list(filter(None, places))
    while all(places) and entries:
        names = {place[0] for place in places}
        nested = all(len(place) > 1 for place in places)
        if all(map(split_named, names)):
            role = "split"
        elif not entries[0].label and {"train", "test"} <= set(map(split_named, names)) and nested:
            others = sorted(name for name in names if not split_named(name))
            raise InputError(
                f"{root} has folders for training and testing, but also {listed(others)}. "
                "Move those away, or into a split."
            )
        elif len(names) == 1 and (_WRAPPERS.fullmatch(min(names)) or _holds_classes(places)):
            role = None
        elif all(map(_SUBJECT.fullmatch, names)) and (nested or entries[0].label):
            role = "subject"
        else:
            role = "label"
        if entries[0].label and role != "subject":
            break
        for entry, place in zip(entries, places, strict=True):
            name = place.pop(0)
            if role:
                setattr(entry, role, split_named(name) if role == "split" else name)
    return entries


def _holds_classes(places: list[list[str]]) -> bool:
    """Whether a lone folder wraps the data set, as an unpacked archive does, or is one class."""
    below = [place[1] for place in places if len(place) > 1]
    return len(below) == len(places) and not any(re.search(r"\d", name) for name in below)


def label_from_name(source: str) -> str:
    """`wave` for wave_03.csv or raw_wave_1627646273.npy; the folder's name for clip7.npy."""
    source = re.sub(r"(\.\w+):.*", r"\1", source)
    stem = split_name(source)[0] if source.lower().endswith(SUFFIXES) else os.path.basename(source)
    words = [re.sub(r"\d+$", "", w) for w in re.split(r"[\W_]+", stem) if not _SUBJECT.fullmatch(w)]
    label = "_".join(word for word in words if word and word.lower() not in _FILLERS)
    return label or os.path.basename(os.path.dirname(os.path.abspath(source)))
