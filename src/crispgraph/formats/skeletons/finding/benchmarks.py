"""Public benchmarks as their authors distribute them, recognised by the names of their files."""

import os
import re
from collections.abc import Callable

import numpy as np

from crispgraph.core.errors import InputError
from crispgraph.core.names import listed
from crispgraph.formats.files import read_text, split_name
from crispgraph.formats.skeletons.finding.entry import Entry, Mark
from crispgraph.formats.skeletons.log import Log
from crispgraph.formats.tables.numbers import to_number
from crispgraph.formats.words import split_named

Found = list[tuple[str, re.Match[str]]]
_FILES = {
    "fpha": r"(subject_\d+)/([^/]+)/(\d+)/skeleton\.txt",
    "shrec": r"gesture_(\d+)/finger_(\d+)/subject_(\d+)/essai_(\d+)/skeletons_world\.txt",
    "sbu": r"(?:(s\d\ds\d\d)/(\d\d)/\d+/)?skeleton_pos\.txt",
    "msr": r"((a\d\d)_s(\d\d)_e\d\d)_skeleton3d\.txt",
    "utd-mhad": r"a(\d+)_s(\d+)_t\d+_skeleton\.mat",
    "kinect-v1": r"joints_(s(\d\d)_e\d\d)\.txt",
    "kinect-v2": r"s\d{3}c\d{3}p(\d{3})r\d{3}(a\d{3})\.skeleton",
}
_PATTERNS = {name: re.compile(rf"/{text}$", re.IGNORECASE) for name, text in _FILES.items()}
_NTU_FOLDER = re.compile(r"ntu|skeletons|^(60|120)$", re.IGNORECASE)
_NAME_HINT = re.compile(r"skeleton|^joints_", re.IGNORECASE)
# The training subjects of NTU RGB+D's cross-subject protocol, for both its 60 and 120 classes.
_NTU_TRAINING = {
    1, 2, 4, 5, 8, 9, 13, 14, 15, 16, 17, 18, 19, 25, 27, 28, 31, 34, 35, 38, 45, 46, 47, 49, 50,
    52, 53, 54, 55, 56, 57, 58, 59, 70, 74, 78, 80, 81, 82, 83, 84, 85, 86, 89, 91, 92, 93, 94, 95,
    97, 98, 100, 103,
}  # fmt: skip


def benchmark_of(path: str) -> tuple[str, re.Match[str]] | None:
    if _NAME_HINT.search(os.path.basename(path)):
        whole = path if os.path.isabs(path) else os.path.abspath(path)
        whole = "/" + whole.replace(os.path.sep, "/")
        for name, pattern in _PATTERNS.items():
            if match := pattern.search(whole):
                return name, match
    return None


def benchmark_entries(root: str, files: list[str], log: Log) -> list[Entry] | None:
    """The clips of the benchmark that these files are, or None if they are not one."""
    found: dict[str, Found] = {}
    for path in files:
        if recognised := benchmark_of(path):
            found.setdefault(recognised[0], []).append((path, recognised[1]))
    if len(found) != 1:
        return None
    [(name, clips)] = found.items()

    def companion(pattern: str) -> str | None:
        """A list that comes with the benchmark, within its folder or just above it."""
        above = os.path.dirname(os.path.abspath(root))
        names = os.listdir(above) if os.access(above, os.R_OK) else []
        texts = (p for p in files + [os.path.join(above, n) for n in names] if pattern in p.lower())
        return next((p for p in texts if split_name(p)[0].lower().startswith(pattern)), None)

    # Benchmark files that someone has sorted into class folders are labelled by those.
    is_flat = len({os.path.dirname(path) for path, _ in clips}) == 1
    if name == "fpha":
        return _fpha(clips, companion("data_split_action_recognition"), log)
    if name == "shrec":
        return _shrec(clips, companion, log)
    if name == "sbu" and all(match[1] for _, match in clips):
        return [Entry([path], match[2], match[1]) for path, match in clips]
    if name == "msr" and is_flat:
        entries = {m[1].lower(): Entry([path], m[2], m[3], _odd_trains(m[3])) for path, m in clips}
        listing = companion("files_used")
        names = {word[:11] for word in read_text(listing).lower().split()} if listing else entries
        return _listed(entries, {n: _odd_trains(n[5:7]) for n in names}, listing, log)
    if name == "kinect-v1" and (labels := companion("actionlabel")):
        return _utkinect(clips, labels, log)
    if name == "utd-mhad" and is_flat:
        return [Entry([path], m[1], m[2], _odd_trains(m[2])) for path, m in clips]
    # NTU RGB+D 120 comes as two folders, each of which holds 60 actions.
    folders = {os.path.basename(os.path.dirname(path)) for path, _ in clips}
    if name == "kinect-v2" and (is_flat or all(map(_NTU_FOLDER.search, folders))):
        return [
            Entry([path], m[2], f"P{m[1]}", "train" if int(m[1]) in _NTU_TRAINING else "test")
            for path, m in clips
        ]
    return None


def _odd_trains(subject: str) -> str:
    return "train" if subject[-1:] in "13579" else "test"


def _listed(
    entries: dict[str, Entry], splits: dict[str, str], listing: str | None, log: Log
) -> list[Entry]:
    if unlisted := [name for name in entries if name not in splits]:
        log.notes.append(
            f"Left out {len(unlisted)} clips that {listing} does not list: {listed(unlisted)}."
        )
    if absent := [name for name in splits if name not in entries]:
        log.notes.append(
            f"{listing} lists {len(absent)} clips that are not here: {listed(absent)}."
        )
    return [entry._replace(split=splits[name]) for name, entry in entries.items() if name in splits]


def _lines(path: str) -> list[tuple[str, list[str]]]:
    """The place and the words of each line that has any."""
    lines = enumerate(map(str.split, read_text(path).split("\n")), 1)
    return [(f"{path}, line {number}", words) for number, words in lines if words]


def _fpha(clips: Found, listing: str | None, log: Log) -> list[Entry]:
    entries = {"/".join(m.groups()).lower(): Entry([path], m[2], m[1]) for path, m in clips}
    if listing is None:
        log.notes.append("There is no data_split_action_recognition.txt, so no official split.")
        return list(entries.values())
    splits, split = {}, None
    for place, (word, *_) in _lines(listing):
        if "/" not in word or split is None:
            if (split := split_named(word)) is None:
                raise InputError(f"{place}: 'Training' or 'Test' belongs here. Copy it again.")
        else:
            splits[word.lower()] = split
    return _listed(entries, splits, listing, log)


def _shrec(clips: Found, companion: Callable[[str], str | None], log: Log) -> list[Entry]:
    entries = {
        " ".join(m.groups()): Entry([path], f"gesture_{m[1]}", f"subject_{m[3]}")
        for path, m in clips
    }
    lists = {split: path for split in ("train", "test") if (path := companion(f"{split}_gestures"))}
    splits = {
        " ".join(words[:4]): split for split, path in lists.items() for _, words in _lines(path)
    }
    listing = " or ".join(lists.values())
    return _listed(entries, splits, listing, log) if splits else list(entries.values())


def _utkinect(clips: Found, labels: str, log: Log) -> list[Entry]:
    entries = {m[1].lower(): Entry([path], subject=m[2], marks=[]) for path, m in clips}
    splits: dict[str, str] = {}
    marks: list[Mark] | None = None
    for place, (word, *rest) in _lines(labels):
        span = [number for number in map(to_number, rest) if number is not None]
        if not rest:
            splits[word.lower()] = _odd_trains(word[1:3])
            marks = entries[word.lower()].marks if word.lower() in entries else []
        elif marks is None or len(span) != 2:
            raise InputError(f"{place}: write an action like 'walk: 252 390' under its recording.")
        elif np.isnan(span).any():
            log.notes.append(f"{place}: left out {word.rstrip(':')}, which has no frames.")
        else:
            marks.append(Mark(word.rstrip(":"), span[0], span[1], place))
    if not any(entry.marks for entry in entries.values()):
        raise InputError(f"{labels} lists no action of these recordings. Copy it again.")
    return _listed(entries, splits, labels, log)
