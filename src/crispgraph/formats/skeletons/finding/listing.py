"""Which files make up a data set: a benchmark's, a manifest's, or those in class folders."""

import os
import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

from crispgraph.core.errors import InputError
from crispgraph.core.names import listed
from crispgraph.formats.files import split_name
from crispgraph.formats.skeletons.finding.benchmarks import benchmark_entries
from crispgraph.formats.skeletons.finding.boris import boris_entries, is_boris
from crispgraph.formats.skeletons.finding.class_level import LevelsInDoubt
from crispgraph.formats.skeletons.finding.class_numbers import doubt_about_numbers
from crispgraph.formats.skeletons.finding.companions import labels_beside, without_companions
from crispgraph.formats.skeletons.finding.entry import Entry
from crispgraph.formats.skeletons.finding.folders import folder_entries
from crispgraph.formats.skeletons.finding.frame_files import files_of_clip, series
from crispgraph.formats.skeletons.finding.manifest import manifest_columns, manifest_entries
from crispgraph.formats.skeletons.finding.name_words import label_from_name
from crispgraph.formats.skeletons.known_formats import SUFFIXES, TABLES
from crispgraph.formats.skeletons.log import Log
from crispgraph.formats.skeletons.options import CLASS
from crispgraph.formats.tables.table import read_header
from crispgraph.formats.walking import parts_below, walk
from crispgraph.formats.words import split_named
from crispgraph.tracking.settings import is_video

_MANIFEST_NAME = re.compile(r"(?i)manifest|label|annotation|metadata|index|train|test|val")
_FEW_FILES = 3
_OF_ANY_CONTENT = (".txt", ".json", ".jsonl", ".xlsx", ".mat", ".h5", ".hdf5")


@dataclass(frozen=True)
class Listing:
    """Where names leave a doubt, `peek` tells the source and label of each clip in some entries."""

    folders: str | None
    log: Log
    peek: Callable[[list[Entry]], list[tuple[str, str | None]]]

    def labelled_entries(self, path: str) -> list[Entry]:
        if not os.path.isdir(path):
            if is_boris(path):
                files = walk(os.path.dirname(path) or ".")
                return boris_entries([path, *(f for f in files if not is_boris(f))], self.log)
            return self._from_manifests([path]) or [Entry(files_of_clip(path))]
        files = walk(path)
        if (benchmark := benchmark_entries(path, files, self.log)) is not None:
            return benchmark
        if entries := self._from_manifests(_possible_manifests(path, files), files):
            return entries
        if entries := boris_entries(files, self.log):
            return entries
        recordings = self._recordings(path, files)
        if all(map(labels_beside, recordings)):
            return [Entry([file], split=_split_in(parts_below(path, file))) for file in recordings]
        entries = self._from_folders(path, self._without_prose(recordings))
        self._check_names([entry for entry in entries if entry.label is None])
        used = {parts_below(path, file)[0] for file in recordings}
        with os.scandir(path) as items:
            empty = [i.name for i in items if i.is_dir() and i.name[0] not in "._"]
        if empty := sorted(set(empty) - used):
            self.log.notes.append(f"These folders hold no recordings: {listed(empty)}.")
        return entries

    def unlabelled_entries(self, path: str) -> list[Entry]:
        """A clip, or every recording below a folder."""
        if not os.path.isdir(path):
            return [Entry(files_of_clip(path))]
        files = walk(path)
        # A benchmark's own lists, like manifests, are not recordings.
        if benchmark := benchmark_entries(path, files, Log()):
            files = [file for file in files if _same_kind(file, benchmark[0].paths[0])]
        lists = {file for file in _possible_manifests(path, files) if _is_manifest(file)}
        recordings = self._recordings(path, [file for file in files if file not in lists])
        return [Entry(group) for group in series(self._without_prose(recordings))]

    def _from_folders(self, root: str, files: list[str]) -> list[Entry]:
        try:
            return folder_entries(root, files, self.log, self.folders)
        except LevelsInDoubt:
            # Files of several classes keep their own labels, whatever their folders are.
            if not all(len({label for _, label in self.peek([Entry([f])])}) > 1 for f in files):
                raise
            return folder_entries(root, files, self.log, CLASS)

    def _check_names(self, entries: list[Entry]) -> None:
        """Doubtful names do no harm where the files are frames, or hold labels of their own."""
        if doubt_about_numbers({p: label_from_name(p) for entry in entries for p in entry.paths}):
            sources = [source for source, label in self.peek(entries) if label is None]
            if doubt := doubt_about_numbers({one: label_from_name(one) for one in sources}):
                raise InputError(doubt)

    def _recordings(self, path: str, files: list[str]) -> list[str]:
        recordings = [file for file in files if file.lower().endswith(SUFFIXES)]
        if (videos := list(filter(is_video, files))) and all(map(self._is_prose, recordings)):
            recordings = videos
        if len(recordings) < len(files):
            taken = set(recordings)
            others = [file for file in files if file not in taken]
            kinds = list(dict.fromkeys(split_name(file)[1] or "no suffix" for file in others))
            self.log.notes.append(
                f"Passed over {len(others)} files that are not recordings ({listed(kinds)}), "
                f"such as {others[0]}."
            )
        if recordings:
            return without_companions(recordings) or recordings
        raise InputError(
            f"{path} holds no recordings. Put them in a folder for each class, like "
            f"{os.path.join(path, 'wave', '1.npy')}, as videos or any of {', '.join(SUFFIXES)}."
        )

    def _is_prose(self, file: str) -> bool:
        is_text = file.lower().endswith((*TABLES, ".json"))
        return is_text and not _is_mostly_numbers(file) and not self.peek([Entry([file])])

    def _without_prose(self, files: list[str]) -> list[str]:
        """Leave out the odd text, JSON or other file that lies among recordings of another kind."""
        suffixes = [split_name(file)[1] for file in files]
        counts = Counter(suffixes)
        odd = {suffix for suffix in _OF_ANY_CONTENT if 0 < counts[suffix] * 2 <= len(files)}
        for suffix in odd:
            kind = [file for file, own in zip(files, suffixes, strict=True) if own == suffix]
            tried = (self.peek([Entry([file])]) for file in kind)
            if not any(tried) and not any(map(_is_mostly_numbers, kind)):
                self.log.notes.append(f"Passed over files that are not recordings: {listed(kind)}.")
                return self._without_prose([f for f in files if split_name(f)[1] != suffix])
        return files

    def _from_manifests(self, paths: list[str], files: list[str] | None = None) -> list[Entry]:
        manifests = [path for path in paths if _is_manifest(path)]
        entries, log = [], Log()
        for manifest in manifests:
            entries += manifest_entries(manifest, log)
        # A table that lies in the folder and names none of its files is about something else.
        if entries or files is None or any(map(_is_called_manifest, manifests)):
            self.log.problems += log.problems
        if not entries:
            self.log.settle(skip_broken=False)
        if entries and files:
            known = {*map(os.path.normpath, manifests)}
            known |= {os.path.normpath(path) for entry in entries for path in entry.paths}
            others = [f for f in files if f.lower().endswith(SUFFIXES)]
            others = [f for f in others if os.path.normpath(f) not in known]
            left = f" It does not list {listed(others)}." if others else ""
            self.log.notes.append(f"The labels are those of {listed(manifests)}.{left}")
        return entries


def _split_in(names: list[str]) -> str | None:
    return next(filter(None, map(split_named, re.split(r"[\W_]", " ".join(names)))), None)


def _same_kind(path: str, other: str) -> bool:
    """Whether two files are named alike but for their numbers."""
    first, second = (re.sub(r"\d+", "", os.path.basename(name)) for name in (path, other))
    return first == second


def _possible_manifests(root: str, files: list[str]) -> list[str]:
    tables = [f for f in files if f.lower().endswith(TABLES)]
    tables = [f for f in tables if len(parts_below(root, f)) == 1]
    is_few = len(tables) <= _FEW_FILES
    return [f for f in tables if is_few or _MANIFEST_NAME.search(os.path.basename(f))]


def _is_manifest(path: str) -> bool:
    try:
        return path.lower().endswith(TABLES) and bool(manifest_columns(read_header(path)))
    except InputError:
        # A broken manifest must not be passed over; any other table is reported when it is read.
        if _is_called_manifest(path):
            raise
        return False


def _is_called_manifest(path: str) -> bool:
    return "manifest" in split_name(path)[0].lower()


def _is_mostly_numbers(path: str) -> bool:
    try:
        with open(path, "rb") as file:
            start = file.read(4096)
    except OSError:
        return True
    return len(start.translate(None, b"0123456789")) < 0.6 * len(start)
