"""Time and memory of the default `MatrixCompleter` on large synthetic matrices with both graphs.

python -m benchmarks.completion_scale --millions 1 3 10
"""

import argparse
import os
import resource
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context

import numpy as np
from threadpoolctl import threadpool_limits

import crispgraph as cg
from benchmarks.harness import print_table
from crispgraph.completion.factors import products

GROUPS, RANK, NOISE, FRIENDS, TESTED = 200, 5, 0.5, 5, 100_000


def side(nodes, random):
    """Factors near those of each node's group, and a graph within the groups, in no order."""
    members = random.permutation(nodes).reshape(GROUPS, -1)
    factors = random.normal(0, 0.3, (nodes, RANK))
    factors[members] += random.normal(0, 0.6, (GROUPS, 1, RANK))
    pairs = [(members.ravel(), random.permuted(members, axis=1).ravel()) for _ in range(FRIENDS)]
    return factors, cg.Graph.from_edges(np.concatenate(pairs, axis=1).T, n_nodes=nodes)


def problem(rows, columns, ratings, seed=0):
    random, count = np.random.default_rng(seed), ratings + TESTED
    (left, row_graph), (right, column_graph) = side(rows, random), side(columns, random)
    # Squaring makes some columns far more popular than others.
    at = (
        random.integers(len(left), size=count),
        (len(right) * random.random(count) ** 2).astype(int),
    )
    ratings = *at, 3 + products(left, right, *at) + random.normal(0, NOISE, count)
    train, test = [part[TESTED:] for part in ratings], [part[:TESTED] for part in ratings]
    return train, test, (row_graph, column_graph)


def measure(millions, threads):
    """In a process of its own, whose peak memory includes the data."""
    cg.MatrixCompleter().fit(([0, 1], [0, 1], [1, 2]), np.ones((2, 2)))  # compiles
    threadpool_limits(threads)
    os.environ["OMP_NUM_THREADS"] = str(threads)
    train, test, graphs = problem(millions * 10**5, millions * 10**4, millions * 10**6)
    start, began = time.process_time(), time.perf_counter()
    model = cg.MatrixCompleter().fit(train, *graphs)
    took, edges = time.process_time() - start, sum(graph.n_edges for graph in graphs)
    waited = time.perf_counter() - began
    error = np.sqrt(np.mean((model.predict(*test[:2]) - test[2]) ** 2))
    scores = (model.validation_[key] for key in ("rmse", "without_graphs", "biases_only"))
    return (
        f"{len(train[0]):,}",
        " × ".join(f"{graph.n_nodes:,}" for graph in graphs),
        f"{edges:,}",
        f"{waited:.0f}",
        f"{took:.0f}",
        f"{1e6 * took / (len(train[0]) + edges):.1f}",
        f"{resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9:.2f}",
        f"{error:.3f}",
        " / ".join(f"{score:.3f}" for score in scores),
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--millions", type=int, nargs="+", default=[1, 3, 10])
    parser.add_argument("--threads", type=int, default=1)
    given = parser.parse_args()
    header = ["ratings", "matrix", "edges", "seconds", "CPU seconds", "µs a rating or edge"]
    header += ["peak GB", "test RMSE", "validation: default / no graphs / biases"]
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        print_table(header, pool.map(partial(measure, threads=given.threads), given.millions))
