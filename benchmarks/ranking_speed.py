"""CPU time of the ranking against `implicit`'s ALS at equal nDCG, on validation data.

ALS gets its matrix ready made and its settings for free: the quickest that match our nDCG, or the
tuned ones if none does. We are timed with the trials that choose our weights, and without them.
The data are found as for `benchmarks.ranking`.

python -m benchmarks.ranking_speed
"""

import argparse
import time
import timeit
from functools import partial
from itertools import product

import crispgraph as cg
from benchmarks.harness import one_thread, print_table, stored
from benchmarks.ranking import our_lists
from benchmarks.ranking_peers import GRID, als_lists, als_scores, confidences, fit_als, tuned_als
from benchmarks.ranking_protocol import TASKS, task_of
from crispgraph.completion.data.indexing import indexed
from crispgraph.completion.ranking.learning import fit_ranking
from crispgraph.completion.ranking.trials import Trials
from crispgraph.core.progress import silent
from crispgraph.training.protocol import HeldOut

ITERATIONS = (2, 4, 8, 15)


def seconds(action):
    return min(timeit.repeat(action, timer=time.process_time, repeat=3, number=1))


def quickest_als(name, task, tuned, ndcg):
    """Its work is about iterations × (factors + a constant)."""
    sizes = [factors for factors in GRID["factors"] if 16 <= factors <= tuned["factors"]]
    for factors, iterations in sorted(product(sizes, ITERATIONS), key=lambda s: (s[0] + 32) * s[1]):
        settings = tuned | {"factors": factors, "iterations": iterations}
        measure = partial(als_scores, task, **settings)
        if stored("ranking", (name, "validation", *settings.values()), measure)[0] >= ndcg:
            return settings
    return tuned | {"iterations": ITERATIONS[-1]}


def rows(name):
    whole = task_of(name)
    task, tuned = whole.validation(), tuned_als(name, whole)
    times = task.train.times if task.by_time else None
    entries, rated = indexed(task.train[:3], {}, times)[0], confidences(task, "all")
    for share, title in ((0.1, "default"), (0, "no trials")):
        model = cg.MatrixCompleter(validation=share).fit(task.train[:3], times=times)
        ndcg = task.scores(our_lists(model, task))[0]
        settings = quickest_als(name, task, tuned, ndcg)
        fit = partial(fit_als, confidences(task, settings.pop("input")), **settings)
        als, trials = fit(), Trials(entries, {}, [], HeldOut(share), 0)
        races = [
            (partial(fit_ranking, trials, model.fitted_.factors, silent), fit),
            (partial(model.recommend, model.rows_), partial(als_lists, als, rated)),
        ]
        laps = [tuple(map(seconds, race)) for race in races]
        yield (
            f"{name}, {title}",
            f"{ndcg:.3f} / {task.scores(als_lists(als, rated))[0]:.3f}",
            "{factors} × {iterations}".format(**settings),
            *(f"{1e3 * a:.0f} / {1e3 * b:.0f} ms: {b / a:.1f}×" for a, b in laps),
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=list(TASKS)[:5])
    names = parser.parse_args().names
    one_thread()
    header = ["data", "nDCG, ours / ALS", "its factors × iterations", "fit", "recommend for all"]
    print_table(header, (row for name in names for row in rows(name)))
