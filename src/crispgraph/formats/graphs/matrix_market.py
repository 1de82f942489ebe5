"""An adjacency in the Matrix Market format."""

import numpy as np
from scipy import sparse

from crispgraph.core.errors import InputError
from crispgraph.core.memory import check_memory
from crispgraph.formats.files import read_text, reading_as
from crispgraph.formats.graphs.edge_tables import EdgeTable
from crispgraph.formats.graphs.node_tables import NodeTable
from crispgraph.formats.graphs.records import Records
from crispgraph.formats.tables.coded_words import Coded
from crispgraph.formats.tables.table import Table


def read_matrix_market(path: str, notes: list[str]) -> tuple[EdgeTable, NodeTable]:
    with reading_as(path, "Matrix Market"):
        matrix = _matrix_in(read_text(path))
    count, weights = matrix.shape[0], matrix.data
    if count != matrix.shape[1] or not np.isfinite(weights).all():
        raise InputError(
            f"{path} has a matrix of shape {matrix.shape}. Give an adjacency, square and finite."
        )
    check_memory(300.0 * count, f"The {count:,} nodes of {path}", "Correct its size.")
    ids = list(map(str, range(count)))
    notes.append(f"{path}: the nodes' ids are 0 to {count - 1}, as in SciPy.")
    table = Table(path, None, Records(path, "entry", [], len(weights), 0))
    ends = Coded(ids, matrix.row), Coded(ids, matrix.col)
    edges = EdgeTable(table, *ends, weights, directed=True)
    return edges, NodeTable(table, ids)


def _matrix_in(text: str) -> sparse.coo_array:
    """SciPy's `mmread` can crash the process on a damaged file."""
    banner, *rest = text.lower().split("\n")
    *_, layout, field, symmetry = banner.split()
    if field == "complex" or symmetry not in ("general", "symmetric"):
        raise ValueError(f"it is {field} and {symmetry}, not real and general or symmetric")
    sizes, *lines = (line for line in map(str.strip, rest) if line and line[0] != "%")
    rows, columns, *entries = map(int, sizes.split())
    if not lines or entries not in ([], [len(lines)]):
        raise ValueError(f"it has {len(lines):,} entries under the sizes {sizes}")
    numbers = np.loadtxt(lines, ndmin=2, comments=None)
    if layout == "coordinate":
        if not (np.isfinite(numbers).all() and (numbers[:, :2] % 1 == 0).all()):
            raise ValueError("a place is not a whole number, or a value not finite")
        ends = numbers[:, :2].T.clip(0, 2**62).astype(np.int64) - 1
        values = np.ones(len(lines)) if field == "pattern" else numbers[:, 2]
    else:
        # Column by column, and if symmetric only from the diagonal down.
        if len(lines) != (rows * columns if symmetry == "general" else rows * (rows + 1) // 2):
            raise ValueError(f"it has {len(lines):,} values under the sizes {sizes}")
        every = np.ones((columns, rows), bool)
        ends = np.array(np.nonzero(every if symmetry == "general" else np.triu(every))[::-1])
        ends, values = ends[:, numbers[:, 0] != 0], numbers[numbers[:, 0] != 0, 0]
    if symmetry == "symmetric":
        others = ends[0] != ends[1]
        ends, values = np.hstack([ends, ends[::-1, others]]), np.append(values, values[others])
    return sparse.coo_array((values, tuple(ends)), (rows, columns))
