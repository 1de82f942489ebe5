"""Words as people type them: labels, ids and the names of splits."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable

from crispgraph.core.errors import InputError
from crispgraph.core.names import name_key

_SPLITS = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("val", "valid", "validation", "dev"), "validation"),
    **dict.fromkeys(("test", "testing"), "test"),
}


def word_key(word: str) -> str:
    """What is compared of typed words: `Wave.` is `wave` and 3.0 is 3, but `A` is not `a`."""
    word = unicodedata.normalize("NFKC", word)
    if "." in word or "," in word:
        word = re.sub(r"(?<=\d)[.,]0+$|(?<=\w)\.$", "", word)
    return word.casefold() if len(word) > 1 else word


def usual_spellings(words: Iterable[str]) -> dict[str, str]:
    """For each word, the commonest of those that have its `word_key`."""
    usual: dict[str, str] = {}
    return {
        word: usual.setdefault(word_key(word), word) for word, _ in Counter(words).most_common()
    }


def split_named(word: str) -> str | None:
    """The split that a folder's name or a cell stands for, if any."""
    return _SPLITS.get(name_key(word))


def stated_split(word: str, place: str) -> str | None:
    """The split in a cell that must name one, or be empty."""
    split = split_named(word)
    if word and split is None:
        raise InputError(f"{place}: {word!r} is not a split. Write train, validation or test.")
    return split
