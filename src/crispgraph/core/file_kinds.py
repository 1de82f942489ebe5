"""The kinds of file that crispgraph writes, and how each is told from a user's own.

A new kind is one more entry here. Each must still match what earlier releases wrote.
"""

import os
import re
import zlib
from dataclasses import dataclass
from pathlib import Path

_SAMPLE_BYTES = 1 << 16


@dataclass(frozen=True)
class FileKind:
    """`name` is for messages. `pattern` matches from a file's first byte, and sees its two ends."""

    name: str
    pattern: bytes

    def matches(self, path: Path) -> bool:
        with path.open("rb") as file:
            start = file.read(_SAMPLE_BYTES)
            file.seek(max(len(start), file.seek(0, os.SEEK_END) - _SAMPLE_BYTES))
            return re.match(self.pattern, start + file.read(), re.DOTALL) is not None

    def __or__(self, other: "FileKind") -> "FileKind":
        return FileKind(f"{self.name} or {other.name}", self.pattern + b"|" + other.pattern)


class Untouched(FileKind):
    """A kind that users correct by hand. It ends in a checksum, so an edited one is kept."""

    def matches(self, path: Path) -> bool:
        return super().matches(path) and (text := path.read_bytes()) == sealed(text[:-11])


def sealed(text: bytes) -> bytes:
    """The letter keeps a spreadsheet from taking the checksum for a number."""
    return text + b"c%08x\r\n" % zlib.crc32(text)


_SAVED = rb'.{8}\{"__metadata__":\{"crispgraph":"\{\\"format\\":\d+,\\"kind\\":\\"'
MODEL = FileKind("a crispgraph model", _SAVED + rb"(?!checkpoint\\)")
CHECKPOINT = FileKind("a checkpoint", _SAVED + rb"checkpoint\\")
STORE = FileKind("a store", rb"crispgraph store")
ONNX = FileKind("an ONNX file from crispgraph", rb"\x08.\x12\x0acrispgraph")
C_SOURCE = FileKind("a C file from crispgraph", rb"/\* Written by crispgraph: the source ")
C_HEADER = FileKind("a C header from crispgraph", rb"/\* Written by crispgraph: the header ")
WEIGHTS = FileKind("a tracker's weights", rb".{4}TFL3")
ARRAY = FileKind("a NumPy array", rb"\x93NUMPY")

# Reports without the generator's name are known by their style sheet.
REPORT = FileKind(
    "a crispgraph report",
    rb'\s*<!doctype html>.*?(name="generator" content="crispgraph"'
    rb"|<style>\s*body \{ font: 15px/1\.45 system-ui, sans-serif; color: #1d2733;)",
)
# The pictures of 0.2.0 and earlier name no maker but Matplotlib, as a user's own do, and are kept.
PICTURE = FileKind(
    "a plot from crispgraph",
    rb"\x89PNG.*?tEXtSoftware\0crispgraph|%PDF.*?/Creator\s\(crispgraph\)"
    rb"|<\?xml.*?<cc:Agent>\s*<dc:title>crispgraph<",
)
ANIMATION = FileKind("an animation from crispgraph", rb"GIF89a.*?!\xfe\x0acrispgraph\0")
# Another program's PLY file has comments or properties, which would be lost.
MESH = FileKind(
    "a mesh from crispgraph",
    rb"ply\nformat binary_little_endian 1\.0\nelement vertex \d+\n"
    rb"(property (float|double) [xyz]\n){3}(property uchar (red|green|blue)\n){0,3}"
    rb"(element face \d+\nproperty list uchar int vertex_indices\n)?end_header\n",
)

_SHARES = rb'confidence,(\w+,)*"?p\('
CLASSES = FileKind("a table of predicted classes", rb"(path|id),label," + _SHARES)
VALUES = FileKind("a table of predicted values", rb"id,predicted value\r?\n")
SCORED_CLIPS = FileKind(
    "a table of scored clips", rb"path,subject,label,predicted,correct," + _SHARES
)
MANIFEST = Untouched("a manifest as crispgraph left it", rb"path,label,start,end,")
RECORDING = FileKind("empty", rb"(?!)")  # nothing tells ours from a user's own
RECOMMENDATIONS = FileKind("a table of recommendations", rb"user,rank,item,rating\r?\n")
# Users' ratings, edges and landmarks have these two headers as well, so the rows count too:
# a prediction has six digits, and a map has a row for each vertex in turn.
PREDICTED_RATINGS = FileKind(
    "a table of predicted ratings", rb"user,item,rating\r\n(\Z|.*?,-?[\d.]{7,12}(e[-+]\d+)?\r\n)"
)
VERTEX_MAP = FileKind(
    "a map between meshes", rb"source,target\n0,\d+\n1,\d+\n2,\d+\n(\Z|3,\d+\n(\Z|4,))"
)
MAP_QUALITY = FileKind("a table of a map's quality", rb"source,quality,counterpart\r\n")
PARTS = FileKind("a table of a mesh's parts", rb"vertex,part,confidence\r\n")
