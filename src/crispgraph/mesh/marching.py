"""Geodesics by a front that unfolds each triangle it crosses (Melvær and Reimers 2012).

Two corners' distances place the source in the triangle's plane, which gives the third corner's.
This is exact wherever the surface can be rolled flat. The work is that of the region reached.
"""

import heapq
import math
from typing import NamedTuple

import numpy as np
from numpy import ndarray

from crispgraph.core.compiling import compiled
from crispgraph.mesh.surface import Surface

kernel = compiled(nogil=True, error_model="numpy")
inline = compiled(inline="always", error_model="numpy")

WORTH_REVISITING = 1 - 1e-9
OFF_THE_EDGE = 1e-6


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


def fans_of(surface: Surface) -> Fans:
    around = surface.incidence
    rims = surface.triangles[around.indices[:, None], (around.data[:, None] + np.arange(2)) % 3]
    return Fans(surface.vertices, around.indptr.astype(np.int64), rims.astype(np.uint32))


def blank_front(vertices: int) -> Front:
    return Front(np.full(vertices, np.inf), np.zeros(vertices, bool), np.empty(vertices, np.uint32))


@inline
def squared_length(points: ndarray, a: int, b: int) -> float:
    x, y, z = points[a, 0] - points[b, 0], points[a, 1] - points[b, 1], points[a, 2] - points[b, 2]
    return x * x + y * y + z * z


@inline
def across(to_a: float, to_b: float, ab: float, ac: float, bc: float) -> tuple[float, float]:
    """The distance to c of a straight path through the edge ab, and where along ab it passes.

    The sides are given squared. The distance is infinite if the path misses the edge.
    """
    # Coordinates along and across ab, times its length, which spares a division and a root.
    source_x, x = (to_a * to_a - to_b * to_b + ab) / 2, (ac - bc + ab) / 2
    source_y = math.sqrt(max(to_a * to_a * ab - source_x * source_x, 0.0))
    y = math.sqrt(max(ac * ab - x * x, 0.0))
    share = (source_x * y + x * source_y) / ((y + source_y) * ab)
    if not -OFF_THE_EDGE <= share <= 1 + OFF_THE_EDGE:
        return math.inf, 0.0
    return math.sqrt(((x - source_x) ** 2 + (y + source_y) ** 2) / ab), share


@kernel
def march(fans: Fans, front: Front, source: int, radius: float, goals: ndarray) -> int:
    """Find the distances within the radius, or until all goals are reached. Count the members.

    The members include one ring beyond, since a path inside may cross an edge that ends outside.
    """
    (points, starts, rims), (distances, passed, members) = fans, front
    distances[source], members[0], count, reached = 0.0, source, 1, 0
    queue = [(0.0, np.int64(source))]
    while queue:
        distance, vertex = heapq.heappop(queue)
        if distance > distances[vertex]:
            continue
        passed[vertex] = True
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
                    heapq.heappush(queue, (found, np.int64(target)))
    return count


@inline
def clear(front: Front, count: int) -> None:
    for member in front.members[:count]:
        front.distances[member], front.passed[member] = math.inf, False


@kernel
def _between(fans: Fans, front: Front, sources: ndarray, targets: ndarray) -> ndarray:
    found, first = np.empty(len(sources)), 0
    for last in range(len(sources)):
        if last + 1 == len(sources) or sources[last + 1] != sources[first]:
            goals = targets[first : last + 1]
            count = march(fans, front, sources[first], math.inf, goals)
            for goal in range(first, last + 1):
                found[goal] = front.distances[targets[goal]]
            clear(front, count)
            first = last + 1
    return found


def distances_between(fans: Fans, sources: ndarray, targets: ndarray) -> ndarray:
    """For each pair. One front spreads from each source, only as far as its targets."""
    found, apart = np.zeros(len(sources)), np.flatnonzero(sources != targets)
    order = apart[np.argsort(sources[apart], kind="stable")]
    found[order] = _between(fans, blank_front(len(fans.points)), sources[order], targets[order])
    return found
