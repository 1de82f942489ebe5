"""The most popular items, and `implicit`'s ALS with the settings that validation prefers."""

from functools import partial

import numpy as np
from implicit.cpu.als import AlternatingLeastSquares

from benchmarks.harness import stored
from benchmarks.ranking_protocol import TOP

# A rating's confidence, from its value over the lowest hit.
INPUTS = {
    "all": np.ones_like,
    "rating": lambda relative: relative,
    "cubed": lambda relative: relative**3,
    "liked": lambda relative: relative >= 1,
}
GRID = {
    "regularization": (0.1, 1, 3, 10, 20, 40, 80, 160, 320),
    "alpha": (1, 2, 4, 8, 16, 32, 64),
    "input": tuple(INPUTS),
    "factors": (4, 8, 16, 32, 64, 128, 256),
}
START = {"regularization": 20, "alpha": 4, "input": "rating", "factors": 64}


def popular_lists(task):
    """By their number of liked ratings."""
    liked = task.train.items[task.train.values >= task.lowest_hit]
    scores = np.tile(np.bincount(liked, minlength=task.shape[1]), (task.shape[0], 1))
    scores[task.train.users, task.train.items] = -1
    return (-scores).argsort(kind="stable")[:, :TOP]


def confidences(task, input):
    matrix = task.matrix(INPUTS[input](task.train.values / task.lowest_hit))
    matrix.eliminate_zeros()
    return matrix


def fit_als(matrix, seed=0, **settings):
    model = AlternatingLeastSquares(**settings, random_state=seed, num_threads=1)
    model.fit(matrix, show_progress=False)
    return model


def als_lists(model, rated):
    return model.recommend(np.arange(rated.shape[0]), rated, TOP)[0]


def als_scores(task, input, **settings):
    model = fit_als(confidences(task, input), **settings)
    return task.scores(als_lists(model, confidences(task, "all")))


def tuned_als(name, task):
    """Climb the grid on validation until no step helps, nor one in both of the first two."""
    validation = task.validation()

    def ndcg(settings):
        measure = partial(als_scores, validation, **settings)
        return stored("ranking", (name, "validation", *settings.values()), measure)[0]

    def moved(settings, keys, step):
        places = {key: GRID[key].index(settings[key]) + step for key in keys}
        return settings | {k: GRID[k][np.clip(at, 0, len(GRID[k]) - 1)] for k, at in places.items()}

    moves = [["regularization"], ["alpha"], ["regularization", "alpha"], ["factors"]]
    inputs = INPUTS if np.ptp(task.train.values) else ()
    best, previous = START, None
    while best != previous:
        previous = best
        best = max([best, *(best | {"input": input} for input in inputs)], key=ndcg)
        for keys in moves:
            best = max([best, moved(best, keys, -1), moved(best, keys, 1)], key=ndcg)
    return best
