"""Arrangements of folders and file names whose classes could be read in two ways."""

import re
from collections import Counter, defaultdict

from crispgraph.core.errors import InputError
from crispgraph.formats.skeletons.name_words import (
    FILLERS,
    SESSION,
    SUBJECT,
    WRAPPER,
    stem_of,
    telling_words,
)
from crispgraph.formats.skeletons.options import listed
from crispgraph.formats.words import split_named, word_key

_NUMBERED_CLASS = re.compile(
    r"(class|label|gesture|action|activity|sign|exercise)\W?_?\d+", re.IGNORECASE
)
_LONGEST_CLASS_NUMBER = 4


def check_levels(root: str, places: list[list[str]]) -> None:
    """Refuse `ann/wave`, `bob/wave`, `ann/clap`…, which has the very shape of `wave/ann`…."""
    pairs = dict.fromkeys((place[0], place[1]) for place in places if len(place) > 1)
    words = {inner: word for inner in {inner for _, inner in pairs} if (word := _class_in(inner))}
    crossings = Counter(word for _, word in {(a, words[b]) for a, b in pairs if b in words})
    if len(crossings) < 2 or max(crossings.values()) < 2:
        return
    outers, inners = (list(dict.fromkeys(level)) for level in zip(*pairs, strict=True))
    inners = [inner for inner in inners if inner in words]
    raise InputError(
        f"{root}: the classes could be the outer folders ({listed(outers)}) or those within them "
        f"({listed(inners)}). Start the names of the people's folders with subject_, as in "
        f"subject_{outers[0]}/{inners[0]} or {outers[0]}/subject_{inners[0]}; or list the files in "
        "a manifest.csv with the columns path, label and subject."
    )


def _class_in(folder: str) -> str:
    """The class that a folder's name could be, or "" for a take, a subject or a split."""
    if _NUMBERED_CLASS.fullmatch(folder):
        return word_key(folder)
    if split_named(folder) or any(kind.fullmatch(folder) for kind in (SESSION, SUBJECT, WRAPPER)):
        return ""
    return word_key("_".join(telling_words(folder)))


def doubt_about_numbers(labels: dict[str, str]) -> str | None:
    """A message if a number in these files' names may be part of a class, and not count its takes.

    That is so where one label's files have a number more than another's: count_1, count_2, wave.
    """
    files: dict[str, dict[str, list[str]]] = defaultdict(dict)
    for source, label in labels.items():
        files[word_key(label)][source] = _numbers_in(stem_of(source))
    counts = {label: [len(numbers) for numbers in own.values()] for label, own in files.items()}
    plainest = min(counts, key=lambda label: max(counts[label]), default="")
    doubtful = {
        label: firsts
        for label, own in files.items()
        if min(counts[label]) > max(counts[plainest])
        and len(firsts := {numbers[0]: source for source, numbers in own.items()}) > 1
        and all(0 < len(number) <= _LONGEST_CLASS_NUMBER for number in firsts)
    }
    # Several series of 01, 02, … are takes, whatever lies beside them.
    if not doubtful or (len(doubtful) > 1 and all(min(f)[0] == "0" for f in doubtful.values())):
        return None
    label, firsts = next(iter(doubtful.items()))
    plain, numbered = next(iter(files[plainest])), list(firsts.values())
    return (
        f"{listed(numbered, 3)} could be takes of {label!r}, or a class each, since {plain} lacks "
        "that number. If they are classes, put every file in a folder named after its class, or "
        "list the files in a manifest.csv with the columns path and label. If they are takes, "
        f"number that file as well, as in {stem_of(plain)}_1."
    )


def _numbers_in(stem: str) -> list[str]:
    """A name's numbers, with "" for one that is said to be a take's or a subject's."""
    return [
        "" if word.lower() in FILLERS or SUBJECT.fullmatch(word + number) else number
        for word, number in re.findall(r"(?<![^\W\d_])([^\W\d_]*)[\W_]?(\d+)", stem)
    ]
