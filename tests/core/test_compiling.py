import os
import subprocess
import sys

import crispgraph as cg
from crispgraph.core.compiling import NOTE

CODE = """
import crispgraph.completion.sampling.node_draws
import crispgraph.mesh.bearings, crispgraph.nn.sparse.kernels
import crispgraph as cg
print(cg.coarsen(cg.Graph.from_edges([(0, 1)]), 1).graphs[-1].n_nodes)

import numpy as np
from scipy.sparse import csc_array, linalg
import crispgraph as cg
from crispgraph.core.substitution import block_solver
print(*block_solver(linalg.splu(csc_array(np.diag([2.0, 4.0]))))(np.ones((2, 8)))[:, 0])
"""


def test_loops_compile_where_no_cache_can_be_written():
    """numba is told to look only in a folder that is not named, since root can write anywhere."""
    nowhere = {"NUMBA_CACHE_LOCATOR_CLASSES": "UserProvidedCacheLocator", "NUMBA_CACHE_DIR": ""}
    result = subprocess.run(
        [sys.executable, "-c", CODE], env=os.environ | nowhere, capture_output=True, text=True
    )
    assert (result.stdout, result.stderr) == ("1\n0.5 0.25\n", f"{NOTE}\n")


def test_nothing_is_said_of_cached_loops_or_of_other_peoples():
    cg.coarsen(cg.Graph.from_edges([(0, 1)]), 1)
    code = "import numba, crispgraph as cg; cg.coarsen(cg.Graph.from_edges([(0, 1)]), 1)"
    arguments = [sys.executable, "-c", f"{code}; numba.njit(lambda: 1)()"]
    assert subprocess.run(arguments, capture_output=True, check=True).stderr == b""
