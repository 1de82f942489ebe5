"""Which level of folders, or of names, holds the classes.

`ann/wave`, `bob/wave`, `ann/clap`… has the very shape of `wave/ann`…, and so has `ann/wave_01.csv`.
"""

import re
from collections import Counter
from typing import NoReturn

from crispgraph.core.errors import InputError
from crispgraph.core.names import listed
from crispgraph.formats.skeletons.finding.entry import Entry
from crispgraph.formats.skeletons.finding.name_words import (
    SESSION,
    SUBJECT,
    WRAPPER,
    stem_of,
    telling_words,
)
from crispgraph.formats.skeletons.options import CLASS, CLASS_SUBJECT, SUBJECT_CLASS
from crispgraph.formats.words import split_named, word_key

_NUMBERED_CLASS = re.compile(
    r"(class|label|gesture|action|activity|sign|exercise)\W?_?\d+", re.IGNORECASE
)
# Within a class's folder, gesture_1 and gesture_2 may count its takes. These never do.
_CALLED_CLASS = re.compile(r"(class|label)\W?_?\d+", re.IGNORECASE)
# What cameras and scripts call their files, and what has digits within, names nobody and nothing.
_NO_NAME = re.compile(r"img|vid|video|mov|dsc|file|out(put)?|train|test|val|.*\d.*", re.IGNORECASE)


class LevelsInDoubt(InputError):
    """The classes could be at either of two levels."""


def order_of(root: str, entries: list[Entry], places: list[list[str]]) -> str:
    """The value of `--folders` that the structure implies, for the folders left in `places`."""
    nested = [(e, p[0], p[1]) for e, p in zip(entries, places, strict=True) if len(p) > 1]
    words = {inner: _class_in(inner) for inner in {inner for _, _, inner in nested}}
    rows = [(entry.split, outer, words[inner]) for entry, outer, inner in nested if words[inner]]
    folders_with = _folders_with(rows)
    if len(folders_with) > 1 and max(folders_with.values()) > 1:
        inners = [inner for _, _, inner in nested if words[inner]]
        return _settled(rows, inners) or _refuse(root, rows, "those within them", inners)
    if nested:
        return CLASS
    inners = [name_within(entry, place[0]) for entry, place in zip(entries, places, strict=True)]
    named = zip(entries, places, inners, strict=True)
    rows = [(entry.split, place[0], word_key(inner)) for entry, place, inner in named if inner]
    recurring = {word for word, count in _folders_with(rows).items() if count > 1}
    sharing = {outer for _, outer, word in rows if word in recurring}
    if len(recurring) < 2 or 2 * len(sharing) <= len({place[0] for place in places}):
        return CLASS
    if all(SUBJECT.fullmatch(place[0]) for place in places):
        return SUBJECT_CLASS
    return _settled(rows, inners) or _refuse(root, rows, "the words in the files' names", inners)


def name_within(entry: Entry, folder: str) -> str:
    """What a file's name says that its folder's does not: `wave` for ann/ann_wave_01.csv."""
    said = set(map(word_key, telling_words(folder)))
    words = telling_words(stem_of(entry.paths[0]))
    return "_".join(w for w in words if word_key(w) not in said and not _NO_NAME.fullmatch(w))


_Rows = list[tuple[str | None, str, str]]
"""Each entry's split, its outer folder, and the word within that."""


def _folders_with(rows: _Rows) -> Counter[str]:
    return Counter(word for _, word in {row[1:] for row in rows})


def _settled(rows: _Rows, inners: list[str]) -> str | None:
    outside = all(_NUMBERED_CLASS.fullmatch(outer) for _, outer, _ in rows)
    if all(map(_CALLED_CLASS.fullmatch, inners)):
        return None if outside else SUBJECT_CLASS
    if outside:
        return CLASS
    # Classes are tested on what was trained. A level that changes with the split holds none.
    trained, tested = ([row for row in rows if row[0] == split] for split in ("train", "test"))
    for same, other, order in ((1, 2, CLASS), (2, 1, SUBJECT_CLASS)):
        if (
            tested
            and {row[same] for row in tested} <= {row[same] for row in trained}
            and {row[other] for row in tested}.isdisjoint(row[other] for row in trained)
        ):
            return order
    return None


def _refuse(root: str, rows: _Rows, within: str, inners: list[str]) -> NoReturn:
    outers = list(dict.fromkeys(outer for _, outer, _ in rows))
    inners = list(dict.fromkeys(filter(None, inners)))
    raise LevelsInDoubt(
        f"{root}: the classes could be the outer folders ({listed(outers)}) or {within} "
        f"({listed(inners)}). If {outers[0]!r} is a person, pass --folders {SUBJECT_CLASS}. If it "
        f"is a class, pass --folders {CLASS_SUBJECT}, or --folders {CLASS} if {inners[0]!r} is no "
        "person."
    )


def _class_in(folder: str) -> str:
    """The class that a folder's name could be, or "" for a take, a subject or a split."""
    if _NUMBERED_CLASS.fullmatch(folder):
        return word_key(folder)
    if split_named(folder) or any(kind.fullmatch(folder) for kind in (SESSION, SUBJECT, WRAPPER)):
        return ""
    return word_key("_".join(telling_words(folder)))
