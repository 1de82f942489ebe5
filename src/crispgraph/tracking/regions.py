"""Turned squares of a picture. A place in a picture is the complex number x + iy, y downward."""

from typing import Any, NamedTuple

import numpy as np
from PIL import Image


class Region(NamedTuple):
    """A square. `up` runs from the middle of its lower side to the middle of its upper side."""

    centre: complex
    up: complex

    @classmethod
    def around(cls, picture: Image.Image) -> "Region":
        return cls(complex(*picture.size) / 2, -1j * max(picture.size))

    def place(self, within: Any) -> Any:
        """Where in the picture these points of the square are, which runs from 0 to 1 + i."""
        return self.centre + (within - (0.5 + 0.5j)) * 1j * self.up

    def cut(self, picture: Image.Image, size: int) -> np.ndarray:
        """Upright, as (size, size, 3) from 0 to 1, and black beyond the picture."""
        corner, step = self.place(0), 1j * self.up / size
        matrix = (step.real, -step.imag, corner.real, step.imag, step.real, corner.imag)
        square = picture.transform(
            (size, size), Image.Transform.AFFINE, matrix, Image.Resampling.BILINEAR
        )
        return np.asarray(square, np.float32) / 255

    def overlap(self, other: "Region") -> float:
        """Intersection over union, as if neither were turned."""
        sides, apart = (abs(self.up), abs(other.up)), self.centre - other.centre
        shared = np.clip(sum(sides) / 2 - np.abs([apart.real, apart.imag]), 0, min(sides)).prod()
        return float(shared / (sides[0] ** 2 + sides[1] ** 2 - shared))


def as_places(points: np.ndarray) -> np.ndarray:
    return points[..., 0] + 1j * points[..., 1]
