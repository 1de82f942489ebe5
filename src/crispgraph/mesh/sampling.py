"""Vertices that cover a surface evenly, each the farthest along the edges from those before it."""

import math

import numpy as np
from numpy import ndarray

from crispgraph.core.compiling import kernel
from crispgraph.mesh.marching import Fans, squared_length
from crispgraph.mesh.queue import Queue, blank_queue, pop, push


def farthest_points(fans: Fans, first: int, count: int) -> tuple[ndarray, ndarray]:
    """At most `count` vertices, and for every vertex the place among them of the nearest."""
    distances = np.where(np.diff(fans.starts) > 0, np.inf, 0.0)
    chosen, cells = [first], np.zeros(len(distances), np.int64)
    queue = blank_queue(len(distances))
    while True:
        _claim(fans, queue, np.uint32(chosen[-1]), len(chosen) - 1, distances, cells)
        farthest = int(distances.argmax())
        if len(chosen) == count or distances[farthest] == 0:
            return np.array(chosen), cells
        chosen.append(farthest)


@kernel
def _claim(
    fans: Fans, queue: Queue, centre: int, cell: int, distances: ndarray, cells: ndarray
) -> None:
    """Give the cell all vertices that are nearer to its centre than to any earlier one."""
    points, starts, rims = fans
    distances[centre], waiting = 0.0, push(queue, np.int64(0), centre, 0.0)
    while waiting:
        vertex, waiting = pop(queue, waiting)
        cells[vertex] = cell
        for corner in range(starts[vertex], starts[vertex + 1]):
            for neighbour in (rims[corner, 0], rims[corner, 1]):
                found = distances[vertex] + math.sqrt(squared_length(points, vertex, neighbour))
                if found < distances[neighbour]:
                    distances[neighbour], waiting = found, push(queue, waiting, neighbour, found)
