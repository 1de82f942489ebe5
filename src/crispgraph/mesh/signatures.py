"""Descriptors of a point from the spectrum alone: Σₖ τ(λₖ) φₖ(x)² for a family of filters τ."""

import numpy as np
from numpy.typing import ArrayLike

from crispgraph.core.errors import InputError, check_whole
from crispgraph.core.spectrum import Spectrum


def heat_signature(spectrum: Spectrum, times: ArrayLike) -> np.ndarray:
    """The heat left at x at each time, with τ = exp(−λt) (Sun et al. 2009)."""
    times = np.asarray(times)
    if times.dtype.kind not in "iuf" or not times.size or not np.all(times > 0):
        raise InputError("Give a list of positive times, or how many are wanted.")
    if times.ndim == 0 and times.dtype.kind != "f":
        waves = _positive(spectrum)
        times = 4 * np.log(10) / np.geomspace(waves[-1], waves[0], int(times))
    return spectrum.eigenvectors**2 @ np.exp(-np.outer(spectrum.eigenvalues, times))


def wave_signature(spectrum: Spectrum, energies: int) -> np.ndarray:
    """Where a particle of each energy is found: τ is a Gaussian in log λ (Aubry et al. 2011)."""
    check_whole("energies", energies, 1)
    logs = np.log(_positive(spectrum))
    width = max(7 * np.ptp(logs) / max(energies, 50), 1e-3)
    centres = np.linspace(logs[0] + 2 * width, logs[-1] - 2 * width, energies)
    exponents = -0.5 * ((logs[:, None] - centres) / width) ** 2
    gains = np.exp(exponents - exponents.max(axis=0))
    return spectrum.eigenvectors[:, -len(logs) :] ** 2 @ (gains / gains.sum(axis=0))


def faded(eigenvalues: np.ndarray) -> np.ndarray:
    """Gains that fall from 1 to 0 at the last eigenvalue.

    Which of several equal eigenvalues made it into a spectrum then changes nothing.
    """
    return np.clip(4 * (1 - eigenvalues / (eigenvalues[-1] or 1)), 0, 1)


def _positive(spectrum: Spectrum) -> np.ndarray:
    waves = spectrum.eigenvalues[spectrum.eigenvalues > 0]
    if not len(waves):
        raise InputError(
            f"All {len(spectrum.eigenvalues)} eigenvalues are 0, one for each part of the mesh. "
            "Use more eigenpairs than it has parts."
        )
    return waves
