"""Geodesics by a front that unfolds each triangle it crosses (Melvær and Reimers 2012).

Two corners' distances place the source in the triangle's plane, which gives the third corner's.
This is exact wherever the surface can be rolled flat. The work is that of the region reached.
"""

import math
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy import ndarray

from crispgraph.core.compiling import kernel, subroutine
from crispgraph.core.threads import team_for
from crispgraph.mesh.queue import Queue, blank_queue, pop, push
from crispgraph.mesh.surface import Surface

WORTH_REVISITING = 1 - 1e-9
OFF_THE_EDGE = 1e-6
FEWEST_FOR_THREADS = 50_000
"""Of the vertices that all the fronts may reach."""


class Fans(NamedTuple):
    """Rows `starts[v]` to `starts[v + 1]` of `rims` hold the other corners of v's triangles."""

    points: ndarray
    starts: ndarray
    rims: ndarray


class Front(NamedTuple):
    """Work space, reused from source to source. Only the `members` differ from a blank one."""

    distances: ndarray
    passed: ndarray
    members: ndarray
    queue: Queue


def fans_of(surface: Surface) -> Fans:
    around = surface.incidence
    rims = surface.triangles[around.indices[:, None], (around.data[:, None] + np.arange(2)) % 3]
    return Fans(surface.vertices, around.indptr.astype(np.int64), rims.astype(np.uint32))


def blank_front(vertices: int) -> Front:
    distances, passed = np.full(vertices, np.inf), np.zeros(vertices, bool)
    return Front(distances, passed, np.empty(vertices, np.uint32), blank_queue(vertices))


@subroutine
def squared_length(points: ndarray, a: int, b: int) -> float:
    x, y, z = points[a, 0] - points[b, 0], points[a, 1] - points[b, 1], points[a, 2] - points[b, 2]
    return x * x + y * y + z * z


@subroutine
def across(to_a: float, to_b: float, ab: float, ac: float, bc: float) -> tuple[float, float]:
    """The distance to c of a straight path through the edge ab, and where along ab it passes.

    The sides are given squared. The distance is infinite if the path misses the edge.
    """
    # Coordinates along and across ab, times its length, which spares a division and a root.
    source_x, x = (to_a * to_a - to_b * to_b + ab) / 2, (ac - bc + ab) / 2
    source_y = math.sqrt(max(to_a * to_a * ab - source_x * source_x, 0.0))
    y = math.sqrt(max(ac * ab - x * x, 0.0))
    along, over = x - source_x, y + source_y
    share = (source_x * y + x * source_y) / (over * ab)
    if not -OFF_THE_EDGE <= share <= 1 + OFF_THE_EDGE:
        return math.inf, 0.0
    return math.sqrt((along * along + over * over) / ab), share


@subroutine
def march(fans: Fans, front: Front, source: int, radius: float, goals: ndarray) -> int:
    """Find the distances within the radius, or until all goals are reached. Count the members.

    The members include one ring beyond, since a path inside may cross an edge that ends outside.
    """
    (points, starts, rims), (distances, passed, members, queue) = fans, front
    distances[source], members[0], count, reached = 0.0, source, 1, 0
    waiting = push(queue, np.int64(0), source, 0.0)
    while waiting:
        vertex, waiting = pop(queue, waiting)
        distance, passed[vertex] = distances[vertex], True
        while reached < len(goals) and passed[goals[reached]]:
            reached += 1
            if reached == len(goals):
                radius = distance
        for corner in range(starts[vertex], starts[vertex + 1]):
            a, b = rims[corner, 0], rims[corner, 1]
            to_a, to_b = squared_length(points, vertex, a), squared_length(points, vertex, b)
            rim = squared_length(points, a, b)
            for target, other, to_target, to_other in ((a, b, to_a, to_b), (b, a, to_b, to_a)):
                known = distances[target]
                if known == math.inf and distance > radius:
                    continue
                found = distance + math.sqrt(to_target)
                if passed[other] and distance > 0 and distances[other] > 0:
                    found = min(
                        found, across(distance, distances[other], to_other, to_target, rim)[0]
                    )
                if found < known * WORTH_REVISITING:
                    # No path is shorter than a straight line, though two fronts that meet say so.
                    found = max(found, math.sqrt(squared_length(points, source, target)))
                if found < known * WORTH_REVISITING:
                    if known == math.inf:
                        members[count], count = target, count + 1
                    distances[target] = found
                    waiting = push(queue, waiting, target, found)
    return count


@subroutine
def clear(front: Front, count: int) -> None:
    for place in range(count):
        member = front.members[place]
        front.distances[member], front.passed[member] = math.inf, False


@kernel
def _between(
    fans: Fans, front: Front, sources: ndarray, starts: ndarray, targets: ndarray, found: ndarray
) -> None:
    """Source i has the targets from `starts[i]` to `starts[i + 1]`."""
    for source in range(len(sources)):
        first, end = starts[source], starts[source + 1]
        count = march(fans, front, sources[source], math.inf, targets[first:end])
        for goal in range(first, end):
            found[goal] = front.distances[targets[goal]]
        clear(front, count)


def distances_between(fans: Fans, sources: ndarray, targets: ndarray) -> ndarray:
    """For each pair. One front spreads from each source, only as far as its targets."""
    distances, apart = np.zeros(len(sources)), np.flatnonzero(sources != targets)
    order = apart[np.argsort(sources[apart], kind="stable")]
    starts = np.flatnonzero(np.diff(sources[order], prepend=-1, append=-1))
    origins = sources[order[starts[:-1]]].astype(np.uint32)
    goals, found = targets[order].astype(np.uint32), np.empty(len(order))

    def spread(some: slice) -> None:
        front = blank_front(len(fans.points))
        _between(fans, front, origins[some], starts[some.start :], goals, found)

    with team_for(len(origins) * len(fans.points) >= FEWEST_FOR_THREADS) as team:
        team.run([partial(spread, some) for some in team.shares(np.arange(len(origins) + 1))])
    distances[order] = found
    return distances
