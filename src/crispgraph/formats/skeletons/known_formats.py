"""The table of formats. To add one, write a module in a room of `files/`, and enter it here.

A module's `read(file: File)` returns the file's raw recordings, or None to leave it to a later
entry. It is imported only when a file needs it, which keeps a single prediction quick.
"""

from crispgraph.formats.files import TABLE_SUFFIXES
from crispgraph.tracking.settings import VIDEO_SUFFIXES

TABLES = (*TABLE_SUFFIXES, ".xlsx")
_TEXTS = (".csv", ".tsv", ".txt", ".xlsx")
_HDF5 = (".h5", ".hdf5")
FORMATS = {
    "benchmarks.plain_rows": (".txt",),
    "trackers.ultralytics": (".txt",),
    "trackers.deeplabcut": (*_TEXTS, *_HDF5),
    "trackers.sleap": (*_TEXTS, *_HDF5),
    "mocap.vicon": _TEXTS,
    "mocap.motive": _TEXTS,
    "mocap.qualisys": _TEXTS,
    "tables.tracked": _TEXTS,
    "tables.clips": TABLES,
    "arrays.numpy_files": (".npy", ".npz"),
    "nested.json_files": (".json", ".jsonl", ".ndjson"),
    "nested.pickles": (".pkl", ".pickle"),
    "arrays.matlab": (".mat",),
    "arrays.hdf5": _HDF5,
    "benchmarks.ntu": (".skeleton",),
    "mocap.bvh": (".bvh",),
    "mocap.c3d_files": (".c3d",),
    "mocap.trc": (".trc",),
    "trackers.videos": VIDEO_SUFFIXES,
}
# Those of recordings. Videos often lie beside them, so a folder's are read only if it has none.
SUFFIXES = tuple(sorted(set().union(*FORMATS.values()) - set(VIDEO_SUFFIXES)))
