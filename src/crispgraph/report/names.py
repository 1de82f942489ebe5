"""Users' names and paths, set so that they stay whole and in order among other text."""

import re
import textwrap
from unicodedata import east_asian_width

_LETTER = "[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]"
RIGHT_TO_LEFT = re.compile(rf"{_LETTER}(?:[^/\\]*{_LETTER})?")
"""A phrase in a script such as Arabic. Unless it is set apart, it turns round what follows it."""
_LEFT_TO_RIGHT_MARK = "\u200e"


def wrapped(name: object, columns: int) -> str:
    """For a plot: in lines no wider than `columns` Latin letters, each read from the left."""
    text = str(name)
    wide_letters = sum(east_asian_width(letter) in ("W", "F") for letter in text)
    columns -= min(wide_letters, columns // 2)
    set_apart = rf"{_LEFT_TO_RIGHT_MARK}\g<0>{_LEFT_TO_RIGHT_MARK}"
    return "\n".join(RIGHT_TO_LEFT.sub(set_apart, line) for line in textwrap.wrap(text, columns))


def line_count(*texts: str) -> int:
    return sum(1 + text.count("\n") for text in texts)
