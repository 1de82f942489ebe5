"""Run the CUDA tests, then time the layers, a large skeleton fit and the choice of "auto".

.venv/bin/python -m benchmarks.gpu [--folder DIR]    # 2 GB of disk
.venv/bin/python -m benchmarks.gpu --device cpu --nodes 1000 --clips 100    # only tries it out
"""

import argparse
import subprocess
import sys
import tempfile
import time
import timeit
from pathlib import Path

import numpy as np
import torch
import torch_geometric.nn as pyg

import crispgraph as cg
from benchmarks.harness import print_table
from crispgraph.skeleton.data.synthetic import GESTURES, synthetic_gestures
from crispgraph.training.device import running_on, seconds_a_step

TERMS, CHANNELS = 5, 32
TESTS = Path(__file__).parents[1] / "tests"


def layer_cost(layer, signal, arguments):
    """Milliseconds for a forward and backward pass, and on CUDA its peak megabytes.

    `arguments()` sends the graph, which counts as memory on both sides.
    """
    on_cuda = signal.is_cuda
    if on_cuda:
        before = torch.cuda.memory_allocated()
        torch.cuda.reset_peak_memory_stats()
    layer, given, passes = layer.to(signal.device), arguments(), 10 if on_cuda else 1

    def run():
        for _ in range(passes):
            torch.autograd.grad(layer(signal, *given).sum(), [signal, *layer.parameters()])
        if on_cuda:
            torch.cuda.synchronize()

    milliseconds = 1e3 * min(timeit.repeat(run, number=1, repeat=5)) / passes
    return milliseconds, (torch.cuda.max_memory_allocated() - before) / 1e6 if on_cuda else np.nan


def layers(nodes, device):
    graph = cg.Graph.from_points(np.random.default_rng(0).random((nodes, 2)))
    ends, weights = torch.from_numpy(graph.edge_index), torch.from_numpy(graph.edge_weight).float()
    degrees = ends[0].bincount().float().rsqrt()[ends.flip(0).T].contiguous()
    signal = torch.randn(nodes, CHANNELS, device=device, requires_grad=True)
    (signal[:CHANNELS] @ signal[:CHANNELS]).sum().backward()  # cuBLAS takes its memory once
    widths = CHANNELS, CHANNELS
    for ours, peer, on_edges in [
        (cg.nn.ChebConv(*widths, TERMS), pyg.ChebConv(*widths, TERMS), weights),
        (cg.nn.MoNetConv(*widths, TERMS), pyg.GMMConv(*widths, 2, TERMS), degrees),
    ]:
        taken, held = layer_cost(ours, signal, lambda: [cg.Graph(graph.adjacency)])
        theirs = layer_cost(peer, signal, lambda e=on_edges: [ends.to(device), e.to(device)])
        times = f"{taken:.2f}", f"{theirs[0]:.2f}", f"{theirs[0] / taken:.1f}×"
        yield f"`{type(ours).__name__}`", f"{nodes:,}", *times, f"{held:.0f}", f"{theirs[1]:.0f}"


def store_of(count, folder):
    """About that many synthetic clips."""
    performers = max(count // 200, 5)
    takes = max(round(count / performers / len(GESTURES)), 1)
    for number, (clip, label, who) in enumerate(
        zip(*synthetic_gestures(performers, takes, 0), strict=True)
    ):
        (folder / "clips" / label).mkdir(parents=True, exist_ok=True)
        np.save(folder / "clips" / label / f"subject{who}_{number}.npy", clip.astype(np.float32))
    return cg.write_store(folder / "clips", folder / "all.clips")


def fits(data, device):
    """Each device first fits a few clips, so that no import or start-up is timed."""
    clips, labels, _ = synthetic_gestures(5, 1, 1)
    seconds = []
    for name in ("cpu", device):
        cg.SkeletonClassifier(device=name).fit(clips, labels)
        start = time.perf_counter()
        model = cg.SkeletonClassifier(device=name).fit(data)
        seconds.append(time.perf_counter() - start)
        accuracy = np.mean(model.predict(clips) == np.array(labels))
        yield name, f"{seconds[-1]:.1f}", f"{seconds[0] / seconds[-1]:.1f}×", f"{accuracy:.1%}"


def choices(device):
    for work in (1e6, 1e7, 1e8, 1e9):
        with running_on("auto", work) as chosen:
            times = [f"{1e3 * seconds_a_step(name, work):.2f}" for name in ("cpu", device)]
            yield f"{work:.0e}", torch.get_num_threads(), *times, chosen


def main(words=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", choices=["cuda", "cpu"], default="cuda")
    parser.add_argument("--nodes", type=int, nargs="+", default=[3000, 50_000, 500_000])
    parser.add_argument("--clips", type=int, default=100_000)
    parser.add_argument("--folder", help="where the clips and the store are kept meanwhile")
    options = parser.parse_args(words)
    device, status = options.device, 0
    if device == "cuda":
        if not torch.cuda.is_available():
            parser.error("torch finds no CUDA GPU. To try the benchmark out, add --device cpu.")
        print(f"{torch.cuda.get_device_name()}, torch {torch.__version__}", flush=True)
        status = subprocess.call([sys.executable, "-m", "pytest", "-q", "-k", "cuda", TESTS])

    header = ["layer", "nodes", "ms", "PyG, ms", "speed", "peak MB", "PyG, MB"]
    print_table(header, (row for nodes in options.nodes for row in layers(nodes, device)))
    header = ["multiply-adds a step", "threads", "cpu, ms", f"{device}, ms", "`auto` takes"]
    print_table(header, choices(device))
    with tempfile.TemporaryDirectory(dir=options.folder) as folder:
        data = store_of(options.clips, Path(folder))
        header = [f"`fit` on {len(data.clips):,} clips", "seconds", "speed", "new performers"]
        print_table(header, fits(data, device))
    return status


if __name__ == "__main__":
    sys.exit(main())
