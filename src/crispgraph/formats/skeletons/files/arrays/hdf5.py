"""HDF5 files of named arrays."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from crispgraph.core.errors import InputError
from crispgraph.formats.files import check_size, reading_as, split_name
from crispgraph.formats.skeletons.files.arrays.clips import clips_in
from crispgraph.formats.skeletons.files.raw import File, Raw
from crispgraph.formats.skeletons.known_formats import FORMATS


def read(file: File) -> list[Raw]:
    return clips_in(file, arrays_in_hdf5(file.path))


def is_hdf5(path: str) -> bool:
    return split_name(path)[1] in FORMATS["arrays.hdf5"]


@contextmanager
def open_hdf5(path: str) -> Iterator[Any]:
    import h5py

    with reading_as(path, "HDF5"), h5py.File(path, "r") as content:
        yield content


def datasets_in(path: str, content: Any) -> dict[str, Any]:
    """By their full names. Links are not followed, and data kept in other files is not read."""
    found: dict[str, Any] = {}
    content.visititems(found.__setitem__)
    found = {name: one for name, one in found.items() if hasattr(one, "dtype")}
    check_size(path, sum(one.nbytes for one in found.values()))
    return {name: one for name, one in found.items() if not (one.external or one.is_virtual)}


def arrays_in_hdf5(path: str) -> dict[str, np.ndarray]:
    """Groups become part of the names: train/x is train_x, and a lone group's name is dropped."""
    with open_hdf5(path) as content:
        found = datasets_in(path, content)
        if any("pandas_type" in one.parent.attrs for one in found.values()):
            raise InputError(f"{path} is a table of pandas. Save it as CSV or Parquet.")
        groups = {name.rpartition("/")[0] for name in found}
        return {
            name.rpartition("/")[2] if len(groups) == 1 else name.replace("/", "_"): (
                np.array(one.asstr()[()], str) if one.dtype.kind in "OS" else np.asarray(one[()])
            )
            for name, one in found.items()
        }
