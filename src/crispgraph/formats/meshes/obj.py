"""Wavefront OBJ. Only `v` and `f` lines count, so textures and materials split no vertex."""

import re

import numpy as np

from crispgraph.formats.meshes.polygons import Polygons
from crispgraph.formats.meshes.text import Words, plain_text, runs

_CONTINUED = re.compile(rb"^[ \t]*[vf][ \t](?:.*\\[ \t]*\n)+.*", re.MULTILINE)


def read_obj(path: str, data: bytes) -> Polygons:
    text = plain_text(path, data)
    words = Words(path, _CONTINUED.sub(_joined, text) + b"\n" if b"\\" in text else text)
    vertex_lines, face_lines = words.lines_with(b"v"), words.lines_with(b"f")
    vertices = words.points(vertex_lines, skip=1)
    sizes = words.count[face_lines] - 1
    corners = words.integers(runs(words.first[face_lines] + 1, sizes))
    if (backward := corners < 0).any():
        vertices_so_far = np.repeat(vertex_lines.searchsorted(face_lines), sizes)
        corners = np.where(backward, corners + vertices_so_far + 1, corners)
    corners -= 1
    return Polygons(vertices, corners, sizes, lambda face: words.place(face_lines[face]), base=1)


def _joined(lines: re.Match[bytes]) -> bytes:
    """As one line, followed by empty ones so that later lines keep their numbers."""
    return re.sub(rb"\\[ \t]*\n", b" ", lines[0]) + b"\n" * lines[0].count(b"\n")
