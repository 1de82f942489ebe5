"""Reading one graph with its nodes' data, or a set of graphs, from a file or a folder."""

import glob
import os
import re
from dataclasses import replace

from crispgraph.core.errors import InputError
from crispgraph.core.writing import PathLike
from crispgraph.formats.files import TABLE_SUFFIXES, split_name
from crispgraph.formats.graphs.data import GraphsData, NodeData
from crispgraph.formats.graphs.edge_tables import in_edges, read_edges
from crispgraph.formats.graphs.graph_files import SUFFIXES, read_graph_file
from crispgraph.formats.graphs.joining import joined
from crispgraph.formats.graphs.node_tables import read_nodes
from crispgraph.formats.graphs.planetoid import read_planetoid
from crispgraph.formats.graphs.tu import read_tu

_TABLE = "(" + "|".join(map(re.escape, TABLE_SUFFIXES)) + r")(\.gz)?"
_EDGES = rf"edges{_TABLE}|.+\.cites"
_GRAPH_FILE = ".+(" + "|".join(map(re.escape, SUFFIXES)) + r")(\.gz)?"
_FEATURES = rf"(features|nodes){_TABLE}|.+\.content"
_LABELS = rf"labels{_TABLE}"
_PLANETOID = r"ind\..+\.graph"
_TU = r".+_A\.txt"


def _find(folder: str, pattern: str) -> str | None:
    if not os.path.isdir(folder):
        return None
    try:
        names = sorted(os.listdir(folder))
    except OSError as error:
        raise InputError(f"{folder} cannot be read: {error.strerror}. Check the path.") from error
    found = [name for name in names if re.fullmatch(pattern, name, re.I) and name[0] != "."]
    if len(found) > 1:
        raise InputError(f"{folder} has both {found[0]} and {found[1]}. Keep one in the folder.")
    if not found:
        # PyTorch Geometric downloads into a folder of this name.
        return _find(os.path.join(folder, "raw"), pattern)
    return os.path.join(folder, found[0])


def _edge_file(folder: str) -> str | None:
    return _find(folder, _EDGES) or _find(folder, _GRAPH_FILE)


def files_in(path: PathLike) -> list[str]:
    """The path, and those files of a folder that the readers may open."""
    folder = os.fspath(path)
    found = [_edge_file(folder), _find(folder, _FEATURES), _find(folder, _LABELS)]
    for pattern, ending in ((_PLANETOID, "graph"), (_TU, "A.txt")):
        if first := _find(folder, pattern):
            found += glob.glob(glob.escape(first[: -len(ending)]) + "*")
    return [folder, *filter(None, found)]


def holds_many_graphs(path: PathLike) -> bool:
    return _find(os.fspath(path), _TU) is not None


def read_graphs(folder: PathLike, *, measured: bool = False) -> GraphsData:
    """A TU folder: NAME_A.txt, NAME_graph_indicator.txt and any labels and attributes.

    The labels are the graphs' attributes if they have no others or, with `measured`, by choice.
    """
    edges = _find(os.fspath(folder), _TU)
    if edges is None:
        raise InputError(f"{folder} has no file NAME_A.txt. Give a folder in the TU format.")
    return read_tu(edges[: -len("_A.txt")], measured)


def read_graph(
    path: PathLike,
    features: PathLike | None = None,
    labels: PathLike | None = None,
    directed: bool = False,
    *,
    measured: bool = False,
) -> NodeData:
    """A file of edges, a folder with edges, features and labels, or Planetoid's files.

    Nodes are in the order of the feature table, or else of their first mention.
    With `measured`, the label −1 is always a number, and never means unknown.
    """
    path = os.fspath(path)
    if planetoid := _find(path, _PLANETOID):
        if features or labels or directed:
            raise InputError(f"{path} holds Planetoid files, which are complete. Give only that.")
        return read_planetoid(planetoid[: -len(".graph")])
    edges = _edge_file(path) if os.path.isdir(path) else path
    if edges is None:
        raise InputError(
            f"{path} holds no single graph. Give a table of edges, or a folder with edges.csv or "
            "Planetoid's ind.NAME.* files."
        )
    features, labels = features or _find(path, _FEATURES), labels or _find(path, _LABELS)

    notes: list[str] = []
    table, listed = read_graph_file(edges, notes) or (None, None)

    def is_node(id: str) -> bool:
        return id in {*table.sources.names, *table.targets.names} if table else in_edges(edges, id)

    described = read_nodes(os.fspath(features), True, is_node, notes) if features else listed
    labelled = described if described and described.labels else listed
    if labels:
        labelled = read_nodes(os.fspath(labels), False, is_node, notes)
    if not table:
        nodes = described or labelled
        table = read_edges(edges, set(nodes.ids if nodes else ()), notes, with_features=True)
    if split_name(edges)[1] == ".cites":
        # These files name the cited paper first.
        table = replace(table, sources=table.targets, targets=table.sources)
    return joined(table, described, labelled, directed, measured, notes)
