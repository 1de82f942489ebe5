"""Reading one graph with its nodes' data, or a set of graphs, from a file or a folder."""

import glob
import os
import re
from collections.abc import Iterable
from functools import partial

import numpy as np

from crispgraph.core.errors import InputError
from crispgraph.core.writing import PathLike
from crispgraph.formats.files import TABLE_SUFFIXES, split_name
from crispgraph.formats.graphs.data import GraphsData, NodeData
from crispgraph.formats.graphs.labels import columns_holding
from crispgraph.formats.graphs.planetoid import read_planetoid
from crispgraph.formats.graphs.tables import EdgeTable, NodeTable, in_edges, read_edges, read_nodes
from crispgraph.formats.graphs.tu import read_tu
from crispgraph.formats.words import word_key
from crispgraph.graph.adjacency import from_ends, mirrored
from crispgraph.graph.features import NamedFeatures
from crispgraph.graph.graph import Graph

_TABLE = "(" + "|".join(map(re.escape, TABLE_SUFFIXES)) + ")"
_EDGES = rf"edges{_TABLE}|.+\.cites"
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


def files_in(path: PathLike) -> list[str]:
    """The path, and those files of a folder that the readers may open."""
    folder = os.fspath(path)
    found = [_find(folder, pattern) for pattern in (_EDGES, _FEATURES, _LABELS)]
    for pattern, ending in ((_PLANETOID, "graph"), (_TU, "A.txt")):
        if first := _find(folder, pattern):
            found += glob.glob(glob.escape(first[: -len(ending)]) + "*")
    return [folder, *filter(None, found)]


def holds_many_graphs(path: PathLike) -> bool:
    return _find(os.fspath(path), _TU) is not None


def read_graphs(folder: PathLike) -> GraphsData:
    """A TU folder: NAME_A.txt, NAME_graph_indicator.txt and any labels and attributes."""
    edges = _find(os.fspath(folder), _TU)
    if edges is None:
        raise InputError(f"{folder} has no file NAME_A.txt. Give a folder in the TU format.")
    return read_tu(edges[: -len("_A.txt")])


def read_graph(
    path: PathLike,
    features: PathLike | None = None,
    labels: PathLike | None = None,
    directed: bool = False,
) -> NodeData:
    """A table of edges, a folder of tables named edges, features and labels, or Planetoid's files.

    Nodes are in the order of the feature table, or else of their first mention.
    """
    path = os.fspath(path)
    if planetoid := _find(path, _PLANETOID):
        if features or labels or directed:
            raise InputError(f"{path} holds Planetoid files, which are complete. Give only that.")
        return read_planetoid(planetoid[: -len(".graph")])
    edges = _find(path, _EDGES) if os.path.isdir(path) else path
    if edges is None:
        raise InputError(
            f"{path} holds no single graph. Give a table of edges, or a folder with edges.csv or "
            "Planetoid's ind.NAME.* files."
        )
    features, labels = features or _find(path, _FEATURES), labels or _find(path, _LABELS)

    notes: list[str] = []
    is_node = partial(in_edges, edges)
    described = read_nodes(os.fspath(features), True, is_node, notes) if features else None
    labelled = read_nodes(os.fspath(labels), False, is_node, notes) if labels else described
    nodes = described or labelled
    table = read_edges(edges, set(nodes.ids if nodes else ()), notes)
    if split_name(edges)[1] == ".cites":
        # These files name the cited paper first.
        table = EdgeTable(table.table, table.targets, table.sources, table.weights, table.first_row)
    return _joined(table, described, labelled, directed, notes)


def _joined(
    edges: EdgeTable,
    described: NodeTable | None,
    labelled: NodeTable | None,
    directed: bool,
    notes: list[str],
) -> NodeData:
    ids = list(dict.fromkeys(described.ids if described else _by_first_mention(edges)))
    number = {id: position for position, id in enumerate(ids)}
    ends = np.column_stack([edges.sources.numbered(number), edges.targets.numbered(number)]).ravel()
    if described and (ends < 0).any():
        first = int(ends.argmin())
        stranger = (edges.sources, edges.targets)[first % 2].words()[first // 2]
        raise edges.table.error(
            first // 2 + edges.first_row,
            f"node {stranger!r} is not in {described.table.source}. "
            "Add its row there, or correct the id.",
        )
    labels, splits = _labels(labelled, described, number, notes)
    ids = list(number)
    notes += _lookalikes("ids", ids) + _lookalikes("labels", filter(None, labels))
    if len(alone := np.flatnonzero(np.bincount(ends, minlength=len(ids)) == 0)):
        notes.append(f"Nodes in no edge: {len(alone):,}, such as {ids[alone[0]]!r}.")

    matrix = from_ends(ends.reshape(-1, 2).T, edges.weights, len(ids))
    try:
        adjacency = matrix if directed else mirrored(matrix, edges.weights is not None, ids)
        graph = Graph(adjacency, ids, mirrored=adjacency.nnz > matrix.nnz)
    except InputError as error:
        raise InputError(f"{edges.table.source}: {error}") from error
    if edges.weights is not None and (edges.weights < 0).any():
        place = edges.table.body.place(int((edges.weights < 0).argmax()))
        notes.append(f"{edges.table.source}, {place}: the weight is negative.")
    if repeats := np.count_nonzero(np.diff(np.sort(ends[::2] * len(ids) + ends[1::2])) == 0):
        notes.append(f"{edges.table.source}: {repeats:,} edges are repeats, whose weights add up.")

    features = None
    if described and described.features is not None:
        values = np.empty((len(ids), described.features.shape[1]))
        values[[number[id] for id in described.ids]] = described.features
        features = NamedFeatures.of(values, described.feature_names, graph.ids)
        if labelled and labelled.labels:
            features = _without_labels(features, labels, described, labelled, notes)
    names = None if features is None else features.names
    return NodeData(graph, ids, features, names, labels, splits, notes)


def _without_labels(
    features: NamedFeatures,
    labels: np.ndarray,
    described: NodeTable,
    labelled: NodeTable,
    notes: list[str],
) -> NamedFeatures | None:
    if not (columns := columns_holding(features, labels.tolist(), labelled.label_name)):
        return features
    names = (repr(features.names[c]) if features.names else f"feature {c + 1}" for c in columns)
    notes.append(
        f"{described.table.source}: {', '.join(names)} holds the labels of "
        f"{labelled.table.source}, so it is not learned from."
    )
    return features.without(columns) if len(columns) < features.shape[1] else None


def _by_first_mention(edges: EdgeTable) -> list[str]:
    sides = edges.sources, edges.targets
    rows = [np.unique(side.codes, return_index=True)[1] for side in sides]
    names = np.array(edges.sources.names + edges.targets.names, object)
    return names[np.argsort(np.concatenate(rows), kind="stable")].tolist()


def _lookalikes(what: str, words: Iterable[str]) -> list[str]:
    seen: dict[str, str] = {}
    for word in dict.fromkeys(words):
        if (twin := seen.setdefault(word_key(word), word)) != word:
            return [f"The {what} {twin!r} and {word!r} count as two. If they are one, spell it so."]
    return []


def _labels(
    labelled: NodeTable | None,
    described: NodeTable | None,
    number: dict[str, int],
    notes: list[str],
) -> tuple[np.ndarray, np.ndarray]:
    """Each node's label and split. Without a feature table, labels may add isolated nodes."""
    rows: list[int] = []
    if labelled and labelled.labels:
        source, words = labelled.table.source, labelled.labels
        rows = list(range(len(words)))
        if (
            not labelled.table.header
            and labelled.ids[0] not in number
            and words[0] not in words[1:]
        ):
            notes.append(f"{source}: took {labelled.ids[0]!r} and {words[0]!r} for column names.")
            del rows[0]
        strangers = [row for row in rows if labelled.ids[row] not in number]
        if strangers and (described or len(strangers) == len(rows)):
            home = described.table.source if described else "any edge"
            complaint = f"node {labelled.ids[strangers[0]]!r} is not in {home}. Correct the id."
            raise labelled.table.error(strangers[0], complaint)
        for row in strangers:
            number.setdefault(labelled.ids[row], len(number))
        if "-1" in words:
            notes.append(f"{source}: the label -1 means unknown. Rename it if it is a class.")

    labels = np.full(len(number), None, dtype=object)
    splits = np.full(len(number), "train", dtype=object)
    if labelled and labelled.labels:
        for row in rows:
            label = labelled.labels[row]
            labels[number[labelled.ids[row]]] = None if label == "-1" else label
    for table in (described, labelled):
        if table and table.splits:
            for id, split in zip(table.ids, table.splits, strict=True):
                splits[number[id]] = split
    return labels, splits
