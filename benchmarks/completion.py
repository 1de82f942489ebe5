"""Accuracy of matrix completion on the five sets of Monti et al. 2017.

CRISPGRAPH_RATINGS=mgcnn/Data python -m benchmarks.completion --seeds 5
"""

import argparse
import os
import statistics
import time
from functools import partial
from pathlib import Path

import h5py
import numpy as np
from scipy import sparse

import crispgraph as cg
from benchmarks.harness import one_thread, print_table, stored
from crispgraph.completion.data.indexing import indexed
from crispgraph.completion.sampling.biases import fit_biases
from crispgraph.completion.sampling.rating_model import limits_of
from crispgraph.completion.sampling.strengths import Validation

# The file, and its graphs of rows and of columns.
SETS = {
    "MovieLens-100K": ("movielens/split_1.mat", "W_users", "W_movies"),
    "Douban": ("douban/training_test_dataset.mat", "W_users", None),
    "Flixster": ("flixster/training_test_dataset_10_NNs.mat", "W_users", "W_movies"),
    "YahooMusic": ("yahoo_music/training_test_dataset_10_NNs.mat", None, "W_tracks"),
    "synthetic Netflix": ("synthetic_netflix/synthetic_netflix.mat", "Wrow", "Wcol"),
}


def read(name):
    """Training ratings, test ratings and the two graphs."""
    path, *graphs = SETS[name]
    with h5py.File(Path(os.environ["CRISPGRAPH_RATINGS"]) / path) as file:

        def matrix(key):
            if isinstance(node := file[key], h5py.Dataset):
                return node[:].T
            shape = int(node.attrs["MATLAB_sparse"]), len(node["jc"]) - 1
            return sparse.csc_array((node["data"], node["ir"], node["jc"]), shape).toarray()

        values, places = matrix("M"), [matrix(key).nonzero() for key in ("Otraining", "Otest")]
        train, test = ((*at, values[at].astype(float)) for at in places)
        return train, test, [key and cg.Graph(matrix(key)) for key in graphs]


def rmse(predicted, test):
    return float(np.sqrt(np.mean((predicted - test[2]) ** 2)))


def biases_only(train, test):
    entries, ids, _, held_out = indexed(train, {}, validation=0.1)
    limits = limits_of(entries.values)
    model = fit_biases(entries, Validation(entries, held_out, limits, 0).best_biases()[1])
    return rmse(model.at(ids[0].find(test[0]), ids[1].find(test[1])).clip(*limits), test)


def run(train, test, graphs, seed):
    start = time.process_time()
    model = cg.MatrixCompleter(random_state=seed).fit(train, *graphs)
    took = time.process_time() - start
    error = rmse(model.predict(*test[:2]), test)
    return {"rmse": error, "seconds": took, "strengths": list(model.strengths_.values())}


def shuffled(graph):
    """The same graph between the wrong nodes."""
    order = np.random.default_rng(0).permutation(graph.n_nodes)
    return cg.Graph(graph.adjacency[order][:, order])


def spread(runs):
    errors = [one["rmse"] for one in runs]
    digits = 2 if errors[0] > 10 else 4
    deviation = f" ± {statistics.stdev(errors):.{digits}f}" if len(errors) > 1 else ""
    return f"{statistics.mean(errors):.{digits}f}{deviation}"


def accuracy_row(name, seeds):
    train, test, graphs = read(name)
    cg.MatrixCompleter(sweeps=1).fit(train, *graphs)  # compiles
    variants = {"none": [], "shuffled": [g and shuffled(g) for g in graphs], "given": graphs}
    runs = {
        variant: [
            stored("completion", (name, variant, seed), partial(run, train, test, used, seed))
            for seed in range(seeds)
        ]
        for variant, used in variants.items()
    }
    strengths = " ".join("/".join(f"{s:g}" for s in one["strengths"]) for one in runs["given"])
    took = statistics.median(one["seconds"] for one in runs["given"])
    baseline = spread([{"rmse": biases_only(train, test)}])
    return name, baseline, *map(spread, runs.values()), strengths, f"{took:.1f}"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=5)
    seeds = parser.parse_args().seeds
    one_thread()
    errors = ["biases only", "no graphs", "shuffled graphs", "default"]
    rows = (accuracy_row(name, seeds) for name in SETS)
    print_table(["data", *errors, "strengths by seed", "CPU seconds a fit"], rows)
