"""Imports, and the compilation that the first call after an installation pays for."""

from functools import partial

from benchmarks.everything.table import Case
from benchmarks.everything.timing import python

IMPORTS = {
    "`import crispgraph`": ("crispgraph", "numpy"),
    "import `SkeletonClassifier`": (
        "crispgraph; crispgraph.SkeletonClassifier",
        "aeon.classification.convolution_based",
    ),
    "import `Graph`": ("crispgraph; crispgraph.Graph", "pygsp"),
    "import `nn.ChebConv`": ("crispgraph; crispgraph.nn.ChebConv", "torch_geometric"),
    "import `Mesh`": ("crispgraph; crispgraph.Mesh", "potpourri3d"),
    "import `ShapeMatcher`": ("crispgraph; crispgraph.ShapeMatcher", "pyFM.functional"),
    "import `MatrixCompleter`": ("crispgraph; crispgraph.MatrixCompleter", "surprise"),
}
FIRST_CALLS = {
    "`ChebConv` and `MoNetConv`": """
import torch
graph, signal = cg.Graph.from_edges([(0, 1)]), torch.ones(2, 3, requires_grad=True)
for layer in cg.nn.ChebConv, cg.nn.MoNetConv:
    layer(3, 3, 3)(signal, graph).sum().backward()""",
    "`coarsen`": "cg.coarsen(cg.Graph.from_edges([(0, 1)]))",
    "geodesics": """
square = cg.Mesh([[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]], [[0, 1, 2], [0, 2, 3]])
square.geodesic_distance(0), square.polar_coordinates()""",
    "`MatrixCompleter`": "cg.MatrixCompleter().fit(([0, 1], [0, 1], [1, 2]), [[0, 1], [1, 0]])",
}


def cases(folder):
    for job, (ours, peer) in IMPORTS.items():
        own, other = (partial(python, "-c", f"import {name}") for name in (ours, peer))
        yield Case(job, 1, "", own, {f"`import {peer.partition('.')[0]}`": other}, is_warm=True)
    for number, (job, program) in enumerate(FIRST_CALLS.items()):
        empty = {"NUMBA_CACHE_DIR": str(folder / str(number))}
        run = partial(python, "-c", f"import crispgraph as cg\n{program}", **empty)
        yield Case(f"first run of {job}", 1, "", run, {"its second run": run}, is_warm=True)
