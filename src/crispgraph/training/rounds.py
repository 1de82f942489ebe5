"""An endless supply of batches that a checkpoint can resume."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

import numpy as np
import torch

from crispgraph.training.state import set_state, state_of

Item = TypeVar("Item")


class Rounds(Iterator[Item]):
    """The items of `draw()`, such as an epoch's shuffled batches, over and over.

    `draw` must take all its random numbers from `random`, and before it gives its first item.

    >>> random = np.random.default_rng(0)
    >>> rows = Rounds(lambda: random.permutation(3).tolist(), random)
    >>> sorted(next(rows) for _ in range(6))
    [0, 0, 1, 1, 2, 2]
    """

    def __init__(
        self, draw: Callable[[], Iterable[Item]], random: torch.Generator | np.random.Generator
    ) -> None:
        self.draw, self.random = draw, random
        self._items: Iterator[Item] = iter(())
        self._start, self._taken = state_of(random), 0

    def __next__(self) -> Item:
        try:
            item = next(self._items)
        except StopIteration:
            self._start, self._taken = state_of(self.random), 0
            self._items = iter(self.draw())
            item = next(self._items)
        self._taken += 1
        return item

    def state_dict(self) -> dict[str, Any]:
        return {"start": self._start, "taken": self._taken, "now": state_of(self.random)}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        set_state(self.random, state["start"])
        self._items = iter(())
        for _ in range(state["taken"]):
            next(self)
        set_state(self.random, state["now"])
