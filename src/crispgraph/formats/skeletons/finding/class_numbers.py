"""File names whose numbers could count takes, or tell classes apart."""

import re
from collections import defaultdict

from crispgraph.core.names import listed
from crispgraph.formats.skeletons.finding.name_words import FILLERS, SUBJECT, stem_of
from crispgraph.formats.words import word_key

_LONGEST_CLASS_NUMBER = 4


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
