"""nDCG and recall at 10 of `recommend`, beside the most popular items and `implicit`'s tuned ALS.

CRISPGRAPH_RATINGS=mgcnn/Data CRISPGRAPH_MOVIELENS=ml-latest-small python -m benchmarks.ranking
"""

import argparse
from functools import partial

import numpy as np

import crispgraph as cg
from benchmarks.harness import one_thread, print_table, stored
from benchmarks.ranking_peers import als_scores, popular_lists, tuned_als
from benchmarks.ranking_protocol import TASKS, TOP, task_of


def our_lists(model, task):
    lists = model.recommend(np.arange(task.shape[0]), TOP)
    return np.array([[item for item, _ in listed] for listed in lists])


def our_scores(task, with_extras, seed):
    graphs, times = (task.graphs, task.train.times) if with_extras else ([], None)
    model = cg.MatrixCompleter(random_state=seed).fit(task.train[:3], *graphs, times=times)
    return task.scores(our_lists(model, task))


def spread(runs):
    (ndcg, recall), deviation = np.mean(runs, axis=0), np.std(runs, axis=0, ddof=1)[0]
    return f"{ndcg:.3f} ± {deviation:.3f} ({recall:.3f})"


def row(name, seeds):
    task = task_of(name)
    settings = tuned_als(name, task)
    sides = {
        "als": partial(als_scores, task, **settings),
        "alone": partial(our_scores, task, with_extras=False),
        "default": partial(our_scores, task, with_extras=True),
    }
    runs = [
        [stored("ranking", (name, side, seed), partial(run, seed=seed)) for seed in range(seeds)]
        for side, run in sides.items()
    ]
    popular = "{:.3f} ({:.3f})".format(*task.scores(popular_lists(task)))
    gain = np.mean(runs[-1], axis=0)[0] / np.mean(runs[0], axis=0)[0] - 1
    return name, popular, *map(spread, runs), f"{gain:+.0%}", settings


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=3)
    seeds = parser.parse_args().seeds
    one_thread()
    header = ["data", "most popular", "tuned ALS", "ours, ratings alone"]
    header += ["ours, with times or graphs", "over ALS", "ALS's settings"]
    print_table(header, (row(name, seeds) for name in TASKS))
