"""Windows of every length at every place, each as the same few means, so any two compare."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

BINS = 12
SHORTEST = 6
LEVELS_AN_OCTAVE = 4

PHASES = (np.arange(BINS, dtype=np.float32) + 0.5) / BINS
_LEVEL = np.full(BINS, BINS**-0.5, np.float32)
_RAMP = (PHASES - 0.5) / np.linalg.norm(PHASES - 0.5)
SWING = -np.cos(2 * np.pi * PHASES) * (2 / BINS) ** 0.5
"""Out and back, as a unit vector."""

# This share of a steady drift is forgiven when windows are compared.
_DRIFT = 0.7
_CENTRING = np.eye(BINS, dtype=np.float32) - np.outer(_LEVEL, _LEVEL)
_CENTRING -= _DRIFT * np.outer(_RAMP, _RAMP)


class Windows:
    """A *level* holds the windows of one length, a bin apart. All are numbered in one series.

    The lengths grow geometrically, so there are about 13 windows a step however long the signals.

    Attributes:
        lengths: for each level, in steps.
        level, start, length: for each window. One may overhang the signals by a bin or two.
        swing: for each window, the variance of its movement out and back.
        purity: that as a share of all its variance.
    """

    def __init__(self, signals: np.ndarray) -> None:
        levels = max(1, int(LEVELS_AN_OCTAVE * np.log2(0.7 * len(signals) / SHORTEST)))
        self.lengths = SHORTEST * 2 ** (np.arange(levels) / LEVELS_AN_OCTAVE)
        sizes = (len(signals) * BINS / self.lengths).astype(int) + 3
        self._firsts, self._counts = sizes.cumsum() - sizes, sizes - BINS + 1
        self.level = np.repeat(np.arange(levels), sizes)
        self.length = self.lengths[self.level]
        self.start = (np.arange(sizes.sum()) - self._firsts[self.level] - 1) * self.length / BINS

        bins = np.zeros((sizes.sum(), signals.shape[1]), np.float32)
        self._energy, self.swing, self.purity = np.zeros((3, len(bins)), np.float32)
        sums = signals.cumsum(axis=0, dtype=np.float64) - signals
        for first, size, length in zip(self._firsts, sizes, self.lengths, strict=True):
            edges = np.arange(-1, size) * length / BINS
            rows = edges.astype(int).clip(0, len(signals) - 1)
            integral = sums[rows] + (edges - rows)[:, None] * signals[rows]
            self._measure(first, np.diff(integral, axis=0) * (BINS / length), bins)
        self._values = sliding_window_view(bins, BINS, axis=0).transpose(0, 2, 1)

    def _measure(self, first: int, means: np.ndarray, bins: np.ndarray) -> None:
        bins[first : first + len(means)] = means
        values = sliding_window_view(means, BINS, axis=0).transpose(0, 2, 1)
        parts = np.stack([_LEVEL, _RAMP, SWING]).astype(np.float64) @ values
        level, ramp, swing = np.einsum("wpc,wpc->pw", parts, parts)
        squares = np.convolve(np.einsum("bc,bc->b", means, means), np.ones(BINS), "valid")
        varying = squares - level + 1e-6 * squares + 1e-12  # lest rounding pass for movement
        own = slice(first, first + len(values))
        self._energy[own] = varying - _DRIFT * ramp
        self.swing[own], self.purity[own] = swing / BINS, swing / varying

    def values(self, windows: np.ndarray | int) -> np.ndarray:
        """(..., bins, channels)."""
        return self._values[windows]

    def likeness(self, windows: np.ndarray, template: np.ndarray) -> np.ndarray:
        """2⟨a, b⟩ / (‖a‖² + ‖b‖²) about their means: 1 for the same movement at the same size."""
        centred = (_CENTRING @ template).ravel()
        products = self._values[windows].reshape(len(windows), len(centred)) @ centred
        return 2 * products / (self._energy[windows] + centred @ template.ravel())

    def near(
        self, levels: np.ndarray, starts: np.ndarray | float, shifts: np.ndarray | int
    ) -> tuple[np.ndarray, np.ndarray]:
        """The windows that begin `shifts` bins after `starts`, and whether each exists."""
        places = np.rint(starts * BINS / self.lengths[levels]).astype(int) + 1 + shifts
        return self._firsts[levels] + places, (places >= 0) & (places < self._counts[levels])
