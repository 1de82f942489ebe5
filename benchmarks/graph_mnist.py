"""ChebNet with Graclus pooling on MNIST, as signals on the 8-neighbour grid.

python -m benchmarks.graph_mnist FOLDER_OF_IDX_FILES --seeds 3

The last 5,000 training images only validate. The network sees the graph and nothing else of the
grid: the images are not shifted or distorted.
"""

import argparse
import gzip
import sys
import time
from pathlib import Path

import numpy as np
import torch

import crispgraph as cg
from benchmarks.harness import one_thread, print_table, stored
from crispgraph.training.loop import train
from crispgraph.training.rates import warm_up_then_decay

BATCH = 100
VALIDATION = 5000


def grid(side):
    """Each pixel is joined to the eight round it, with weight exp(−distance² / 2)."""
    points = np.indices((side, side)).reshape(2, -1).T
    squares = ((points[:, None] - points) ** 2).sum(axis=2)
    return cg.Graph(np.exp(-squares / 2) * np.isin(squares, (1, 2)))


def read_idx(folder, part):
    def values(name, header):
        return np.frombuffer(gzip.decompress((folder / name).read_bytes()), np.uint8, offset=header)

    images = values(f"{part}-images-idx3-ubyte.gz", 16).reshape(-1, 784, 1)
    labels = values(f"{part}-labels-idx1-ubyte.gz", 8)
    return torch.tensor(images) / 255, torch.tensor(labels).long()


class Network(torch.nn.Module):
    """The published shape: 32 filters, pool by 4, 64 filters, pool by 4, 512 units."""

    def __init__(self, graph, terms, seed):
        super().__init__()
        self.graph = graph
        self.layers = torch.nn.ModuleList(
            [cg.nn.ChebConv(1, 32, terms), cg.nn.ChebConv(32, 64, terms)]
        )
        self.pool = cg.nn.GraclusPool(levels=2, seed=seed)
        nodes = self.pool.coarser(self.pool.coarser(graph)).n_nodes
        self.hidden = torch.nn.Linear(64 * nodes, 512)
        self.output = torch.nn.Linear(512, 10)

    def forward(self, signal):
        graph = self.graph
        signal = torch.dropout(signal, 0.1, self.training)
        for layer in self.layers:
            signal, graph = self.pool(layer(signal, graph), graph)
            signal = signal.relu()
        hidden = self.hidden(signal.flatten(1)).relu()
        return self.output(torch.dropout(hidden, 0.5, self.training))


@torch.no_grad()
def accuracy(network, images, labels):
    predicted = torch.cat([network.eval()(batch).argmax(dim=1) for batch in images.split(BATCH)])
    return (predicted == labels).double().mean().item()


def run(folder, terms, epochs, seed):
    torch.manual_seed(seed)
    images, labels = read_idx(folder, "train")
    count, start = len(images) - VALIDATION, time.process_time()
    network = Network(grid(28), terms, seed)
    batches = (rows for _ in range(epochs) for rows in torch.randperm(count).split(BATCH))

    def loss_at(done):
        rows = next(batches)
        logits = network.train()(images[rows])
        return torch.nn.functional.cross_entropy(logits, labels[rows], label_smoothing=0.1)

    def validate(step, steps):
        if step % (count // BATCH) == 0:
            score = accuracy(network, images[count:], labels[count:])
            print(
                f"{step}/{steps}: {score:.2%}, {time.process_time() - start:.0f} s", file=sys.stderr
            )

    optimizer = torch.optim.AdamW(network.parameters(), 3e-3, weight_decay=0.05, fused=True)
    train(loss_at, [optimizer], epochs * count // BATCH, warm_up_then_decay, validate)
    return {
        "seconds": time.process_time() - start,
        "validation": accuracy(network, images[count:], labels[count:]),
        "test": accuracy(network, *read_idx(folder, "t10k")),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--terms", type=int, default=10)
    parser.add_argument("--epochs", type=int, default=10)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--validation-only", action="store_true", help="for choosing settings")
    options = parser.parse_args()
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    one_thread()
    scores = ["validation"] if options.validation_only else ["validation", "test"]

    def row(seed):
        key = (options.terms, options.epochs, seed)
        result = stored("graph_mnist", key, lambda: run(options.folder, *key))
        return seed, *(f"{result[score]:.2%}" for score in scores), f"{result['seconds']:.0f}"

    print_table(["seed", *scores, "seconds"], map(row, range(options.seeds)))


if __name__ == "__main__":
    main()
