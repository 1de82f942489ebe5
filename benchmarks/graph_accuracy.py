"""Test accuracy on Cora's standard split, and over 10 folds of TU sets.

python -m benchmarks.graph_accuracy nodes PLANETOID_FOLDER --seeds 10
python -m benchmarks.graph_accuracy graphs TU_FOLDER... --seeds 3

Test examples that are copies of training ones are scored too, as they are in published figures.
"""

import argparse
import statistics
import time
from functools import partial
from pathlib import Path

import numpy as np
from sklearn.model_selection import StratifiedKFold

import crispgraph as cg
from benchmarks.harness import one_thread, percent, print_table, stored
from crispgraph.formats.graphs.tu import NODE_LABEL


def measured(fit, test):
    start = time.process_time()
    model = fit()
    seconds = time.process_time() - start
    return {"seconds": seconds, "validation": model.validation_score_, "test": test(model)}


def node_run(data, architecture, seed):
    """The test nodes' labels are hidden from `fit`."""
    labels, validation = data.labels_of("train", "validation"), data.labelled("validation")
    model = cg.NodeClassifier(architecture, random_state=seed)
    return measured(
        lambda: model.fit(data.graph, data.features, labels, validation),
        lambda model: model.score(
            data.graph, data.features, data.labels_of("test"), with_copies=True
        ),
    )


def graph_run(data, columns, seed):
    """The mean over 10 stratified folds. Epochs are chosen within each fold's training graphs."""

    def part(rows):
        features = [data.features[row][:, columns] for row in rows]
        return [data.graphs[row] for row in rows], features, data.labels[rows]

    folds = [
        measured(
            lambda rows=taught: cg.GraphClassifier(random_state=seed).fit(*part(rows)),
            lambda model, rows=tested: model.score(*part(rows), with_copies=True),
        )
        for taught, tested in StratifiedKFold(10, shuffle=True, random_state=seed).split(
            data.graphs, data.labels
        )
    ]
    means = {name: statistics.mean(fold[name] for fold in folds) for name in folds[0]}
    return means | {"folds": [fold["test"] for fold in folds]}


def row(key, run, seeds):
    runs = [stored("graph_accuracy", (*key, s), lambda s=s: run(s)) for s in range(seeds)]
    scores = (percent([one[score] for one in runs]) for score in ("validation", "test"))
    return *key, seeds, *scores, f"{statistics.median(one['seconds'] for one in runs):.1f}"


def rows(options):
    for folder in options.folders:
        if options.task == "nodes":
            data = cg.read_graph(folder)
            for name in options.architectures:
                yield row((folder.name, name), partial(node_run, data, name), options.seeds)
        else:
            data = cg.read_graphs(folder)
            # Published figures use the nodes' labels and not their attributes.
            columns = np.char.startswith(data.feature_names, NODE_LABEL)
            yield row((folder.name, "powers"), partial(graph_run, data, columns), options.seeds)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task", choices=["nodes", "graphs"])
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--architectures", nargs="+", default=["gcn", "chebnet", "monet", "auto"])
    parser.add_argument("--seeds", type=int, default=10)
    options = parser.parse_args()
    one_thread()
    header = ["data", "architecture", "seeds", "validation, %", "test, %", "seconds a fit"]
    print_table(header, rows(options))


if __name__ == "__main__":
    main()
