"""The polygons of a mesh file: checked, and cut into triangles."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from crispgraph.core.errors import InputError

MAX_CORNERS = 10_000
_FLAT = 1e-12


@dataclass(frozen=True)
class Polygons:
    """`corners` holds each polygon's 0-based vertices in turn, and `sizes` how many it has.

    `place` says where a polygon stands in the file, which counts vertices from `base`.
    """

    vertices: np.ndarray
    corners: np.ndarray
    sizes: np.ndarray
    place: Callable[[int], str]
    base: int = 0


def triangulate(source: str, polygons: Polygons) -> np.ndarray:
    """n − 2 triangles for each polygon of n corners, in the polygons' order and orientation."""
    corners, sizes = polygons.corners, polygons.sizes
    if not len(sizes):
        return np.empty((0, 3), np.int64)
    _check(source, polygons)
    if corners.size == 3 * len(sizes):
        return corners.reshape(-1, 3)
    corners, sizes = corners.reshape(-1), sizes.astype(np.int64)
    points = np.array(polygons.vertices.T, float, order="C")
    # Areas must not overflow or vanish, whatever the unit.
    points /= abs(points).max() or 1
    starts = sizes.cumsum() - sizes
    first_triangles = starts - 2 * np.arange(len(sizes))
    triangles = np.empty((len(corners) - 2 * len(sizes), 3), np.int64)
    for size in np.flatnonzero(np.bincount(sizes)):
        alike = np.flatnonzero(sizes == size)
        for block in np.array_split(alike, len(alike) * size // 40_000 + 1):
            rings = corners.take(starts[block, None] + np.arange(size))
            triangles[first_triangles[block, None] + np.arange(size - 2)] = _cut(points, rings)
    return triangles


def _check(source: str, polygons: Polygons) -> None:
    corners, sizes, n_vertices = polygons.corners, polygons.sizes, len(polygons.vertices)
    if sizes.min() < 3 or sizes.max() > MAX_CORNERS:
        face = int(((sizes < 3) | (sizes > MAX_CORNERS)).argmax())
        raise InputError(
            f"{source}, {polygons.place(face)}: a face has {sizes[face]:,} corners, and needs "
            f"3 to {MAX_CORNERS:,}. Correct or remove it."
        )
    if corners.min() < 0 or corners.max() >= n_vertices:
        corner = ((corners < 0) | (corners >= n_vertices)).argmax()
        face = int(sizes.cumsum().searchsorted(corner, side="right"))
        raise InputError(
            f"{source}, {polygons.place(face)}: vertex {int(corners.flat[corner]) + polygons.base} "
            f"is out of range: there are {n_vertices:,}, counted from {polygons.base}. "
            "Correct the face, or export the mesh again."
        )


def _cut(points: np.ndarray, rings: np.ndarray) -> np.ndarray:
    """Fans from the first corner, or else from the second, which settles all quadrilaterals."""
    size = rings.shape[1]
    fan = np.stack([np.zeros(size - 2, int), np.arange(1, size - 1), np.arange(2, size)], axis=1)
    triangles = rings[:, fan]
    if size > 3 and len(rest := np.flatnonzero(~_fans_out(points, rings))):
        turned = np.roll(rings[rest], -1, axis=1)
        fits = _fans_out(points, turned)
        triangles[rest[fits]] = turned[fits][:, fan]
        for polygon in rest[~fits] if size > 4 else ():
            ears = _clip_ears(points[:, rings[polygon]].T)
            # Only a polygon that crosses itself or has no area comes out short; it keeps its fan.
            if len(ears) == size - 2:
                triangles[polygon] = rings[polygon][np.array(ears)]
    return triangles


def _fans_out(points: np.ndarray, rings: np.ndarray) -> np.ndarray:
    """Whether every triangle of the fan from the first corner has area and faces the same way."""
    corners = points.take(rings.T, axis=1)
    spokes = corners[:, 1:] - corners[:, :1]
    areas = np.cross(spokes[:, :-1], spokes[:, 1:], axis=0)
    normals = areas.sum(axis=1, keepdims=True)
    return ((areas * normals).sum(axis=0) > _FLAT * (normals**2).sum(axis=0)).all(axis=0)


def _clip_ears(ring: np.ndarray) -> list[tuple[int, int, int]]:
    """Cut off one corner after another. Unlike earcut, this leaves no triangle without area."""
    points, size = _flattened(ring), len(ring)
    before, after = [(i - 1) % size for i in range(size)], [(i + 1) % size for i in range(size)]
    waiting, ears = deque(range(size)), list[tuple[int, int, int]]()
    while waiting and len(ears) < size - 2:
        corner = waiting.popleft()
        left, right = before[corner], after[corner]
        if after[left] == corner and _is_ear(points, points[[left, corner, right]]):
            ears.append((left, corner, right))
            after[left], before[right] = right, left
            after[corner] = corner
            waiting += (left, right)
    return ears


def _flattened(ring: np.ndarray) -> np.ndarray:
    """The corners as complex numbers in their best plane: anticlockwise, round an area of ½."""
    centred = ring - ring.mean(axis=0)
    x, y = np.linalg.svd(centred, full_matrices=False)[2][:2] @ centred.T
    area = x @ np.roll(y, -1) - y @ np.roll(x, -1)
    return (x + 1j * np.sign(area) * y) / np.sqrt(abs(area) or 1)


def _is_ear(points: np.ndarray, triangle: np.ndarray) -> bool:
    sides = triangle[[1, 2, 0]] - triangle
    if (sides[0].conjugate() * sides[1]).imag <= _FLAT:
        return False
    offsets = points - triangle[:, None]
    is_inside = ((sides.conjugate()[:, None] * offsets).imag >= -_FLAT).all(axis=0)
    return not (is_inside & offsets.all(axis=0)).any()
