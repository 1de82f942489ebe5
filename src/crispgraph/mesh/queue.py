"""Vertices in order of distance, for kernels. `heapq` would take longer to compile than they do."""

from typing import Any, NamedTuple

import numpy as np
from numpy import ndarray

from crispgraph.core.compiling import subroutine


class Queue(NamedTuple):
    """A binary heap from place 1 on, whose size the caller keeps. An absent vertex has place 0."""

    keys: ndarray
    vertices: ndarray
    places: ndarray


def blank_queue(vertices: int) -> Queue:
    return Queue(np.empty(vertices + 1), *np.zeros((2, vertices + 1), np.uint32))


@subroutine
def push(queue: Queue, size: int, vertex: int, key: float) -> int:
    """Add the vertex, or lower its key. Returns the new size."""
    keys, vertices, places = queue
    place: Any = np.int64(places[vertex])
    if not place:
        place = size = size + 1
    while place > 1 and key < keys[place >> 1]:
        keys[place], vertices[place] = keys[place >> 1], vertices[place >> 1]
        places[vertices[place]], place = place, place >> 1
    keys[place], vertices[place], places[vertex] = key, vertex, place
    return size


@subroutine
def pop(queue: Queue, size: int) -> tuple[int, int]:
    """The nearest vertex, and the new size."""
    keys, vertices, places = queue
    nearest, key, vertex = vertices[1], keys[size], vertices[size]
    place, child = 1, 2
    while child < size:
        # Beyond the last child is `key` itself, which ends the descent.
        child += keys[child + 1] < keys[child]
        if keys[child] >= key:
            break
        keys[place], vertices[place] = keys[child], vertices[child]
        places[vertices[place]], place, child = place, child, 2 * child
    keys[place], vertices[place], places[vertex] = key, vertex, place
    places[nearest] = 0
    return nearest, size - 1
