"""Geomview's OFF, as text, with or without colours, normals and texture coordinates."""

import re

import numpy as np

from crispgraph.core.errors import InputError
from crispgraph.formats.meshes.polygons import Polygons
from crispgraph.formats.meshes.text import Words, plain_text, runs

# The keyword is optional, and ModelNet's files have no space between it and the counts.
_HEADER = re.compile(
    rb"\s*+(?:(?:ST)?C?N?C?OFF)?\s*+(\d{1,18})[ \t]+(\d{1,18})(?:[ \t]+(\d{1,18}))?[ \t]*\n", re.I
)


def read_off(path: str, data: bytes) -> Polygons:
    text = plain_text(path, data)
    if not (header := _HEADER.match(text)):
        raise InputError(
            f"{path} does not start with OFF and the numbers of vertices and faces. "
            "Export it again, as text in three dimensions."
        )
    n_vertices, n_faces, n_edges = map(int, header.groups(b"0"))
    words = Words(path, text, header.end())
    if len(words.first) - n_vertices - n_faces not in (0, n_edges):
        raise InputError(
            f"{path} declares {n_vertices:,} vertices and {n_faces:,} faces, but has "
            f"{len(words.first):,} lines for them. Correct the counts, or export it again."
        )
    lines = np.arange(n_vertices)
    vertices = words.points(lines)
    is_alike = words.count[lines] == words.count[lines[:1]]
    words.require(lines, is_alike, "by the counts this is a vertex, but it is unlike the first")
    lines = np.arange(n_vertices, n_vertices + n_faces)
    sizes = words.integers(words.first[lines])
    is_whole = (sizes >= 0) & (sizes < words.count[lines])
    words.require(lines, is_whole, "a face is its number of corners, then as many vertices")
    corners = words.integers(runs(words.first[lines] + 1, sizes))
    return Polygons(vertices, corners, sizes, lambda face: words.place(lines[face]))
