"""Pickles of plain data and arrays."""

from crispgraph.formats.pickles import load_plain, with_arrays
from crispgraph.formats.skeletons.files.nested.clips import read_nested
from crispgraph.formats.skeletons.files.nested.pyskl import read_annotations
from crispgraph.formats.skeletons.files.raw import File, Raw


def read(file: File) -> list[Raw]:
    content = load_plain(file.path)
    if (raws := read_annotations(file, content)) is not None:
        return raws
    return read_nested(file, with_arrays(file.path, content))
