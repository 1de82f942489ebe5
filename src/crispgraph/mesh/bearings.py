"""The direction in which each geodesic leaves its source, as a complex number of length 1."""

import math
from typing import NamedTuple

import numpy as np
from numpy import ndarray

from crispgraph.core.compiling import kernel, subroutine
from crispgraph.mesh.marching import Fans, Front, across, blank_front, clear, march, squared_length

TIE = 1 + 1e-5
UNKNOWN, WAITING, KNOWN = 0, 1, 2


class Patches(NamedTuple):
    """The number of entries in each patch, and then for each entry."""

    sizes: ndarray
    vertices: ndarray
    distances: ndarray
    bearings: ndarray


def first_patches(
    fans: Fans, frames: ndarray, sources: ndarray, radii: ndarray, room: int
) -> Patches:
    """Those of the first sources, until they have `room` entries."""
    count = len(fans.points)
    entries = (np.empty(room + count, kind) for kind in (np.int32, float, complex))
    patches = Patches(np.zeros(len(sources), np.int64), *entries)
    work = np.empty(count, complex), np.zeros(count, np.uint8), *np.empty((2, count + 1), np.uint32)
    done, filled = _fill(
        fans,
        blank_front(count),
        frames,
        sources.astype(np.uint32),
        radii,
        patches,
        *work,
        np.empty(count + 1),
        np.empty(0, np.uint32),
    )
    return Patches(patches.sizes[:done], *(column[:filled] for column in patches[1:]))


@kernel
def _fill(
    fans: Fans,
    front: Front,
    frames: ndarray,
    sources: ndarray,
    radii: ndarray,
    patches: Patches,
    bearings: ndarray,
    state: ndarray,
    stack: ndarray,
    ring: ndarray,
    angles: ndarray,
    no_goals: ndarray,
) -> tuple[int, int]:
    """Returns the numbers of patches and of entries."""
    sizes, vertices, distances, found = patches
    filled = done = 0
    while done < len(sources) and filled + len(state) < len(vertices):
        source, radius = sources[done], radii[done]
        members = march(fans, front, source, radius, no_goals)
        _first_ring(fans, source, frames, bearings, state, stack, ring, angles)
        for place in range(members):
            vertex = front.members[place]
            if front.distances[vertex] <= radius:
                if state[vertex] != KNOWN:
                    _trace_back(fans, front.distances, vertex, bearings, state, stack)
                vertices[filled], distances[filled] = vertex, front.distances[vertex]
                found[filled], filled = bearings[vertex], filled + 1
                sizes[done] += 1
        for place in range(members):
            state[front.members[place]] = UNKNOWN
        clear(front, members)
        done += 1
    return done, filled


@subroutine
def _unit(direction: complex, least: float) -> complex:
    """Directions that cancel stay near 0, and do not become rounding noise of length 1."""
    x, y = direction.real, direction.imag
    return direction * (1 / max(math.sqrt(x * x + y * y), least))


@subroutine
def _first_ring(
    fans: Fans,
    source: int,
    frames: ndarray,
    bearings: ndarray,
    state: ndarray,
    onward: ndarray,
    ring: ndarray,
    angles: ndarray,
) -> None:
    """The angles at the source, scaled to a full turn and turned to fit the tangent frame.

    Where the triangles form no single fan, the edges are projected on the tangent plane.
    """
    points, starts, rims = fans
    first, count = starts[source], starts[source + 1] - starts[source]
    bearings[source], state[source] = 0, KNOWN
    for end in range(2 * first, 2 * (first + count)):
        vertex, projected = rims[end >> 1, end & 1], 0j
        for axis in range(3):
            tangents = complex(frames[source, 0, axis], frames[source, 1, axis])
            projected += (points[vertex, axis] - points[source, axis]) * tangents
        bearings[vertex] = _unit(
            projected, 1e-6 * math.sqrt(squared_length(points, source, vertex))
        )
        # The source is on no rim of its own, so it can mark a vertex that leads nowhere.
        state[vertex], onward[vertex] = KNOWN, source
    for corner in range(first, first + count):
        if onward[rims[corner, 0]] != source:
            return
        onward[rims[corner, 0]] = rims[corner, 1]
    # An open fan starts at the vertex to which none leads.
    ring[0], angles[0] = rims[first, 0], 0
    for corner in range(first, first + count):
        state[rims[corner, 1]] = WAITING
    for corner in range(first, first + count):
        if state[rims[corner, 0]] == KNOWN:
            ring[0] = rims[corner, 0]
    for corner in range(first, first + count):
        state[rims[corner, 1]] = KNOWN

    for step in range(count):
        a, b = ring[step], onward[ring[step]]
        if b == source:
            return
        to_a, to_b = squared_length(points, source, a), squared_length(points, source, b)
        cosine = (to_a + to_b - squared_length(points, a, b)) / (2 * math.sqrt(to_a * to_b))
        ring[step + 1], onward[a] = b, source
        angles[step + 1] = angles[step] + math.acos(min(max(cosine, -1.0), 1.0))
    is_closed = ring[count] == ring[0]
    scale = 2 * math.pi / angles[count] if is_closed or angles[count] > 2 * math.pi else 1.0
    turn = 0j
    for step in range(count + 1 - is_closed):
        cosine, sine = math.cos(angles[step] * scale), math.sin(angles[step] * scale)
        turn += bearings[ring[step]] * complex(cosine, -sine)
        bearings[ring[step]] = complex(cosine, sine)
    turn = _unit(turn, 0.0) if turn else 1 + 0j
    for step in range(count + 1 - is_closed):
        bearings[ring[step]] *= turn


@subroutine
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
                to_end = distances[end]
                cosine = (to_end * to_end + distance * distance - side) / (2 * to_end * distance)
                sine = sense * math.sqrt(max(1 - cosine * cosine, 0.0))
                through_faces += bearings[end] * complex(cosine, sine) * distance
            crosses |= distance <= longest
            for end, side in ((a, ac), (b, bc)):
                if distances[end] < nearer and math.sqrt(side) <= longest - distances[end]:
                    needed = end if state[end] == UNKNOWN else needed
                    along_edges += bearings[end] * distances[end]
        if needed >= 0:
            stack[depth], depth = needed, depth + 1
        else:
            bearings[vertex] = _unit(through_faces if crosses else along_edges, 1e-3 * longest)
            state[vertex], depth = KNOWN, depth - 1
