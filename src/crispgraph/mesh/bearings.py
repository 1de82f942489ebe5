"""The direction in which each geodesic leaves its source, as a complex number of length 1."""

import cmath
import math

import numpy as np
from numpy import ndarray

from crispgraph.mesh.marching import Fans, Front, across, clear, kernel, march, squared_length

TIE = 1 + 1e-5
UNKNOWN, WAITING, KNOWN = 0, 1, 2


@kernel
def fill_patches(
    fans: Fans, front: Front, frames: ndarray, sources: ndarray, radii: ndarray, room: int
) -> tuple[ndarray, ndarray, ndarray, ndarray]:
    """The sizes, vertices, distances and bearings of the first patches, until `room` is full."""
    count = len(fans.points)
    vertices, distances = np.empty(room + count, np.int32), np.empty(room + count)
    found, sizes = np.empty(room + count, np.complex128), np.zeros(len(sources), np.int64)
    bearings, state = np.empty(count, np.complex128), np.zeros(count, np.uint8)
    stack, no_goals, filled, done = np.empty(count, np.int64), np.empty(0, np.int64), 0, 0
    while done < len(sources) and filled < room:
        source, radius, first = sources[done], radii[done], filled
        members = march(fans, front, source, radius, no_goals)
        _first_ring(fans, source, frames[source], bearings, state, stack)
        for vertex in front.members[:members]:
            if front.distances[vertex] <= radius:
                if state[vertex] != KNOWN:
                    _trace_back(fans, front.distances, np.int64(vertex), bearings, state, stack)
                vertices[filled], distances[filled] = vertex, front.distances[vertex]
                found[filled], filled = bearings[vertex], filled + 1
        for vertex in front.members[:members]:
            state[vertex] = UNKNOWN
        clear(front, members)
        sizes[done], done = filled - first, done + 1
    return sizes[:done], vertices[:filled], distances[:filled], found[:filled]


@kernel
def _unit(direction: complex, least: float) -> complex:
    """Directions that cancel stay near 0, and do not become rounding noise of length 1."""
    return direction * (1 / max(math.sqrt(direction.real**2 + direction.imag**2), least))


@kernel
def _projected(points: ndarray, source: int, vertex: int, frame: ndarray) -> complex:
    total = 0j
    for axis in range(3):
        total += (points[vertex, axis] - points[source, axis]) * complex(
            frame[0, axis], frame[1, axis]
        )
    return _unit(total, 1e-6 * math.sqrt(squared_length(points, source, vertex)))


@kernel
def _first_ring(
    fans: Fans, source: int, frame: ndarray, bearings: ndarray, state: ndarray, onward: ndarray
) -> None:
    """The angles at the source, scaled to a full turn and turned to fit the tangent frame.

    Where the triangles form no single fan, the edges are projected on the tangent plane.
    """
    points, rims = fans.points, fans.rims[fans.starts[source] : fans.starts[source + 1]]
    bearings[source], state[source] = 0, KNOWN
    for vertex in rims.ravel():
        bearings[vertex], state[vertex] = _projected(points, source, vertex, frame), KNOWN
        onward[vertex] = -1
    for a, b in rims:
        if onward[a] >= 0:
            return
        onward[a] = b
    for _, b in rims:
        state[b] = WAITING
    start = np.int64(rims[0, 0])
    for a, _ in rims:
        start = np.int64(a) if state[a] == KNOWN else start
    for _, b in rims:
        state[b] = KNOWN

    ring, angles = np.full(len(rims) + 1, start), np.zeros(len(rims) + 1)
    for step in range(len(rims)):
        a, b = ring[step], onward[ring[step]]
        if b < 0:
            return
        to_a, to_b = squared_length(points, source, a), squared_length(points, source, b)
        cosine = (to_a + to_b - squared_length(points, a, b)) / (2 * math.sqrt(to_a * to_b))
        ring[step + 1], angles[step + 1] = b, angles[step] + math.acos(min(max(cosine, -1), 1))
        onward[a] = -1
    is_closed = ring[-1] == start
    scale = 2 * math.pi / angles[-1] if is_closed or angles[-1] > 2 * math.pi else 1.0
    turn = 0j
    for step in range(len(ring) - is_closed):
        intrinsic = cmath.rect(1.0, angles[step] * scale)
        turn += bearings[ring[step]] * intrinsic.conjugate()
        bearings[ring[step]] = intrinsic
    turn = turn / abs(turn) if turn else 1 + 0j
    for vertex in ring[: len(ring) - is_closed]:
        bearings[vertex] *= turn


@kernel
def _trace_back(
    fans: Fans, distances: ndarray, vertex: int, bearings: ndarray, state: ndarray, stack: ndarray
) -> None:
    """Take the bearing at which the shortest path crosses its last edge, finding that first.

    Paths that tie are averaged, so that the numbering of the vertices decides nothing.
    """
    points, starts, rims = fans
    stack[0], depth = vertex, 1
    while depth:
        vertex, needed = stack[depth - 1], -1
        state[vertex], bearings[vertex] = WAITING, 0
        nearer, longest = distances[vertex] / TIE, distances[vertex] * TIE
        through_faces, along_edges, crosses = 0j, 0j, False
        for corner in range(starts[vertex], starts[vertex + 1]):
            a, b = rims[corner, 0], rims[corner, 1]
            to_a, to_b = distances[a], distances[b]
            ac, bc = squared_length(points, a, vertex), squared_length(points, b, vertex)
            distance, share = across(to_a, to_b, squared_length(points, a, b), ac, bc)
            if distance <= longest and (to_a < nearer) == (to_b < nearer):
                needed = a if state[a] == UNKNOWN else b if state[b] == UNKNOWN else needed
                through_faces += bearings[a] * (to_a * (1 - share)) + bearings[b] * (to_b * share)
            elif distance <= longest:
                # The farther corner may itself wait for this vertex, so turn from the nearer one.
                end, side, sense = (a, ac, -1) if to_a < nearer else (b, bc, 1)
                needed = end if state[end] == UNKNOWN else needed
                cosine = (distances[end] ** 2 + distance**2 - side) / (
                    2 * distances[end] * distance
                )
                sine = sense * math.sqrt(max(1 - cosine**2, 0.0))
                through_faces += bearings[end] * complex(cosine, sine) * distance
            crosses |= distance <= longest
            for end, side in ((a, ac), (b, bc)):
                if distances[end] < nearer and side <= (longest - distances[end]) ** 2:
                    needed = end if state[end] == UNKNOWN else needed
                    along_edges += bearings[end] * distances[end]
        if needed >= 0:
            stack[depth], depth = needed, depth + 1
        else:
            bearings[vertex] = _unit(through_faces if crosses else along_edges, 1e-3 * longest)
            state[vertex], depth = KNOWN, depth - 1
