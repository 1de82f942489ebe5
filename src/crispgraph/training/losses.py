"""The losses of a run, fetched from the device in bunches."""

import math
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

BUNCH = 50


class Losses(Sequence[float]):
    """Reading a value waits for the device. Counting does not, and adding does once in a bunch."""

    def __init__(self, earlier: Sequence[float]) -> None:
        self._fetched = list(earlier)
        self._waiting: list[Tensor] = []

    def add(self, loss: Tensor) -> None:
        # A copy, since a step that is replayed writes each loss to the same place.
        self._waiting.append(loss.detach().clone().reshape(()))
        if len(self._waiting) == BUNCH:
            self.fetch()

    def fetch(self) -> list[float]:
        """All so far. The first that is not finite is an error."""
        waiting, self._waiting = self._waiting, []
        for loss in torch.stack(waiting).tolist() if waiting else ():
            self._fetched.append(loss)
            if not math.isfinite(loss):
                raise FloatingPointError(f"The training loss became {loss} at step {len(self)}.")
        return self._fetched

    def __len__(self) -> int:
        return len(self._fetched) + len(self._waiting)

    def __getitem__(self, index: Any) -> Any:
        return self.fetch()[index]
