"""STL, as text or binary. It stores loose triangles, so their corners are welded into vertices."""

import numpy as np

from crispgraph.core.errors import InputError
from crispgraph.formats.meshes.polygons import Polygons
from crispgraph.formats.meshes.text import Words, plain_text
from crispgraph.mesh.topology import parts_of

WELD_SHARE_OF_SIZE = 1e-6
WELD_SHARE_OF_EDGE = 1e-2
_HEADER_BYTES = 84
_FACET = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("attribute", "<u2")])


def read_stl(path: str, data: bytes) -> Polygons:
    # Binary files may start with "solid" too, but text has no zero bytes, and their count does.
    is_binary = b"\0" in data[:1000] or _surplus(data) == 0
    corners = _binary_corners(path, data) if is_binary else _text_corners(path, data)
    if not len(corners):
        raise InputError(f"{path} has no triangles. Export the mesh again.")
    vertices, faces = _close_cracks(*_weld_equal(corners))
    return Polygons(vertices, faces, np.full(len(faces), 3), lambda face: f"facet {face + 1}")


def _surplus(data: bytes) -> int:
    declared = int.from_bytes(data[_HEADER_BYTES - 4 : _HEADER_BYTES], "little")
    return len(data) - _HEADER_BYTES - declared * _FACET.itemsize


def _binary_corners(path: str, data: bytes) -> np.ndarray:
    count = max(len(data) - _HEADER_BYTES, 0) // _FACET.itemsize
    if not 0 <= _surplus(data) < _FACET.itemsize:
        raise InputError(
            f"{path} has room for {count:,} triangles, which is not the number that it declares. "
            "Copy or export it again."
        )
    corners = np.array(np.frombuffer(data, _FACET, count, _HEADER_BYTES)["corners"])
    if not (is_finite := np.isfinite(corners)).all():
        raise InputError(
            f"{path}, facet {is_finite.argmin() // 9 + 1}: a coordinate is not a finite number. "
            "Export the mesh again."
        )
    return corners.reshape(-1, 3)


def _text_corners(path: str, data: bytes) -> np.ndarray:
    words = Words(path, plain_text(path, data))
    lines, facets = words.lines_with(b"vertex"), words.lines_with(b"facet")
    if b"endsolid" not in data[-1000:].lower().replace(b" ", b""):
        raise InputError(f"{path} does not end with 'endsolid'. Copy or export it again.")
    words.require(lines, facets.searchsorted(lines) > 0, "this vertex is in no facet")
    sizes = np.diff(lines.searchsorted(facets), append=len(lines))
    words.require(facets, sizes == 3, "this facet does not have three vertices")
    return words.points(lines, skip=1)


def _weld_equal(corners: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct points in order of first use, by Arrow's hash table; NumPy would sort."""
    import pyarrow

    corners += 0.0  # Makes −0 and 0 the same bytes.
    kind = pyarrow.binary(3 * corners.itemsize)
    points = pyarrow.Array.from_buffers(kind, len(corners), [None, pyarrow.py_buffer(corners)])
    encoded = points.dictionary_encode()
    vertices = np.frombuffer(
        encoded.dictionary.buffers()[1], corners.dtype, 3 * len(encoded.dictionary)
    )
    faces = np.frombuffer(encoded.indices.buffers()[1], np.int32, len(corners))
    return vertices.reshape(-1, 3).astype(float), faces.reshape(-1, 3)


def _close_cracks(vertices: np.ndarray, faces: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Weld vertices that only rounding parts. Only those on a border move, so detail survives."""
    # Round an inner vertex, every neighbour comes once before it and once after.
    turns = faces[:, [1, 2, 0]] - faces[:, [2, 0, 1]]
    border = np.flatnonzero(np.bincount(faces.ravel(), turns.ravel()))
    if not len(border):
        return vertices, faces
    from scipy.spatial import KDTree

    points = vertices / abs(vertices).max()
    sample = faces[:: len(faces) // 10_000 + 1]
    edge = np.median(np.linalg.norm(points[sample[:, 0]] - points[sample[:, 1]], axis=1))
    reach = min(WELD_SHARE_OF_SIZE, WELD_SHARE_OF_EDGE * edge)
    near = KDTree(points[border]).query(points[border], k=8, distance_upper_bound=reach)[1]
    rows, ranks = np.nonzero(near < len(border))
    pairs = np.column_stack([border[rows], border[near[rows, ranks]]])
    # Components are numbered by their lowest vertex, so the order of first use is kept.
    groups = parts_of(pairs, len(points))
    welded = groups[faces]
    collapsed = _repeats_a_corner(welded) & ~_repeats_a_corner(faces)
    return vertices[np.unique(groups, return_index=True)[1]], welded[~collapsed]


def _repeats_a_corner(faces: np.ndarray) -> np.ndarray:
    first, second, third = faces.T
    return (first == second) | (second == third) | (third == first)
