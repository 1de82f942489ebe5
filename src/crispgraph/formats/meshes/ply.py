"""Stanford PLY: its header, and what the elements mean. `ply_records` reads the body."""

import codecs
import re

import numpy as np

from crispgraph.core.errors import InputError
from crispgraph.formats.meshes.ply_records import BinaryRecords, Element, Property, TextRecords
from crispgraph.formats.meshes.polygons import Polygons

MAX_HEADER_BYTES = 100_000
_ORDERS = {"ascii": "=", "binary_little_endian": "<", "binary_big_endian": ">"}
_OLD_TYPES = {"char": "i1", "uchar": "u1", "short": "i2", "ushort": "u2", "int": "i4", "uint": "u4"}
_TYPES = _OLD_TYPES | {"float": "f4", "double": "f8"}
_TYPES |= {np.dtype(code).name: code for code in [*_TYPES.values(), "i8", "u8"]}
_CORNER_NAMES = ("vertex_indices", "vertex_index")


def read_ply(path: str, data: bytes) -> Polygons:
    data = data.removeprefix(codecs.BOM_UTF8)
    end = re.search(rb"[\r\n]\s?end_header[ \t]*(\r\n|\n|\r)", data[:MAX_HEADER_BYTES])
    if not end or not data[: end.start()].lstrip().lower().startswith(b"ply"):
        raise InputError(f"{path} has no header from 'ply' to 'end_header'. Export it again.")
    order, elements = _header(path, data[: end.start()])
    records = (TextRecords if order == "=" else BinaryRecords)(path, data, end.end())
    vertices, corners, sizes = np.empty((0, 3)), np.empty(0, int), np.empty(0, int)
    for element in elements:
        if element.name == "vertex":
            vertices = _vertices(path, element, records)
        elif element.name == "face" and element.count:
            name = _corner_list(path, element)
            corners, sizes = records.read(element, [name])[name]
        elif element.name == "tristrips" and element.count:
            raise InputError(f"{path} holds triangle strips. Export it again with plain faces.")
        else:
            records.read(element, [])
    if not records.is_finished():
        raise InputError(
            f"{path} holds more than its header declares. Correct the counts, or export it again."
        )
    return Polygons(vertices, corners, sizes, records.place_of_face)


def _header(path: str, header: bytes) -> tuple[str, list[Element]]:
    order, elements = "", list[Element]()
    for number, line in enumerate(header.splitlines(), 1):
        match line.decode("ascii", "replace").lower().split():
            case ["format", name, _] if name in _ORDERS and not order:
                order = _ORDERS[name]
            case ["element", name, count] if order and count.isdigit() and len(count) < 19:
                elements.append(Element(name, int(count), []))
            case ["property", kind, name] if elements and kind in _TYPES:
                elements[-1].properties.append(Property(name, np.dtype(order + _TYPES[kind])))
            case ["property", "list", size, kind, name] if (
                elements and kind in _TYPES and _TYPES.get(size, "f")[0] != "f"
            ):
                codes = _TYPES[kind], _TYPES[size].replace("i", "u")
                types = (np.dtype(order + code) for code in codes)
                elements[-1].properties.append(Property(name, *types))
            case ["format" | "element" | "property", *_]:
                raise InputError(
                    f"{path}, line {number}: {line[:60].decode(errors='replace')!r} is not valid "
                    "here in a PLY header. Correct it, or export the mesh again."
                )
    return order, elements


def _vertices(path: str, element: Element, records: TextRecords | BinaryRecords) -> np.ndarray:
    if not {"x", "y", "z"} <= {name for name, _, size in element.properties if size is None}:
        raise InputError(f"{path}: the vertices have no properties x, y and z. Export it again.")
    found = records.read(element, ["x", "y", "z"])
    with np.errstate(invalid="ignore"):
        vertices = np.stack([found[axis][0] for axis in "xyz"], axis=1, dtype=float)
    if not (is_finite := np.isfinite(vertices)).all():
        raise InputError(
            f"{path}, vertex {is_finite.argmin() // 3}: a coordinate is not a finite number. "
            "Correct it, or export the mesh again."
        )
    return vertices


def _corner_list(path: str, element: Element) -> str:
    for name, kind, size in element.properties:
        if name in _CORNER_NAMES and size is not None and kind.kind != "f":
            return name
    raise InputError(
        f"{path}: the faces have no list of integers named vertex_indices. Export it again."
    )


def ply_bytes(vertices: np.ndarray, faces: np.ndarray, colours: np.ndarray | None) -> bytes:
    """Single precision, which every viewer opens, unless that would change a coordinate."""
    with np.errstate(over="ignore"):
        kind = "float" if (vertices.astype(np.float32) == vertices).all() else "double"
    header = ["ply", "format binary_little_endian 1.0", f"element vertex {len(vertices)}"]
    header += [f"property {kind} {axis}" for axis in "xyz"]
    columns = [np.ascontiguousarray(vertices, "<" + _TYPES[kind]).view(np.uint8)]
    if colours is not None:
        header += [f"property uchar {channel}" for channel in ("red", "green", "blue")]
        columns.append(colours)
    if len(faces):
        header += [f"element face {len(faces)}", "property list uchar int vertex_indices"]
    triangles = np.empty(len(faces), [("size", "u1"), ("corners", "<i4", 3)])
    triangles["size"], triangles["corners"] = 3, faces
    parts = ["\n".join([*header, "end_header\n"]).encode(), np.hstack(columns).tobytes()]
    return b"".join([*parts, triangles.tobytes()])
