"""Patches whose θ starts from a direction that the surface itself defines.

That direction is uphill in Σₖ φₖ²/λₖ², which grows toward a shape's extremities. Neither the pose
nor the numbering of the vertices has any part in it.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from crispgraph.mesh.mesh import Mesh
from crispgraph.mesh.polar import edge_lengths
from crispgraph.mesh.signatures import faded

EIGENPAIRS = 32
EDGES_IN_A_RADIUS = 1.7
LEVEL = 0.1
"""The slope of the logarithm, over a length √area, below which the direction fades away."""


@dataclass(frozen=True, eq=False)
class AlignedPatches:
    """What a patch layer needs of a mesh.

    Attributes:
        weights: each row's shares of its patch's area, tapering to 0 at the rim; they sum to 1.
        rho: for each stored weight, the distance as a share of the radius.
        bearings: exp(iθ), shrinking to 0 where there is no uphill, as on a sphere.
    """

    weights: sparse.csr_array
    rho: np.ndarray
    bearings: np.ndarray


def aligned_patches(mesh: Mesh, radius: float | None) -> AlignedPatches:
    """The radius is a share of √area. Without one, patches reach just past the first ring."""
    size = np.sqrt(mesh.area)
    radii = EDGES_IN_A_RADIUS * edge_lengths(mesh.surface) if radius is None else radius * size
    polar = mesh.polar_coordinates(radii)
    centres, neighbours = polar.centres, polar.neighbours

    def totals(values: np.ndarray) -> np.ndarray:
        return np.add.reduceat(values, polar.starts[:-1])

    rho = polar.rho / polar.radii[centres]
    weights = mesh.mass[neighbours] * (1 - rho**2)
    weights /= totals(weights)[centres]

    # The least-squares slope g of a rise Re(ḡ u), from its two normal equations in g and ḡ.
    height, offsets = _remoteness(mesh), rho * polar.bearings
    moment = totals(weights * offsets * (height[neighbours] - height[centres]))
    spread, skew = totals(weights * abs(offsets) ** 2) + 1e-4, totals(weights * offsets**2)
    slope = 2 * (spread * moment - skew * moment.conj()) / (spread**2 - abs(skew) ** 2)
    slope *= size / polar.radii
    origins = slope / np.hypot(abs(slope), LEVEL)

    matrix = sparse.csr_array((weights, neighbours, polar.starts), (mesh.n_vertices,) * 2)
    return AlignedPatches(matrix, rho, polar.bearings * origins.conj()[centres])


def _remoteness(mesh: Mesh) -> np.ndarray:
    spectrum = mesh.spectrum_up_to(EIGENPAIRS)
    scaled = spectrum.eigenvalues * mesh.area
    gains = faded(scaled) / np.where(scaled > 0, scaled, np.inf) ** 2
    return np.log(spectrum.eigenvectors**2 @ gains * mesh.area + 1e-12)
