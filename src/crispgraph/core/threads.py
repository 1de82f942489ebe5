"""Sharing jobs that release the interpreter's lock, as kernels do, among the allowed cores."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import pairwise
from typing import TypeVar

import numpy as np

from crispgraph.core.cores import allowed_cores

Result = TypeVar("Result")


@dataclass(frozen=True)
class Team:
    """Without a pool, the caller works alone."""

    size: int = 1
    pool: ThreadPoolExecutor | None = None

    def run(self, jobs: Sequence[Callable[[], Result]]) -> list[Result]:
        """They start in this order, so the longest should come first."""
        return list((self.pool.map if self.pool else map)(lambda job: job(), jobs))

    def shares(self, starts: np.ndarray) -> list[slice]:
        """Runs of rows with about equal work, given the work before each row and in all.

        There are more than threads, so that none waits long for the slowest.
        """
        marks = np.linspace(0, starts[-1], 3 * self.size - 1)[1:-1]
        cuts = sorted({0, *starts.searchsorted(marks).tolist(), len(starts) - 1})
        return [slice(*ends) for ends in pairwise(cuts)]


@contextmanager
def team_for(is_long: bool) -> Iterator[Team]:
    """Its threads end with the block, so a fork never inherits one. BLAS has one meanwhile."""
    if not is_long or (cores := allowed_cores()) == 1:
        yield Team()
        return
    from threadpoolctl import threadpool_limits

    with threadpool_limits(1, "blas"), ThreadPoolExecutor(cores) as pool:
        yield Team(cores, pool)
