"""The spectrum of a (stiffness, mass) pair, and the Fourier analysis that it defines."""

from collections.abc import Callable
from dataclasses import dataclass
from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from crispgraph.core.eigensolver import lowest_eigenpairs, working_memory
from crispgraph.core.errors import InputError
from crispgraph.core.memory import check_memory
from crispgraph.core.signals import along_rows

Response = Callable[[np.ndarray], ArrayLike]
"""A filter τ(λ), which takes an array of eigenvalues."""


@dataclass(frozen=True, eq=False, repr=False)
class Spectrum:
    """Solutions of S φ = λ M φ in ascending order, with Φᵀ M Φ = I.

    Attributes:
        eigenvalues: (k,).
        eigenvectors: Φ, (nodes, k).
        mass: the diagonal of M.
    """

    eigenvalues: np.ndarray
    eigenvectors: np.ndarray
    mass: np.ndarray

    def __post_init__(self) -> None:
        for array in (self.eigenvalues, self.eigenvectors, self.mass):
            array.flags.writeable = False

    def __repr__(self) -> str:
        return f"<Spectrum: {len(self.eigenvalues):,} eigenpairs on {len(self.mass):,} nodes>"

    def fourier(self, signal: ArrayLike) -> np.ndarray:
        """The coefficients f̂ = Φᵀ M f."""
        return along_rows(self._analyse, signal, len(self.mass))

    def inverse_fourier(self, coefficients: ArrayLike) -> np.ndarray:
        """The signal f = Φ f̂."""
        count = len(self.eigenvalues)
        return along_rows(self.eigenvectors.__matmul__, coefficients, count, "eigenvector")

    def convolve(self, signal: ArrayLike, kernel: ArrayLike) -> np.ndarray:
        """f ⋆ g = Φ diag(ĝ) f̂, for a kernel g of shape (nodes,).

        Unlike a filter τ(λ), this depends on the eigenvectors' signs, and on their choice where
        an eigenvalue is repeated.
        """
        if np.ndim(kernel) != 1:
            raise InputError(f"The kernel has shape {np.shape(kernel)}. Give one value a node.")
        return self._multiply(signal, self.fourier(kernel))

    def filter(self, signal: ArrayLike, response: Response) -> np.ndarray:
        """Φ τ(Λ) f̂. Frequencies above this spectrum's are dropped."""
        return self._multiply(signal, gains_of(response, self.eigenvalues))

    def _analyse(self, columns: np.ndarray) -> np.ndarray:
        return self.eigenvectors.conj().T @ (self.mass[:, None] * columns)

    def _multiply(self, signal: ArrayLike, gains: np.ndarray) -> np.ndarray:
        return along_rows(
            lambda columns: self.eigenvectors @ (gains[:, None] * self._analyse(columns)),
            signal,
            len(self.mass),
        )


def gains_of(response: Response, eigenvalues: np.ndarray) -> np.ndarray:
    gains = np.broadcast_to(response(eigenvalues), eigenvalues.shape)
    if not np.isfinite(gains).all():
        raise InputError(
            f"The filter is not finite at λ = {eigenvalues[~np.isfinite(gains)][0]:.3g}. "
            "Define it on the whole spectrum, which includes 0."
        )
    return gains


def spectrum_of(stiffness: sparse.sparray, mass: np.ndarray, k: int | None = None) -> Spectrum:
    """The k lowest eigenpairs, or all, of a positive semi-definite stiffness and a positive mass.

    Each connected component is solved by itself, so that no zero eigenvalue is missed.
    """
    nodes = len(mass)
    k = nodes if k is None else k
    if not isinstance(k, Integral) or not 1 <= k <= nodes:
        raise InputError(f"{nodes:,} nodes have 1 to {nodes:,} eigenpairs, not {k!r}.")
    count, component = connected_components(stiffness, directed=False)
    sizes = np.bincount(component)
    # Every other component contributes a zero, which leaves fewer places to compete for.
    wanted = np.minimum(sizes, max(k - count + 1, 1))
    check_memory(
        8.0 * nodes * k + working_memory(int(sizes.max()), int(wanted.max())),
        f"{k:,} eigenvectors of {nodes:,} nodes",
        "Ask for fewer, or filter by Chebyshev approximation, which needs none.",
    )
    scale = sparse.diags_array(mass**-0.5)
    order, stops = np.argsort(component, kind="stable"), sizes.cumsum()
    matrix = sparse.csr_array(scale @ stiffness @ scale)
    matrix = matrix[order][:, order] if count > 1 else matrix

    rounding = 1e-13 * matrix.diagonal().max()
    pairs: list[tuple[float, np.ndarray, np.ndarray]] = []
    for part in np.argsort(-sizes, kind="stable")[:k]:
        block = slice(stops[part] - sizes[part], stops[part])
        values, vectors = lowest_eigenpairs(matrix[block, block], int(wanted[part]))
        values = np.maximum(values, 0.0)
        values[0] *= values[0] > rounding
        pairs += [(v, order[block], vector) for v, vector in zip(values, vectors.T, strict=True)]
    pairs = sorted(pairs, key=lambda pair: pair[0])[:k]

    eigenvectors = np.zeros((k, nodes))
    for row, (_, members, vector) in zip(eigenvectors, pairs, strict=True):
        # The first large entry is made positive; the very largest is often one of a ± pair.
        sign = np.sign(vector[np.argmax(abs(vector) > 0.49 * abs(vector).max())])
        row[members] = sign * vector / np.sqrt(mass[members])
    return Spectrum(np.array([pair[0] for pair in pairs]), eigenvectors.T, mass)
