"""What a linear model sees of a whole graph: tables pooled over its nodes.

A view has a table's name, perhaps followed by " leaves". Model files hold these names.
"""

from dataclasses import dataclass, field

import numpy as np

from crispgraph.graph_learning.data.edges import messages
from crispgraph.graph_learning.data.examples import Examples
from crispgraph.graph_learning.data.targets import Split, Targets
from crispgraph.graph_learning.linear.contest import LinearContest
from crispgraph.graph_learning.linear.expansion import Expansion
from crispgraph.graph_learning.linear.ridge import SAMPLE, Evidence
from crispgraph.graph_learning.linear.structure import structure_of
from crispgraph.graph_learning.linear.views import Factor, View

BASELINES = ("features", "structure")
LEAVES = " leaves"


@dataclass(frozen=True)
class GraphViews:
    """`signal` starts with each node's scaled features."""

    examples: Examples
    signal: np.ndarray
    both_ways: bool
    expansion: Expansion
    _tables: dict[str, np.ndarray] = field(default_factory=dict)

    def __getitem__(self, name: str) -> View:
        table = name.removesuffix(LEAVES)
        if table not in self._tables:
            self._tables[table] = self._table(table)
        code = self.expansion.standardised if name == table else self.expansion.leaves
        return View(Factor(code(name, self._tables[table])))

    def _table(self, name: str) -> np.ndarray:
        """The size, the means and the sums. Of the structure, also the extremes."""
        examples, extremes = self.examples, []
        starts, sizes = examples.starts, examples.union.sizes[:, None]
        columns = self.signal[:, : examples.nodes.shape[1]]
        if name == "structure":
            logarithms = structure_of(examples.union).astype(np.float64)
            extremes = [end.reduceat(logarithms, starts) for end in (np.minimum, np.maximum)]
            columns = np.hstack([logarithms, np.expm1(logarithms)])
        elif name == "edges":
            edges = self.expansion.standardised("edge", np.asarray(examples.edges))
            # With a constant, the sums can tell how many edges of a kind there are.
            edges = np.column_stack([edges, np.ones(len(edges), edges.dtype)])
            columns = messages(examples.union, edges, columns, self.both_ways)
        sums = np.add.reduceat(columns, starts, dtype=np.float64)
        return np.hstack([sizes, np.log(sizes), sums / sizes, sums, *extremes]).astype(np.float32)


def graph_contest(
    views: GraphViews, targets: Targets, splits: list[Split], random: np.random.Generator
) -> LinearContest:
    has = {
        "features": views.examples.nodes.shape[1] > 0,
        "structure": True,
        "edges": views.examples.edges is not None,
    }
    groups = {table: [table, table + LEAVES] for table in has if has[table]}
    sample = np.sort(random.permutation(splits[0].taught)[:SAMPLE])
    made = {name: views[name] for group in groups.values() for name in group}
    baselines = {name: groups.get(name, []) for name in BASELINES}
    return LinearContest(Evidence(made, targets.matrix, sample), baselines, targets, splits)
