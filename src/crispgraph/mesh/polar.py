"""Geodesic polar coordinates round every vertex."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from crispgraph.core.errors import InputError
from crispgraph.core.memory import check_memory
from crispgraph.mesh.bearings import fill_patches
from crispgraph.mesh.marching import Fans, blank_front
from crispgraph.mesh.surface import Surface, lengths

EDGES_IN_A_RADIUS = 2.5
ENTRIES_AT_ONCE = 1 << 21
BYTES_AN_ENTRY = 2 * 28


@dataclass(frozen=True, eq=False, repr=False)
class PolarCoordinates:
    """Patches in compressed rows: vertex i has the entries `starts[i]` to `starts[i + 1]`.

    Attributes:
        neighbours: each entry's vertex. A patch begins with its own centre.
        rho: the geodesic distance from the centre.
        bearings: exp(iθ). It is 0 at the centre, and where shortest paths leave in opposite
            directions.
        radii: of each patch.
    """

    starts: np.ndarray
    neighbours: np.ndarray
    rho: np.ndarray
    bearings: np.ndarray
    radii: np.ndarray

    @property
    def theta(self) -> np.ndarray:
        """From −π to π, anticlockwise seen from outside, with 0 along the first tangent."""
        return np.angle(self.bearings)

    @property
    def centres(self) -> np.ndarray:
        """The vertex whose patch each entry is in."""
        return np.repeat(np.arange(len(self.radii)), np.diff(self.starts))

    def patch(self, vertex: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """One vertex's neighbours, ρ and θ."""
        entries = slice(self.starts[:-1][vertex], self.starts[1:][vertex])
        return self.neighbours[entries], self.rho[entries], np.angle(self.bearings[entries])

    def __repr__(self) -> str:
        size = len(self.rho) / len(self.radii)
        return f"<PolarCoordinates: {len(self.radii):,} patches of {size:,.1f} vertices>"


def edge_lengths(surface: Surface) -> np.ndarray:
    """At each vertex, the mean side of its triangles."""
    corners = surface.vertices[surface.triangles]
    sides = lengths(corners - np.roll(corners, 1, axis=1)).mean(axis=1)
    totals, counts = surface.gather(np.stack([sides, np.ones(len(sides))], 1))[surface.stand_ins].T
    return totals / counts


def polar_coordinates(
    surface: Surface, fans: Fans, frames: np.ndarray, radius: ArrayLike | None
) -> PolarCoordinates:
    sources = surface.stand_ins
    given = EDGES_IN_A_RADIUS * edge_lengths(surface) if radius is None else np.asarray(radius)
    if (
        given.shape not in ((), sources.shape)
        or given.dtype.kind not in "iuf"
        or not np.all(given > 0)
    ):
        raise InputError("The radius is a positive number, or one for each vertex.")
    radii, front = np.full(sources.shape, given, float), blank_front(len(sources))

    probes = np.random.default_rng(0).integers(len(sources), size=64)
    sizes = fill_patches(fans, front, frames, sources[probes], radii[probes], 1 << 16)[0]
    what = f"{len(sources):,} patches of {sizes.mean():,.0f} vertices"
    check_memory(BYTES_AN_ENTRY * sizes.mean() * len(sources), what, "Use a smaller radius.")

    pieces, done = [], 0
    while done < len(sources):
        pieces.append(
            fill_patches(fans, front, frames, sources[done:], radii[done:], ENTRIES_AT_ONCE)
        )
        done += len(pieces[-1][0])
    sizes, *entries = (np.concatenate(column) for column in zip(*pieces, strict=True))
    neighbours, rho, bearings = entries
    return PolarCoordinates(np.append(0, sizes.cumsum()), neighbours, rho, bearings, radii)
