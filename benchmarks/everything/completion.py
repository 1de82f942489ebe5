"""Matrix completion, against Surprise, which gets its training set ready made."""

from functools import partial

import numpy as np
import pandas as pd
import surprise

import crispgraph as cg
from benchmarks.everything import inputs
from benchmarks.everything.table import Case, Work
from benchmarks.everything.timing import shared
from crispgraph.completion import Objective, solve_convex, solve_factored

# A short run whose error on validation ratings is near the default's.
QUICK = {"rank": 7, "sweeps": 16, "validation": 0}
PAIRS, USERS = 20_000, 100


def races(train, test, graphs, with_slow_peer):
    table, limits = pd.DataFrame(dict(enumerate(train))), (min(train[2]), max(train[2]))
    reader = surprise.Reader(rating_scale=limits)
    # In order of user, as MovieLens's files are, Surprise is much faster.
    ready = surprise.Dataset.load_from_df(table.sort_values(0), reader).build_full_trainset()
    rows, columns, truth = (part[:PAIRS] for part in test)
    pairs = list(zip(rows.tolist(), columns.tolist(), strict=True))
    svd = surprise.SVD(random_state=0)
    peers = {"Surprise SVD": svd}
    if with_slow_peer:
        peers["SVD++"] = surprise.SVDpp(random_state=0, cache_ratings=True)
    quick, default = cg.MatrixCompleter(**QUICK), cg.MatrixCompleter()

    def predicted(model):
        if isinstance(model, cg.MatrixCompleter):
            return model.predict(rows, columns)
        return [model.predict(*pair).est for pair in pairs]

    def errors(*models):
        found = (np.sqrt(np.mean((predicted(model) - truth) ** 2)) for model in models)
        return f"test RMSE {', '.join(f'{error:.3f}' for error in found)}"

    def their_lists():
        scores = svd.pu[:USERS] @ svd.qi.T + svd.bi
        for user, row in enumerate(scores):
            row[[item for item, _ in ready.ur[user]]] = -np.inf
        return np.argpartition(-scores, 10)[:, :10]

    cg.MatrixCompleter(sweeps=1).fit(train, *graphs)
    case = partial(Case, size=len(table), unit="ratings", is_warm=True)
    # In each sweep, each rating adds a triangle to its row's and its column's equations.
    work = Work(QUICK["sweeps"] * len(table) * (QUICK["rank"] + 1) ** 2)
    fits = {name: shared(partial(model.fit, ready)) for name, model in peers.items()}
    yield case(
        "`fit`, rank 7, 16 sweeps",
        ours=partial(quick.fit, train),
        peers=fits,
        work=work,
        note=partial(errors, quick, *peers.values()),
    )
    yield case(
        "`fit`, default, both graphs",
        ours=partial(default.fit, train, *graphs),
        peers={"Surprise SVD": fits["Surprise SVD"]},
        note=partial(errors, default, svd),
    )
    yield case(
        f"`predict`, {len(pairs):,} pairs",
        ours=partial(predicted, default),
        peers={"Surprise SVD": partial(predicted, svd)},
    )
    yield case(
        f"`recommend`, {USERS} users",
        ours=lambda: default.recommend(default.rows_[:USERS]),
        peers={"NumPy on SVD's factors": their_lists},
    )


def solvers(side):
    """A matrix of rank 3, with a third of its cells given."""
    random = np.random.default_rng(inputs.SEED)
    truth = random.normal(size=(side, 3)) @ random.normal(size=(3, side))
    given = (random.random(truth.shape) < 1 / 3).nonzero()
    graph = inputs.cloud(side)
    strengths = {"row_strength": 0.01, "column_strength": 0.01}
    objective = Objective((*given, truth[given]), graph, graph, fidelity=1, **strengths)
    case, baseline = partial(Case, size=truth.size, unit="cells"), partial(np.linalg.svd, truth)
    for name, solve in [("convex", solve_convex), ("factored", partial(solve_factored, rank=10))]:
        yield case(f"`solve_{name}`", ours=partial(solve, objective), peers={"one SVD": baseline})


def cases(folder):
    for count in inputs.RATINGS:
        yield from races(*inputs.ratings(count), with_slow_peer=False)
    for side in (100, 320):
        yield from solvers(side)
