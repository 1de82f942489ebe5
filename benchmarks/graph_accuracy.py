"""Test accuracy on sets of nodes and, over 10 folds, on TU sets, beside plain baselines.

python -m benchmarks.graph_accuracy nodes PLANETOID_FOLDER --seeds 10
python -m benchmarks.graph_accuracy pages GEOM_GCN_FOLDER --sets texas wisconsin cornell
python -m benchmarks.graph_accuracy roles --seeds 10
python -m benchmarks.graph_accuracy graphs TU_FOLDER... --seeds 3

Test examples that are copies of training ones are scored too, as they are in published figures.
"""

import argparse
import statistics
import time
from functools import partial
from pathlib import Path

import numpy as np
from scipy import sparse
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold

import crispgraph as cg
from benchmarks import role_graphs
from benchmarks.harness import one_thread, percent, print_table, stored
from crispgraph.formats.graphs.tu import NODE_LABEL

ROLES = (role_graphs.motifs, role_graphs.traffic, role_graphs.chain)


def measured(fit, test):
    start = time.process_time()
    model = fit()
    seconds = time.process_time() - start
    return {"seconds": seconds, "validation": model.validation_score_, "test": test(model)}


def plain_score(graph, features, labels, split):
    """Logistic regression on the features or, without any, a forest on the degrees.

    Validation chooses its strength, or the size of its leaves.
    """
    if features is None:
        features = np.column_stack([graph.adjacency.sum(axis=axis) for axis in (0, 1)])
        models = [
            RandomForestClassifier(30, min_samples_leaf=n, random_state=0) for n in (1, 4, 16)
        ]
    else:
        models = [LogisticRegression(C=c, max_iter=1000) for c in (0.1, 1, 10, 100)]
    taught, checked, tested = ((features[rows], labels[rows]) for rows in split)
    best = max((model.fit(*taught) for model in models), key=lambda model: model.score(*checked))
    return best.score(*tested)


def node_run(load, architecture, seed):
    """The test nodes' labels are hidden from `fit`, and the validation nodes never train."""
    graph, features, labels, split = load(seed)
    known = labels.astype(object)
    known[np.setdiff1d(np.arange(len(labels)), np.append(*split[:2]))] = None
    return {"baseline": plain_score(graph, features, labels, split)} | measured(
        lambda: cg.NodeClassifier(architecture, random_state=seed).fit(
            graph, features, known, split[1]
        ),
        lambda model: model.score(graph, features, labels, split[2], with_copies=True),
    )


def planetoid(folder, seed):
    data = cg.read_graph(folder)
    split = [data.labelled(name) for name in ("train", "validation", "test")]
    return data.graph, data.features, data.labels, split


def pages(folder, name, seed):
    """A directed set of Pei et al. 2020, in the split with the seed's number."""
    files = folder / "new_data" / name
    lines = (files / "out1_node_feature_label.txt").read_text().splitlines()[1:]
    rows = sorted((line.split("\t") for line in lines), key=lambda row: int(row[0]))
    features = sparse.csr_array(np.array([row[1].split(",") for row in rows], float))
    edges = np.unique(np.loadtxt(files / "out1_graph_edges.txt", int, skiprows=1), axis=0)
    with np.load(folder / "splits" / f"{name}_split_0.6_0.2_{seed}.npz") as masks:
        split = [np.flatnonzero(masks[f"{part}_mask"]) for part in ("train", "val", "test")]
    graph = cg.Graph.from_edges(edges, n_nodes=len(rows), directed=True)
    return graph, features, np.array([row[2] for row in rows]), split


def roles(make, seed):
    """A quarter of the nodes train, and a quarter validate."""
    graph, labels = make(seed)
    order = np.random.default_rng(seed).permutation(len(labels))
    return graph, None, labels, np.split(order, [len(order) // 4, len(order) // 2])


def graph_run(data, columns, seed):
    """The mean over 10 stratified folds. All is chosen within each fold's training graphs.

    The baseline is a forest on the counts of each graph's node labels.
    """

    def part(rows):
        features = [data.features[row][:, columns] for row in rows]
        return [data.graphs[row] for row in rows], features, data.labels[rows]

    def fold(taught, tested):
        forest = RandomForestClassifier(50, min_samples_leaf=3, random_state=seed)
        forest.fit(counts[taught], data.labels[taught])
        return {"baseline": forest.score(counts[tested], data.labels[tested])} | measured(
            lambda: cg.GraphClassifier(random_state=seed).fit(*part(taught)),
            lambda model: model.score(*part(tested), with_copies=True),
        )

    counts = np.array([own[:, columns].sum(axis=0) for own in data.features])
    dealer = StratifiedKFold(10, shuffle=True, random_state=seed)
    folds = [fold(*rows) for rows in dealer.split(data.graphs, data.labels)]
    means = {name: statistics.mean(fold[name] for fold in folds) for name in folds[0]}
    return means | {"folds": [fold["test"] for fold in folds]}


def row(key, run, seeds):
    runs = [stored("graph_accuracy", (*key, s), lambda s=s: run(s)) for s in range(seeds)]
    scores = (percent([one[score] for one in runs]) for score in ("validation", "test", "baseline"))
    return *key, seeds, *scores, f"{statistics.median(one['seconds'] for one in runs):.1f}"


def node_sets(options):
    if options.task == "roles":
        return {make.__name__: partial(roles, make) for make in ROLES}
    if options.task == "pages":
        return {name: partial(pages, options.folders[0], name) for name in options.sets}
    return {folder.name: partial(planetoid, folder) for folder in options.folders}


def rows(options):
    if options.task != "graphs":
        for name, load in node_sets(options).items():
            for kind in options.architectures:
                yield row((name, kind), partial(node_run, load, kind), options.seeds)
        return
    for folder in options.folders:
        data = cg.read_graphs(folder)
        # Published figures use the nodes' labels and not their attributes.
        columns = np.char.startswith(data.feature_names, NODE_LABEL)
        yield row((folder.name, "auto"), partial(graph_run, data, columns), options.seeds)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task", choices=["nodes", "pages", "roles", "graphs"])
    parser.add_argument("folders", nargs="*", type=Path)
    parser.add_argument("--sets", nargs="+", default=["texas", "wisconsin", "cornell"])
    parser.add_argument("--architectures", nargs="+", default=["auto"])
    parser.add_argument("--seeds", type=int, default=10)
    options = parser.parse_args()
    one_thread()
    scores = ["validation, %", "test, %", "baseline's test, %"]
    print_table(["data", "architecture", "seeds", *scores, "seconds a fit"], rows(options))


if __name__ == "__main__":
    main()
