"""Columns of words as integer codes, so that each distinct word is looked at only once."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np


class Coded(NamedTuple):
    """A column of words: the distinct ones in order of appearance, and an index for each row."""

    names: list[str]
    codes: np.ndarray

    def merged(self, key: Callable[[str], str], rename: bool = False) -> "Coded":
        """Words of one key become one, named by its first spelling or, to `rename`, by the key.

        >>> coded(["Up", "down", "UP"]).merged(str.lower).words()
        ['Up', 'down', 'Up']
        """
        keys, places = coded(list(map(key, self.names)))
        if len(keys) == len(self.names):
            return Coded(keys if rename else self.names, self.codes)
        firsts = np.unique(places, return_index=True)[1].tolist()
        return Coded(keys if rename else [self.names[i] for i in firsts], places[self.codes])

    def words(self) -> list[str]:
        return np.array(self.names, object)[self.codes].tolist()


def coded(words: list[str]) -> Coded:
    places = {word: place for place, word in enumerate(dict.fromkeys(words))}
    return Coded(list(places), np.fromiter(map(places.__getitem__, words), np.int64, len(words)))
