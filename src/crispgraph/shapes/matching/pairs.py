"""Vertices that are thought to correspond, which each stage of matching hands to the next."""

from typing import NamedTuple

import numpy as np


class Pairs(NamedTuple):
    """`scale` takes the source's lengths to the target's. It is below 1 if the source is a part."""

    sources: np.ndarray
    targets: np.ndarray
    weights: np.ndarray
    scale: float

    @classmethod
    def alike(cls, sources: np.ndarray, targets: np.ndarray, scale: float = 1.0) -> "Pairs":
        return cls(sources, targets, np.ones(len(sources)), scale)

    def first(self, count: int) -> "Pairs":
        return Pairs(self.sources[:count], self.targets[:count], self.weights[:count], self.scale)

    def swapped(self) -> "Pairs":
        return Pairs(self.targets, self.sources, self.weights, 1 / self.scale)

    def with_landmarks(self, landmarks: np.ndarray, weight: float) -> "Pairs":
        sources, targets = np.vstack([landmarks, np.column_stack(self[:2])]).T
        weights = np.append(np.full(len(landmarks), weight), self.weights)
        return Pairs(sources, targets, weights, self.scale)
