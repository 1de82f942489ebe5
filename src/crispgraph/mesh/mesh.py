"""The triangle mesh or point cloud."""

from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from crispgraph.core.domain import Domain
from crispgraph.core.errors import InputError, check_whole
from crispgraph.core.signals import along_rows
from crispgraph.core.spectrum import Spectrum, spectrum_of
from crispgraph.mesh import calculus, signatures
from crispgraph.mesh.checks import checked_faces, checked_indices, checked_vertices
from crispgraph.mesh.defects import defects_of
from crispgraph.mesh.surface import Surface, large_parts, lengths, surface_of

if TYPE_CHECKING:
    from crispgraph.mesh.marching import Fans
    from crispgraph.mesh.polar import PolarCoordinates

SIGNATURE_EIGENPAIRS = 100


class Mesh(Domain):
    """An immutable surface: vertices (n, 3) and faces (m, 3), or without faces a point cloud.

    Vertices keep their numbers. Scalar fields have the shape (vertices,), (vertices, channels) or
    (..., vertices, channels). Vector fields have a vector in space for each of the `triangles`:
    (triangles, 3) and so on. A vertex on no triangle has no mass; its values are ignored, and it
    gets the results of the nearest vertex that has some.

    >>> square = Mesh([[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]], [[0, 1, 2], [0, 2, 3]])
    >>> square.gradient([0, 2, 2, 0])
    array([[2., 0., 0.],
           [2., 0., 0.]])
    >>> square.geodesic_distance(1).round(3)
    array([1.   , 0.   , 1.   , 1.414])
    """

    def __init__(self, vertices: ArrayLike, faces: ArrayLike | None = None) -> None:
        super().__init__()
        self._vertices = checked_vertices(vertices)
        self._faces = _frozen(checked_faces(faces, len(self._vertices)))

    @property
    def vertices(self) -> np.ndarray:
        """A copy: libraries such as SciPy's rotations refuse a read-only array."""
        return self._vertices.copy()

    @property
    def faces(self) -> np.ndarray:
        """As given."""
        return self._faces

    @property
    def n_vertices(self) -> int:
        return len(self._vertices)

    @cached_property
    def surface(self) -> Surface:
        if len(self.faces):
            return surface_of(self._vertices, self.faces)
        from crispgraph.mesh.cloud import cloud_surface

        return cloud_surface(self._vertices)

    @property
    def triangles(self) -> np.ndarray:
        """The faces as the operators see them: the same, unless the mesh has `defects`."""
        return _frozen(self.surface.triangles)

    def defects(self) -> dict[str, int]:
        """How often each kind of defect occurs, such as {"boundaries": 2}."""
        return defects_of(self._vertices, self.faces)

    def without_small_parts(self) -> "Mesh":
        """The same vertices, with only the parts that have at least a tenth of the largest's area.

        Every part takes an eigenvalue 0, so that a scan's loose specks crowd out its spectrum.
        """

        def build() -> Mesh | None:
            if (surface := large_parts(self.surface)) is self.surface:
                return None
            mesh = Mesh(self._vertices, surface.triangles)
            mesh.surface = surface
            return mesh

        return self.derived("large parts", build) or self

    @property
    def mass(self) -> np.ndarray:
        """The diagonal of M: a third of the area of each vertex's triangles."""
        return _frozen(self.surface.mass)

    @property
    def area(self) -> float:
        return float(self.mass.sum())

    @cached_property
    def frames(self) -> np.ndarray:
        """(vertices, 3, 3): two orthonormal tangents, then the outward normal."""
        return _frozen(calculus.tangent_frames(self.surface))

    def stiffness(self) -> sparse.csr_array:
        """The cotangent matrix S, for which fᵀ S f is the Dirichlet energy."""
        return calculus.stiffness_matrix(self.surface)

    def laplacian(self) -> sparse.csr_array:
        """The Laplace–Beltrami operator Δ = −div ∇ = M⁻¹ S, with Neumann boundaries."""
        return self._per_mass @ self.stiffness()

    def gradient(self, signal: ArrayLike) -> np.ndarray:
        """∇f on each triangle: (triangles, 3), or (..., triangles, 3, channels)."""
        return self._vectors(self._gradient, signal, 3)

    def vertex_gradient(self, signal: ArrayLike) -> np.ndarray:
        """∇f along each vertex's two tangents: (vertices, 2), or (..., vertices, 2, channels)."""
        matrix = calculus.vertex_gradient_matrix(self.surface, self._gradient, self.frames)
        return self._vectors(matrix, signal, 2)

    def divergence(self, field: ArrayLike) -> np.ndarray:
        """The negative adjoint of the gradient: ⟨F, ∇f⟩ = ⟨−div F, f⟩."""
        weighted = self._gradient.T * np.repeat(self.surface.areas, 3)
        flat = self._flattened(field)
        return -along_rows((self._per_mass @ weighted).__matmul__, flat, weighted.shape[1])

    def inner(self, first: ArrayLike, second: ArrayLike) -> np.ndarray:
        """⟨f, g⟩ = ∫ f g, for each channel of two scalar fields."""
        return _integral(self.mass, first, second)

    def vector_inner(self, first: ArrayLike, second: ArrayLike) -> np.ndarray:
        """⟨F, G⟩ = ∫ F · G, for each channel of two vector fields."""
        weights = np.repeat(self.surface.areas, 3)
        return _integral(weights, self._flattened(first), self._flattened(second))

    def dirichlet_energy(self, signal: ArrayLike) -> np.ndarray:
        """⟨∇f, ∇f⟩ = ⟨f, Δf⟩, for each channel."""
        field = self.gradient(signal)
        return self.vector_inner(field, field)

    def spectrum(self, k: int | None = None) -> Spectrum:
        """The k lowest eigenpairs. Without k, all of them, which takes vertices² memory."""

        def solve() -> Spectrum:
            used = self.surface.used
            found = spectrum_of(self.stiffness()[used][:, used], self.mass[used], k)
            rows = np.searchsorted(used, self.surface.stand_ins)
            return Spectrum(found.eigenvalues, found.eigenvectors[rows], self.mass)

        return self.derived(("spectrum", k), solve)

    def spectrum_up_to(self, k: int) -> Spectrum:
        """`spectrum(k)`, or the whole spectrum of a mesh that has fewer eigenpairs."""
        return self.spectrum(min(k, len(self.surface.used)))

    def heat_signature(self, times: ArrayLike = 16, k: int = SIGNATURE_EIGENPAIRS) -> np.ndarray:
        """(vertices, times), at the given times, or at so many that span the k eigenvalues."""
        return signatures.heat_signature(self.spectrum_up_to(k), times)

    def wave_signature(self, energies: int = 100, k: int = SIGNATURE_EIGENPAIRS) -> np.ndarray:
        """(vertices, energies), at so many energies that span the k eigenvalues."""
        return signatures.wave_signature(self.spectrum_up_to(k), energies)

    def geodesic_distance(self, sources: ArrayLike, targets: ArrayLike | None = None) -> np.ndarray:
        """From each source to every vertex, or to its own target; infinite between parts.

        With targets, the work is only that of the region between each pair.
        """
        from crispgraph.mesh.marching import distances_between

        starts = checked_indices(sources, self.n_vertices, "sources")
        if targets is None:
            starts, targets = starts[..., None], np.arange(self.n_vertices)
        ends = checked_indices(targets, self.n_vertices, "targets")
        try:
            pairs = np.broadcast_arrays(starts, ends)
        except ValueError as error:
            raise InputError(
                f"{starts.size:,} sources cannot pair with {ends.size:,} targets."
            ) from error
        flat = (self.surface.stand_ins[indices.ravel()] for indices in pairs)
        return distances_between(self._fans, *flat).reshape(pairs[0].shape)

    def farthest_points(self, count: int) -> tuple[np.ndarray, np.ndarray]:
        """At most `count` vertices, each the farthest along the edges from those before it.

        Also, for every vertex, the place among them of the nearest. The first is the outermost.
        """
        from crispgraph.mesh.sampling import farthest_points

        check_whole("count", count, 1)
        used, middle = self.surface.used, self.mass @ self._vertices / self.area
        first = used[lengths(self._vertices[used] - middle).argmax()]
        chosen, nearest = farthest_points(self._fans, first, count)
        return chosen, nearest[self.surface.stand_ins]

    def polar_coordinates(self, radius: ArrayLike | None = None) -> "PolarCoordinates":
        """Geodesic (ρ, θ) of the vertices within a radius of each vertex.

        The radius is one length, or one for each vertex; by default 2.5 of the edges nearby.
        """
        from crispgraph.mesh.polar import polar_coordinates

        return polar_coordinates(self.surface, self._fans, self.frames, radius)

    @cached_property
    def _gradient(self) -> sparse.csr_array:
        return calculus.gradient_matrix(self.surface)

    @cached_property
    def _fans(self) -> "Fans":
        from crispgraph.mesh.marching import fans_of

        return fans_of(self.surface)

    @property
    def _per_mass(self) -> sparse.csr_array:
        stand_ins, count = self.surface.stand_ins, self.n_vertices
        entries = (1 / self.mass[stand_ins], stand_ins, np.arange(count + 1))
        return sparse.csr_array(entries, (count, count))

    def _vectors(self, matrix: sparse.csr_array, signal: ArrayLike, size: int) -> np.ndarray:
        flat = along_rows(matrix.__matmul__, signal, self.n_vertices, "vertex")
        return flat.reshape(*flat.shape[:-2], -1, size, *flat.shape[1:][-1:])

    def _flattened(self, field: ArrayLike) -> np.ndarray:
        values, count = np.asarray(field), len(self.triangles)
        if (values.shape if values.ndim == 2 else values.shape[-3:-1]) != (count, 3):
            raise InputError(
                f"The vector field has shape {values.shape}, and needs a vector for each of "
                f"mesh.triangles: ({count}, 3) or (..., {count}, 3, channels)."
            )
        return values.reshape(*values.shape[:-3], 3 * count, *values.shape[2:][-1:])

    def __reduce__(self) -> tuple[Any, ...]:
        return Mesh, (self._vertices, self.faces)

    def __repr__(self) -> str:
        return f"<Mesh: {self.n_vertices:,} vertices, {len(self.faces):,} faces>"


def check_mesh(mesh: object) -> None:
    if not isinstance(mesh, Mesh):
        raise InputError(
            f"A Mesh is needed, not a {type(mesh).__name__}. Make it once, with read_mesh(path) or "
            "Mesh(vertices, faces), and reuse it."
        )


def _frozen(array: np.ndarray) -> np.ndarray:
    array.flags.writeable = False
    return array


def _integral(weights: np.ndarray, first: ArrayLike, second: ArrayLike) -> np.ndarray:
    weighted = along_rows(weights[:, None].__mul__, first, len(weights), "vertex")
    if np.shape(second) != weighted.shape:
        raise InputError(
            f"The fields have different shapes, {weighted.shape} and {np.shape(second)}."
        )
    return (weighted.conj() * second).sum(axis=max(weighted.ndim - 2, 0))
