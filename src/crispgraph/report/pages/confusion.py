"""Which classes are taken for which."""

from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from crispgraph.skeleton.scoring.evaluation import Evaluation

FEW_CLASSES = 8
"""A matrix of so many fits a phone."""


def surest_first(evaluation: Evaluation) -> np.ndarray:
    return np.argsort(-evaluation.confidences, kind="stable")


class Pair(NamedTuple):
    """`clips` of `truth` were taken for `guess`, and no more than that the other way round."""

    truth: str
    guess: str
    clips: int
    reversed: int


@dataclass(frozen=True)
class Confusion:
    """`counts` is by true and predicted class, and `sizes` by true class."""

    counts: Counter[tuple[str, str]]
    sizes: Counter[str]

    @classmethod
    def of(cls, evaluation: Evaluation) -> "Confusion":
        order = surest_first(evaluation)
        truth, predicted = evaluation.truth[order].tolist(), evaluation.predicted[order].tolist()
        return cls(Counter(zip(truth, predicted, strict=True)), Counter(truth))

    def pairs(self) -> list[Pair]:
        """Most mistakes first, both ways together. A tie goes to the more confident mistake."""
        found: dict[frozenset[str], Pair] = {}
        for (truth, guess), clips in self.counts.most_common():
            if truth != guess:
                pair = Pair(truth, guess, clips, self.counts[guess, truth])
                found.setdefault(frozenset((truth, guess)), pair)
        return sorted(found.values(), key=lambda one: -one.clips - one.reversed)

    def blocks(self) -> list[list[str]]:
        """The classes of each matrix to show: all if they are few, or else each group that is
        confused only within itself, the one with the worst pair first."""
        classes = sorted({label for cell in self.counts for label in cell})
        if len(classes) <= FEW_CLASSES:
            return [classes]
        groups: list[set[str]] = []
        for truth, guess, *_ in reversed(self.pairs()):
            met = [group for group in groups if truth in group or guess in group]
            others = [group for group in groups if truth not in group and guess not in group]
            groups = [{truth, guess}.union(*met), *others]
        return list(map(sorted, groups))
