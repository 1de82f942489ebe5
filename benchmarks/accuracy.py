"""Mean per-class accuracy of the recipes and the peers.

python -m benchmarks.accuracy --models default ddnet minirocket --protocols fpha msr sbu
"""

import argparse
import statistics
import time
from dataclasses import replace

import torch

import crispgraph as cg
from benchmarks.harness import one_thread, percent, print_table, stored
from benchmarks.peers.ddnet import DDNet
from benchmarks.peers.frames import without_gaps
from benchmarks.protocols import PROTOCOLS, VALIDATION, changed
from crispgraph.skeleton.scoring.metrics import scores

PEERS = ("ddnet", "minirocket")


def make_model(name, seed):
    """`name` is a peer, a recipe, or a recipe and a connectivity, as in `default:random`."""
    if name == "ddnet":
        return DDNet(seed)
    if name == "minirocket":
        from benchmarks.peers.minirocket import MiniRocket

        return MiniRocket(seed)
    recipe_name, _, connectivity = name.partition(":")
    recipe = cg.RECIPES[recipe_name]
    # The spotter is trained afterwards, and changes no clip's label.
    recipe = replace(recipe, connectivity=connectivity or recipe.connectivity, spotter_width=0)
    return cg.SkeletonClassifier(recipe, random_state=seed)


def fit_and_score(model, train, test):
    """The model gets clips and labels alone: no layout, subjects or times."""
    start = time.perf_counter()
    model.fit(train.clips, train.labels)
    return {
        "seconds": time.perf_counter() - start,
        **scores(test.labels, model.predict(test.clips).tolist()),
    }


def row(name, protocol, seeds):
    folds = (PROTOCOLS | VALIDATION)[protocol]()
    if name in PEERS:
        folds = [[changed(part, without_gaps) for part in fold] for fold in folds]
    runs = [
        [
            stored(
                "accuracy",
                (name.replace(":", "+"), protocol, seed, number),
                lambda seed=seed, fold=fold: fit_and_score(make_model(name, seed), *fold),
            )
            for number, fold in enumerate(folds)
        ]
        for seed in range(seeds)
    ]
    per_class, per_clip = (
        percent([statistics.mean(fold[score] for fold in run) for run in runs])
        for score in ("balanced_accuracy", "accuracy")
    )
    return name, protocol, per_class, per_clip


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--models", nargs="+", default=["default", "tiny", *PEERS])
    parser.add_argument("--protocols", nargs="+", default=list(PROTOCOLS))
    parser.add_argument("--seeds", type=int, default=5)
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    one_thread()
    print_table(
        ["model", "protocol", "per class, %", "per clip, %"],
        (row(m, p, arguments.seeds) for m in arguments.models for p in arguments.protocols),
    )


if __name__ == "__main__":
    main()
