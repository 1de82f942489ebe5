"""Speed and memory against PyTorch Geometric and PyGSP, on one thread.

python -m benchmarks.graph_speed layers --nodes 1000 10000 100000
python -m benchmarks.graph_speed cora PLANETOID_FOLDER
python -m benchmarks.graph_speed spectrum PLANETOID_FOLDER
"""

import argparse
import json
import logging
import os
import statistics
import subprocess
import sys
import warnings
from pathlib import Path

import numpy as np
import pygsp
import torch
import torch_geometric.nn as pyg
from scipy.sparse.csgraph import connected_components
from torch.nn.functional import cross_entropy, dropout
from torch_geometric.utils import to_torch_csr_tensor

import crispgraph as cg
from benchmarks.harness import one_thread, print_table, race, seconds
from crispgraph.graph_learning.features import Scaling

TERMS = 5
EIGENPAIRS = 128


def cloud(nodes, dimensions=2):
    """Random points, numbered at random, each joined to its 8 nearest: about 9.3 neighbours."""
    return cg.Graph.from_points(np.random.default_rng(0).random((nodes, dimensions)))


def layer_step(layer, side, graph, channels):
    """One forward and backward pass, with gradients for the input and the weights."""
    if side == "ours":
        module = {"cheb": cg.nn.ChebConv, "monet": cg.nn.MoNetConv}[layer]
        module, arguments = module(channels, channels, TERMS), [graph]
    else:
        ends = torch.from_numpy(graph.edge_index)
        if layer == "cheb":
            module = pyg.ChebConv(channels, channels, TERMS)
            arguments = [ends, torch.from_numpy(graph.edge_weight).float()]
        else:
            module = pyg.GMMConv(channels, channels, dim=2, kernel_size=TERMS)
            arguments = [ends, ends[0].bincount().float().rsqrt()[ends.flip(0).T].contiguous()]
    signal = torch.randn(graph.n_nodes, channels, requires_grad=True)
    gradient = torch.randn(graph.n_nodes, channels)
    inputs = [signal, *module.parameters()]
    return lambda: torch.autograd.grad(module(signal, *arguments), inputs, gradient)


def peak_megabytes(layer, side, nodes, channels):
    """The rise in resident memory over a first pass, which includes building our operators."""

    def status(name):
        lines = Path("/proc/self/status").read_text().splitlines()
        return next(int(line.split()[1]) for line in lines if line.startswith(name)) / 1000

    layer_step(layer, side, cloud(300), channels)()
    step = layer_step(layer, side, cloud(nodes), channels)
    Path("/proc/self/clear_refs").write_text("5")
    before = status("VmRSS")
    step()
    return status("VmHWM") - before


def memory_in_fresh_process(layer, nodes, channels):
    """With malloc told to hand large blocks back, so that resident memory is memory in use."""
    words = [sys.executable, "-m", "benchmarks.graph_speed", f"memory-{layer}"]
    words += ["--nodes", str(nodes), "--channels", str(channels)]
    settings = os.environ | {"MALLOC_MMAP_THRESHOLD_": "16384"}
    return json.loads(subprocess.run(words, env=settings, check=True, capture_output=True).stdout)


def layer_rows(sizes, layers, channels):
    for nodes in sizes:
        for layer in layers:
            graph = cloud(nodes)
            layer_step(layer, "ours", cloud(300), channels)()  # loads the compiled kernels
            steps = [layer_step(layer, side, graph, channels) for side in ("ours", "pyg")]
            # Several passes a turn, as in training: each side then runs with its own warm cache.
            passes, first = max(10_000 // nodes, 1), seconds(steps[0])
            turns = [lambda step=step, n=passes: [step() for _ in range(n)] for step in steps]
            ours, peer = (t / passes for t in race(turns, rounds=15 if nodes < 10**5 else 3))
            del steps, turns
            small, large = memory_in_fresh_process(layer, nodes, channels)
            times = (f"{1000 * t:,.2f}" for t in (first, ours, peer))
            memory = f"{small:,.1f}", f"{large:,.1f}", f"{small / large:.2f}"
            yield layer, f"{nodes:,}", *times, f"{peer / ours:.1f}×", *memory


def cora_rows(folder):
    """200 epochs of the published GCN, set-up included, each side in a plain training loop."""
    data = cg.read_graph(folder)
    features = Scaling.suited_to(data.features)(data.features)
    dense, ends = torch.from_numpy(features.toarray()), torch.from_numpy(data.graph.edge_index)
    labels, rows = torch.tensor(data.labels.astype(int)), torch.tensor(data.labelled("train"))

    def fit(first, second, graph, dropped):
        optimizer = torch.optim.Adam(
            [*first.parameters(), *second.parameters()], 0.01, weight_decay=5e-4, fused=True
        )
        for _ in range(200):
            scores = second(dropout(first(dropped(), graph).relu(), 0.5), graph)
            cross_entropy(scores[rows], labels[rows]).backward()
            optimizer.step()
            optimizer.zero_grad()

    def ours():
        layers = cg.nn.GCNConv(dense.shape[1], 16), cg.nn.GCNConv(16, 7)
        signal = cg.nn.SparseMatrix.of(features)
        fit(*layers, cg.Graph(data.graph.adjacency), lambda: signal.dropout(0.5))

    def peer(dropped):
        layers = pyg.GCNConv(dense.shape[1], 16, cached=True), pyg.GCNConv(16, 7, cached=True)
        fit(*layers, to_torch_csr_tensor(ends), dropped)

    csr = dense.to_sparse_csr()

    def sparse_dropout():
        values = dropout(csr.values(), 0.5)
        return torch.sparse_csr_tensor(csr.crow_indices(), csr.col_indices(), values, csr.shape)

    modes = {
        "sparse features": sparse_dropout,
        "dense features, no dropout on them": lambda: dense,
        "dense features with dropout": lambda: dropout(dense, 0.5),
    }
    own, *others = race([ours, *(lambda d=d: peer(d) for d in modes.values())], rounds=3)
    for mode, other in zip(modes, others, strict=True):
        yield mode, f"{own:.2f}", f"{other:.2f}", f"{other / own:.1f}×"


def spectrum_rows(folder):
    cora = cg.read_graph(folder).graph.adjacency
    component = connected_components(cora)[1]
    inside = np.flatnonzero(component == np.bincount(component).argmax())
    cases = {
        "points in a square": [cloud(n).adjacency for n in (1000, 10_000, 30_000)],
        "points in a cube": [cloud(10_000, 3).adjacency],
        "points in 10 dimensions": [cloud(10_000, 10).adjacency],
        "Cora's largest component": [cora[inside][:, inside]],
    }
    for name, matrices in cases.items():
        for matrix in matrices:
            yield name, f"{matrix.shape[0]:,}", *race_for_spectrum(matrix)


def race_for_spectrum(matrix):
    found = {}

    def ours():
        found["ours"] = cg.Graph(matrix).spectrum(EIGENPAIRS).eigenvalues

    def peer():
        graph = pygsp.graphs.Graph(matrix)
        graph.compute_fourier_basis(EIGENPAIRS)
        found["peer"] = graph.e

    laps = [(seconds(ours), seconds(peer)) for _ in range(3 if matrix.shape[0] < 20_000 else 1)]
    own, other = map(statistics.median, zip(*laps, strict=True))
    gap = abs(found["ours"] - found["peer"]).max()
    return f"{own:.2f}", f"{other:.2f}", f"{other / own:.1f}×", f"{gap:.0e}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "task", choices=["layers", "cora", "spectrum", "memory-cheb", "memory-monet"]
    )
    parser.add_argument("folder", nargs="?", type=Path)
    parser.add_argument("--nodes", nargs="+", type=int, default=[10**3, 10**4, 10**5])
    parser.add_argument("--layers", nargs="+", default=["cheb", "monet"])
    parser.add_argument("--channels", type=int, default=32)
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    logging.disable(logging.WARNING)
    torch.set_num_threads(1)
    one_thread()
    if options.task == "layers":
        header = ["layer", "nodes", "our first pass, ms", "ours, ms", "PyG, ms", "speed"]
        print_table(
            [*header, "ours, MB", "PyG, MB", "memory"],
            layer_rows(options.nodes, options.layers, options.channels),
        )
    elif options.task == "cora":
        print_table(["PyG's input", "ours, s", "PyG, s", "speed"], cora_rows(options.folder))
    elif options.task == "spectrum":
        header = ["graph", "nodes", "ours, s", "PyGSP, s", "speed", "largest difference"]
        print_table(header, spectrum_rows(options.folder))
    else:
        layer = options.task.removeprefix("memory-")
        print(
            json.dumps(
                [
                    peak_megabytes(layer, s, *options.nodes, options.channels)
                    for s in ("ours", "pyg")
                ]
            )
        )


if __name__ == "__main__":
    main()
