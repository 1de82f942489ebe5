"""Geodesic polar coordinates round every vertex."""

from dataclasses import dataclass
from functools import partial
from itertools import chain

import numpy as np
from numpy.typing import ArrayLike

from crispgraph.core.errors import InputError
from crispgraph.core.memory import check_memory
from crispgraph.core.threads import team_for
from crispgraph.mesh.bearings import Patches, first_patches
from crispgraph.mesh.marching import FEWEST_FOR_THREADS, Fans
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
    radii = np.full(sources.shape, given, float)

    probes = np.random.default_rng(0).integers(len(sources), size=64)
    sizes = first_patches(fans, frames, sources[probes], radii[probes], 1 << 16).sizes
    what = f"{len(sources):,} patches of {sizes.mean():,.0f} vertices"
    check_memory(BYTES_AN_ENTRY * sizes.mean() * len(sources), what, "Use a smaller radius.")

    def pieces_of(some: slice) -> list[Patches]:
        pieces, done = [], some.start
        while done < some.stop:
            rest = slice(done, some.stop)
            pieces.append(first_patches(fans, frames, sources[rest], radii[rest], ENTRIES_AT_ONCE))
            done += len(pieces[-1].sizes)
        return pieces

    with team_for(sizes.mean() * len(sources) >= FEWEST_FOR_THREADS) as team:
        shares = team.shares(np.arange(len(sources) + 1))
        pieces = chain(*team.run([partial(pieces_of, some) for some in shares]))
    sizes, *entries = (np.concatenate(column) for column in zip(*pieces, strict=True))
    neighbours, rho, bearings = entries
    return PolarCoordinates(np.append(0, sizes.cumsum()), neighbours, rho, bearings, radii)
