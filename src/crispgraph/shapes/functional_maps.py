"""Maps between two shapes' eigenfunctions (Ovsjanikov et al. 2012).

A functional map C takes a function's coefficients on the target to those on the source.
"""

from dataclasses import dataclass

import numpy as np
from scipy import linalg

from crispgraph.mesh.mesh import Mesh
from crispgraph.shapes.nearest import nearest

EIGENPAIRS = 64
FIRST_SIZE = 20
SIZES = (12, 14, 16, 18, 20, 23, 26, 30, 34, 39, 44, 50, 57, 64)
SAMPLE = 1500
LANDMARK_TIMES = (0.005, 0.02, 0.08)
LANDMARK_AREA = 0.02
COMMUTING, MULTIPLYING, ORIENTING = 1.0, 0.3, 10.0
"""The weights of the three kinds of operator with which a map should commute."""


@dataclass(frozen=True)
class Basis:
    """The eigenfunctions of a surface scaled to unit area, and a sample that covers it."""

    mesh: Mesh
    eigenvalues: np.ndarray
    values: np.ndarray
    mass: np.ndarray
    sample: np.ndarray
    sample_mass: np.ndarray

    @classmethod
    def of(cls, mesh: Mesh, k: int) -> "Basis":
        def build() -> Basis:
            spectrum, area = mesh.spectrum(k), mesh.area
            values, mass = spectrum.eigenvectors * np.sqrt(area), mesh.mass / area
            # Evenly through the area, in an order that the numbering has no part in.
            order = np.argsort(values[:, -1] ** 2)
            marks = np.searchsorted(mass[order].cumsum(), (np.arange(SAMPLE) + 0.5) / SAMPLE)
            sample, counts = np.unique(order[marks], return_counts=True)
            return cls(mesh, spectrum.eigenvalues * area, values, mass, sample, counts / SAMPLE)

        return mesh.derived(("functional basis", k), build)

    def heat_from(self, vertices: np.ndarray) -> np.ndarray:
        """The coefficients (k, vertices × times) of heat that has spread from each vertex."""
        gains = np.exp(-np.outer(self.eigenvalues, LANDMARK_TIMES))
        heat = self.values[vertices].T[:, :, None] * gains[:, None]
        return heat.reshape(len(gains), -1)


def bases_of(source: Mesh, target: Mesh) -> tuple[Basis, Basis]:
    k = min(EIGENPAIRS, len(source.surface.used), len(target.surface.used))
    return Basis.of(source, k), Basis.of(target, k)


def from_descriptors(
    bases: tuple[Basis, Basis], descriptors: tuple[np.ndarray, np.ndarray], landmarks: np.ndarray
) -> np.ndarray:
    """The map that best carries the descriptors and the landmarks across.

    It should also commute with the Laplacian, with multiplication by each descriptor (Nogneng and
    Ovsjanikov 2017), and with turning round it, which a mirror would reverse (Ren et al. 2018).
    """
    size = min(FIRST_SIZE, len(bases[0].eigenvalues))
    ours, theirs = (
        _operators(basis, functions, marks, size)
        for basis, functions, marks in zip(bases, descriptors, landmarks.T, strict=True)
    )
    identity, operators, their_operators = np.eye(size), ours[1], theirs[1]
    # The normal equations of ‖C B − A‖² + Σ ‖C Y − X C‖², for C's rows end to end.
    crossed = (
        np.tensordot(operators, their_operators, (0, 0)).transpose(0, 2, 1, 3).reshape(size**2, -1)
    )
    right = theirs[0] @ theirs[0].T + np.einsum("nij,nkj->ik", their_operators, their_operators)
    left = np.einsum("nji,njk->ik", operators, operators)
    system = np.kron(identity, right) + np.kron(left, identity) - crossed - crossed.T
    roots = [np.sqrt(basis.eigenvalues[:size]) for basis in bases]
    apart = np.subtract.outer(*roots) / (np.add.outer(*roots) + 1)
    system += np.diag(COMMUTING * apart.ravel() ** 2 + 1e-9)
    return linalg.solve(system, (ours[0] @ theirs[0].T).ravel()).reshape(size, size)


def _operators(
    basis: Basis, descriptors: np.ndarray, landmarks: np.ndarray, size: int
) -> tuple[np.ndarray, np.ndarray]:
    """The descriptors' coefficients (size, functions), and their operators (…, size, size)."""
    coefficients = np.hstack(
        [basis.values.T @ (basis.mass[:, None] * descriptors), basis.heat_from(landmarks)]
    )
    coefficients /= np.linalg.norm(coefficients, axis=0) * np.sqrt(coefficients.shape[1]) + 1e-300
    values, weighted = basis.values[:, :size], basis.values[:, :size].T * basis.mass
    x, y = basis.mesh.vertex_gradient(basis.values).transpose(1, 0, 2) * np.sqrt(basis.mesh.area)
    operators = []
    for function in coefficients.T:
        turning = (x @ function)[:, None] * y[:, :size] - (y @ function)[:, None] * x[:, :size]
        operators.append(MULTIPLYING * weighted @ ((basis.values @ function)[:, None] * values))
        operators.append(ORIENTING / (4 * np.pi * size) * weighted @ turning)
    return coefficients[:size], np.array(operators)


def from_vertices(bases: tuple[Basis, Basis], matches: np.ndarray, size: int) -> np.ndarray:
    source, target = bases
    return source.values[:, :size].T @ (source.mass[:, None] * target.values[matches, :size])


def zoomed_out(
    bases: tuple[Basis, Basis], functional: np.ndarray, landmarks: np.ndarray
) -> np.ndarray:
    """ZoomOut (Melzi et al. 2019): to a map of vertices and back, each time with more waves."""
    source, target = bases
    rows = np.append(source.sample, landmarks[:, 0])
    weights = np.append(source.sample_mass, np.full(len(landmarks), LANDMARK_AREA))
    for size in SIZES:
        if len(functional) <= size <= len(source.eigenvalues):
            found = to_vertices(bases, functional, source.sample, target.sample)
            values = source.values[rows, :size]
            images = target.values[np.append(found, landmarks[:, 1]), :size]
            gram = (values.T * weights) @ values + 1e-9 * np.eye(size)
            functional = linalg.solve(gram, (values.T * weights) @ images)
    return functional


def to_vertices(
    bases: tuple[Basis, Basis], functional: np.ndarray, sources: np.ndarray, targets: np.ndarray
) -> np.ndarray:
    """For each of the source's vertices, the best of the target's."""
    (source, target), size = bases, len(functional)
    keys = target.values[targets, :size] @ functional.T
    return targets[nearest(source.values[sources, :size], keys)]
