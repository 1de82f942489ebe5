"""The convex objectives of matrix completion, as one formula."""

from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from crispgraph.completion.data.entries import Entries, unpacked
from crispgraph.completion.data.side_graphs import as_undirected, in_positions
from crispgraph.core.errors import InputError
from crispgraph.core.memory import check_memory
from crispgraph.graph.graph import Graph


class Objective:
    """ν ‖X‖∗ + μ ‖Ω ∘ (X − A)‖² + μᵣ tr(XᵀΔᵣX) + μc tr(XΔcXᵀ), for the ratings A on Ω.

    ν is `nuclear`, μ is `fidelity`, and μᵣ and μc are the strengths. An infinite μ makes the
    ratings exact constraints. Rows and columns are positions, counted from 0. The tutorial's four
    objectives are the default, a finite μ, and ν = 0 with a column graph or with both graphs.
    All terms together are the model of Kalofolias et al. 2014.

    >>> objective = Objective(([0, 1], [0, 1], [3.0, 0.0]), fidelity=0.5)
    >>> objective([[2.0, 0.0], [0.0, 1.0]])
    4.0
    """

    entries: Entries
    graphs: list[Graph | None]

    def __init__(
        self,
        ratings: Any,
        row_graph: Any = None,
        column_graph: Any = None,
        *,
        nuclear: float = 1.0,
        fidelity: float = np.inf,
        row_strength: float = 1.0,
        column_strength: float = 1.0,
        shape: tuple[int, int] | None = None,
    ) -> None:
        self.nuclear, self.fidelity = nuclear, fidelity
        self.strengths = row_strength, column_strength
        if not all(isinstance(w, Real) and 0 <= w < np.inf for w in (nuclear, *self.strengths)):
            raise InputError("nuclear and the strengths must be finite numbers of at least 0.")
        if not (isinstance(fidelity, Real) and fidelity > 0):
            raise InputError(f"fidelity must be a positive number, not {fidelity!r}.")
        self.graphs = [
            None if g is None else in_positions(as_undirected(g)) for g in (row_graph, column_graph)
        ]
        rows, columns, values, own_shape = unpacked(ratings)
        if shape is not None and not (
            np.shape(shape) == (2,) and np.asarray(shape).dtype.kind in "iu"
        ):
            raise InputError(f"shape must be two whole numbers, not {shape!r}.")
        shape = own_shape if shape is None else (shape[0], shape[1])
        sizes = [self._size(side, at, shape) for side, at in enumerate((rows, columns))]
        self.entries = Entries.merged(rows, columns, values, (sizes[0], sizes[1]))

    def _size(self, side: int, positions: np.ndarray, shape: tuple[int, int] | None) -> int:
        word, graph = ("rows", "columns")[side], self.graphs[side]
        if positions.dtype == object or positions.min() < 0:
            raise InputError(f"Number the {word} from 0. MatrixCompleter takes other ids.")
        last = int(positions.max())
        size = shape[side] if shape else graph.n_nodes if graph else last + 1
        if last >= size:
            raise InputError(f"The ratings have {word} up to {last}, of {size}. Count from 0.")
        if graph and graph.n_nodes != size:
            raise InputError(f"There are {size} {word}, and their graph has {graph.n_nodes} nodes.")
        check_memory(100.0 * size, f"{size:,} {word}", "Number them from 0 without gaps.")
        return size

    def laplacians(self) -> list[sparse.csr_array]:
        """μᵣΔᵣ and μcΔc, which are zero without a graph."""
        return [
            strength * graph.laplacian() if graph else sparse.csr_array((size, size))
            for graph, strength, size in zip(
                self.graphs, self.strengths, self.entries.shape, strict=True
            )
        ]

    def __call__(self, matrix: ArrayLike) -> float:
        """The value at a dense matrix; infinite if that breaks an exact constraint."""
        full, known = np.asarray(matrix, float), self.entries
        if full.shape != known.shape:
            raise InputError(f"The matrix has shape {full.shape}, and the ratings {known.shape}.")
        misfit = np.square(full[known.rows, known.columns] - known.values).sum()
        value = self.fidelity * misfit if misfit else 0.0
        for graph, strength, signal in zip(
            self.graphs, self.strengths, (full, full.T), strict=True
        ):
            value += strength * graph.dirichlet_energy(signal).sum() if graph else 0.0
        return float(value + self.nuclear * np.linalg.norm(full, "nuc"))
