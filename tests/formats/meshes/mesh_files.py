"""One mesh as the bytes of each format, written without the package's own code."""

import struct

import numpy as np


def _lines(rows, start=""):
    return "".join(start + " ".join(map(str, row)) + "\n" for row in rows)


def _body(vertices, faces):
    return _lines(vertices.tolist()) + _lines([len(face), *face] for face in faces)


def obj(vertices, faces):
    corners = ([corner + 1 for corner in face] for face in faces)
    return (_lines(vertices.tolist(), "v ") + _lines(corners, "f ")).encode()


def off(vertices, faces):
    return f"OFF\n{len(vertices)} {len(faces)} 0\n{_body(vertices, faces)}".encode()


def _ply_header(form, vertices, faces):
    return (
        f"ply\nformat {form} 1.0\nelement vertex {len(vertices)}\n"
        "property double x\nproperty double y\nproperty double z\n"
        f"element face {len(faces)}\nproperty list uchar int vertex_indices\nend_header\n"
    ).encode()


def text_ply(vertices, faces):
    return _ply_header("ascii", vertices, faces) + _body(vertices, faces).encode()


def binary_ply(vertices, faces, order="<"):
    form = "binary_little_endian" if order == "<" else "binary_big_endian"
    records = (struct.pack(f"{order}B{len(face)}i", len(face), *face) for face in faces)
    points = vertices.astype(order + "f8").tobytes()
    return _ply_header(form, vertices, faces) + points + b"".join(records)


def text_stl(vertices, faces):
    facet = " facet normal 0 0 0\n  outer loop\n{}  endloop\n endfacet\n"
    facets = (facet.format(_lines(vertices[face].tolist(), "   vertex ")) for face in faces)
    return f"solid part\n{''.join(facets)}endsolid part\n".encode()


def binary_stl(vertices, faces):
    facets = np.zeros(len(faces), [("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("_", "<u2")])
    facets["corners"] = vertices[np.array(faces)]
    return b"solid part".ljust(80) + struct.pack("<I", len(faces)) + facets.tobytes()


INDEXED = {
    "mesh.obj": obj,
    "mesh.off": off,
    "text.ply": text_ply,
    "little.ply": binary_ply,
    "big.ply": lambda vertices, faces: binary_ply(vertices, faces, ">"),
}
WELDED = {"text.stl": text_stl, "binary.stl": binary_stl}
