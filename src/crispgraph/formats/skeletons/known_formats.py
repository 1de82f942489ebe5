"""The table of formats. To add one, write a module in `files/` and give it an entry here.

A module's `read(file: File)` returns the file's raw recordings, or None to leave it to a later
entry. It is imported only when a file needs it, which keeps a single prediction quick.
"""

from crispgraph.formats.files import TABLE_SUFFIXES

FORMATS = {
    "benchmarks": (".txt",),
    "tables": TABLE_SUFFIXES,
    "arrays": (".npy", ".npz"),
    "openpose": (".json",),
    "ntu": (".skeleton",),
    "pyskl": (".pkl", ".pickle"),
    "bvh": (".bvh",),
    "markers": (".c3d", ".trc"),
}
SUFFIXES = tuple(dict.fromkeys(suffix for suffixes in FORMATS.values() for suffix in suffixes))
