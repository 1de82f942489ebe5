"""Checked coordinates, faces and vertex indices."""

import numpy as np
from numpy.typing import ArrayLike

from crispgraph.core.errors import InputError

LARGEST_COORDINATE = 1e30


def checked_vertices(vertices: ArrayLike) -> np.ndarray:
    """A float64 copy (vertices, 3). Points in the plane get z = 0."""
    points = _array(vertices, "vertices")
    if not points.size:
        raise InputError("The mesh is empty: it has no vertices.")
    if points.ndim != 2 or points.shape[1] not in (2, 3):
        raise InputError(f"The vertices have shape {points.shape}. Give x, y and z in each row.")
    with np.errstate(invalid="ignore"):
        points = points.astype(np.float64)
    if (faulty := ~(abs(points) < LARGEST_COORDINATE).all(axis=1)).any():
        first = faulty.argmax()
        raise InputError(
            f"Vertex {first} is at {points[first].tolist()}, and {faulty.sum():,} in all have "
            "coordinates that are NaN, infinite or beyond 1e30. Repair or remove them."
        )
    return np.ascontiguousarray(np.pad(points, ((0, 0), (0, 3 - points.shape[1]))))


def checked_faces(faces: ArrayLike | None, vertices: int) -> np.ndarray:
    """An int64 copy (faces, 3), with no rows for a point cloud."""
    corners = _array([] if faces is None else faces, "faces")
    if corners.size and (corners.ndim != 2 or corners.shape[1] != 3):
        raise InputError(
            f"The faces have shape {corners.shape}. Give three vertex indices in each row; "
            "read_mesh splits a file's polygons into triangles."
        )
    return checked_indices(corners.reshape(-1, 3), vertices, "faces")


def checked_indices(indices: ArrayLike, vertices: int, what: str, lowest: int = 0) -> np.ndarray:
    """An int64 copy of indices that each name one of so many vertices."""
    values = _array(indices, what)
    with np.errstate(invalid="ignore"):
        faulty = (values < lowest) | (values >= vertices)
        faulty |= values.dtype.kind == "f" and values % 1 != 0
    if faulty.any():
        row = f" in row {np.argwhere(faulty)[0][0]}" if values.ndim else ""
        raise InputError(
            f"The {what} have the index {values[faulty][0]}{row}, which is out of range: the "
            f"vertices are the whole numbers 0 to {vertices - 1:,}."
        )
    return values.astype(np.int64, order="C")


def _array(values: ArrayLike, what: str) -> np.ndarray:
    try:
        array = np.asarray(values)
    except ValueError as error:
        raise InputError(f"The {what} have rows of different lengths.") from error
    if array.dtype.kind not in "iuf":
        raise InputError(f"The {what} must be numbers, not {array.dtype}.")
    return array
