"""Which series are real: those that chance does not explain, and no better one overlaps."""

import heapq
from collections.abc import Iterable

import numpy as np

from crispgraph.skeleton.counting.matching import Cycle
from crispgraph.skeleton.counting.merit import clutter, evidence, worth
from crispgraph.skeleton.counting.series import Series

# Among much other movement something will repeat by chance, so more evidence is needed.
_LEAST_EVIDENCE, _CLUTTER_COST = 1.3, 1.0
# A cycle is lost if chosen ones cover this share of it.
_MOST_OVERLAP = 0.3


def choose(candidates: Iterable[Series], steps: int) -> list[Series]:
    """The series that stand. None overlaps another by much."""
    rivals = [one for one in candidates if evidence(one) > 0]
    queue = sorted((_rank(one), number) for number, one in enumerate(rivals))
    taken, chosen = np.zeros(steps, bool), []
    while queue:
        number = heapq.heappop(queue)[1]
        series = rivals[number]
        free = [one for one in series.cycles if _is_free(one, taken)]
        if len(free) == len(series.cycles):
            if evidence(series) > _LEAST_EVIDENCE:
                chosen.append(series)
                for cycle in free:
                    taken[_rows(cycle)] = True
        # A placement that swings on through a pose's repetitions is theirs, or the camera's.
        elif len(free) > 1 and (series.view.is_pose or len(free) > 0.8 * len(series.cycles)):
            rivals[number] = series._replace(cycles=free)
            heapq.heappush(queue, (_rank(rivals[number]), number))
    return [
        one
        for one in chosen
        if evidence(one) > _LEAST_EVIDENCE + _CLUTTER_COST * np.log1p(clutter(one, taken))
    ]


def _rank(series: Series) -> tuple[bool, float]:
    return not series.view.is_pose, -worth(series)


def _is_free(cycle: Cycle, taken: np.ndarray) -> bool:
    return bool(np.count_nonzero(taken[_rows(cycle)]) < _MOST_OVERLAP * cycle.length)


def _rows(cycle: Cycle) -> slice:
    return slice(max(round(cycle.start), 0), round(cycle.start + cycle.length))
