"""Vertices that cover a surface evenly, each the farthest along the edges from those before it."""

import heapq

import numpy as np
from numpy import ndarray

from crispgraph.mesh.marching import Fans, kernel, squared_length


@kernel
def farthest_points(fans: Fans, first: int, count: int) -> tuple[ndarray, ndarray]:
    """At most `count` vertices, and for every vertex the place among them of the nearest."""
    points, starts, rims = fans
    distances = np.where(starts[1:] > starts[:-1], np.inf, 0.0)
    chosen, cells = [np.int64(first)], np.zeros(len(points), np.int64)
    while True:
        distances[chosen[-1]], queue = 0.0, [(0.0, chosen[-1])]
        while queue:
            distance, vertex = heapq.heappop(queue)
            if distance > distances[vertex]:
                continue
            cells[vertex] = len(chosen) - 1
            for neighbour in rims[starts[vertex] : starts[vertex + 1]].ravel():
                found = distance + np.sqrt(squared_length(points, vertex, neighbour))
                if found < distances[neighbour]:
                    distances[neighbour] = found
                    heapq.heappush(queue, (found, np.int64(neighbour)))
        farthest = distances.argmax()
        if len(chosen) == count or distances[farthest] == 0:
            return np.array(chosen), cells
        chosen.append(farthest)
