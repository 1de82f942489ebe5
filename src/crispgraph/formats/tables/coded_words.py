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
        keys = list(map(key, self.names))
        if keys == self.names and len(set(keys)) == len(keys):
            return self
        keys, places = coded(keys)
        if len(keys) == len(self.names):
            return Coded(keys if rename else self.names, self.codes)
        firsts = np.unique(places, return_index=True)[1].tolist()
        return Coded(keys if rename else [self.names[i] for i in firsts], places[self.codes])

    def numbered(self, numbers: dict[str, int]) -> np.ndarray:
        """Each row's word as its number, or −1 if it has none."""
        return np.array([numbers.get(name, -1) for name in self.names])[self.codes]

    def words(self) -> list[str]:
        return np.array(self.names, object)[self.codes].tolist()


def coded(words: list[str]) -> Coded:
    places = {word: place for place, word in enumerate(dict.fromkeys(words))}
    return Coded(list(places), np.fromiter(map(places.__getitem__, words), np.int64, len(words)))
