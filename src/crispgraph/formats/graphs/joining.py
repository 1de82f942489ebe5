"""Joining a graph's edges with its nodes' features and labels, by their ids."""

from collections.abc import Iterable

import numpy as np

from crispgraph.core.errors import blaming
from crispgraph.formats.graphs.data import NodeData
from crispgraph.formats.graphs.edge_tables import EdgeTable
from crispgraph.formats.graphs.labels import has_fractions_or_negatives
from crispgraph.formats.graphs.leaks import columns_holding
from crispgraph.formats.graphs.node_tables import NodeTable
from crispgraph.formats.words import word_key
from crispgraph.graph.adjacency import from_ends, mirrored
from crispgraph.graph.features import NamedFeatures, category_of
from crispgraph.graph.graph import Graph


def joined(
    edges: EdgeTable,
    described: NodeTable | None,
    labelled: NodeTable | None,
    directed: bool,
    measured: bool,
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
    if labelled and labelled.labels:
        measured = measured or has_fractions_or_negatives(labelled.labels)
    labels, splits = _labels(labelled, described, number, measured, notes)
    ids = list(number)
    notes += _lookalikes("ids", ids) + _lookalikes("labels", filter(None, labels))
    if len(alone := np.flatnonzero(np.bincount(ends, minlength=len(ids)) == 0)):
        notes.append(f"Nodes in no edge: {len(alone):,}, such as {ids[alone[0]]!r}.")

    matrix = from_ends(ends.reshape(-1, 2).T, edges.weights, len(ids))
    with blaming(edges.table.source):
        keeps_direction = directed if edges.directed is None else edges.directed
        adjacency = matrix if keeps_direction else mirrored(matrix, edges.weights is not None, ids)
        graph = Graph(adjacency, ids, edges.directed is None and adjacency.nnz > matrix.nnz)
        if edges.features is not None:
            graph = graph.with_edge_features(ends.reshape(-1, 2), edges.features)
    if edges.weights is not None and (edges.weights < 0).any():
        place = edges.table.body.place(int((edges.weights < 0).argmax()))
        notes.append(f"{edges.table.source}, {place}: the weight is negative.")
    if repeats := np.count_nonzero(np.diff(np.sort(ends[::2] * len(ids) + ends[1::2])) == 0):
        notes.append(f"{edges.table.source}: {repeats:,} edges are repeats, whose weights add up.")

    features = None
    if described and described.features is not None:
        values = np.empty((len(ids), described.features.shape[1]))
        values[[number[id] for id in described.ids]] = described.features
        features = NamedFeatures.of(values, described.features.names, graph.ids)
        if labelled and labelled.labels:
            features = _without_labels(features, labels, described, labelled, measured, notes)
    names = None if features is None else features.names
    return NodeData(graph, ids, features, names, labels, splits, notes)


def _without_labels(
    features: NamedFeatures,
    labels: np.ndarray,
    described: NodeTable,
    labelled: NodeTable,
    measured: bool,
    notes: list[str],
) -> NamedFeatures | None:
    def listed(columns: list[int]) -> str:
        names = features.names
        own = (
            repr(category_of(names[c]) or names[c]) if names else f"feature {c + 1}"
            for c in columns
        )
        return f"{described.table.source}: {', '.join(dict.fromkeys(own))}"

    columns, doubtful = columns_holding(features, labels.tolist(), labelled.label_name, measured)
    if doubtful:
        notes.append(f"{listed(doubtful)} tells the labels exactly. Remove it if it is their copy.")
    if not columns:
        return features
    notes.append(
        f"{listed(columns)} holds the labels of {labelled.table.source}, so it is not learned from."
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
    measured: bool,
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
        if "-1" in words and not measured:
            notes.append(f"{source}: the label -1 means unknown. Rename it if it is a class.")

    labels = np.full(len(number), None, dtype=object)
    splits = np.full(len(number), "train", dtype=object)
    if labelled and labelled.labels:
        for row in rows:
            label = labelled.labels[row]
            labels[number[labelled.ids[row]]] = None if label == "-1" and not measured else label
    for table in (described, labelled):
        if table and table.splits:
            for id, split in zip(table.ids, table.splits, strict=True):
                splits[number[id]] = split
    return labels, splits
