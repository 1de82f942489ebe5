"""The table of formats. To add one, write a module in `files/` and give it an entry here.

A module's `read(file: File)` returns the file's raw recordings, or None to leave it to a later
entry. It is imported only when a file needs it, which keeps a single prediction quick.
"""

from crispgraph.formats.files import TABLE_SUFFIXES
from crispgraph.tracking.settings import VIDEO_SUFFIXES

TABLES = (*TABLE_SUFFIXES, ".xlsx")
_TEXTS = (".csv", ".tsv", ".txt", ".xlsx")
_HDF5 = (".h5", ".hdf5")
FORMATS = {
    "benchmarks": (".txt",),
    "ultralytics": (".txt",),
    "deeplabcut": (*_TEXTS, *_HDF5),
    "sleap": (*_TEXTS, *_HDF5),
    "vicon": _TEXTS,
    "motive": _TEXTS,
    "qualisys": _TEXTS,
    "tracked": _TEXTS,
    "tables": TABLES,
    "numpy_files": (".npy", ".npz"),
    "json_files": (".json", ".jsonl", ".ndjson"),
    "pickles": (".pkl", ".pickle"),
    "matlab": (".mat",),
    "hdf5": _HDF5,
    "ntu": (".skeleton",),
    "bvh": (".bvh",),
    "c3d_files": (".c3d",),
    "trc": (".trc",),
    "videos": VIDEO_SUFFIXES,
}
# Those of recordings. Videos often lie beside them, so a folder's are read only if it has none.
SUFFIXES = tuple(sorted(set().union(*FORMATS.values()) - set(VIDEO_SUFFIXES)))
