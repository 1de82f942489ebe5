"""What the graph commands share: reading their data, and not overwriting it."""

from pathlib import Path

from crispgraph.cli.output import note
from crispgraph.core.errors import InputError
from crispgraph.formats.graphs.data import GraphsData, NodeData
from crispgraph.formats.graphs.reading import files_in, holds_many_graphs, read_graph, read_graphs


def inputs_of(data: Path, *others: Path | None) -> list[Path | None]:
    return [*map(Path, files_in(data)), *others]


def read_data(
    path: Path,
    features: Path | None = None,
    labels: Path | None = None,
    directed: bool = False,
    measured: bool = False,
) -> NodeData | GraphsData:
    data: NodeData | GraphsData
    if not holds_many_graphs(path):
        data = read_graph(path, features, labels, directed, measured=measured)
    elif features or labels or directed:
        raise InputError(f"{path} is a TU folder, which is complete. Give only the folder.")
    else:
        data = read_graphs(path, measured=measured)
    note(*data.notes)
    return data
