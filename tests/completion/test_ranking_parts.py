"""Each part of the ranking against its dense formula."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from crispgraph.completion.data.entries import Entries
from crispgraph.completion.ranking import blend, history, item_links, newcomers
from crispgraph.completion.ranking.highest import GROUP, highest
from crispgraph.completion.ranking.quality import lowest_liked
from crispgraph.completion.ranking.signals import Signals, ragged
from crispgraph.completion.ranking.strongest import strongest
from crispgraph.completion.ranking.taste import right_singular, taste_of
from crispgraph.completion.sampling.rating_model import quick_ratings
from crispgraph.graph.graph import Graph

seeds = st.integers(0, 2**32)


def timed_entries(seed=0, shape=(30, 18)):
    """The last row and column are empty, as those for unknown ids are."""
    random = np.random.default_rng(seed)
    rows, columns = (random.random((shape[0] - 1, shape[1] - 1)) < 0.3).nonzero()
    values, times = random.integers(1, 6, len(rows)), random.random(len(rows))
    return Entries.merged(rows, columns, values, shape, times)


@given(seeds, st.integers(1, 5), st.integers(1, GROUP))
def test_the_highest_are_those_of_a_full_sort(seed, groups, length):
    random = np.random.default_rng(seed)
    scores = random.choice([-np.inf, 0, *random.normal(size=20)], (3, groups * GROUP)).astype("f4")
    places = highest(scores, length)
    assert (np.take_along_axis(scores, places, 1) == -np.sort(-scores)[:, :length]).all()
    assert all(len(set(row)) == length for row in places)


@given(seeds)
def test_the_strongest_are_those_of_the_dense_product(seed):
    random = np.random.default_rng(seed)
    left, right, barred = (
        sparse.csr_array(random.random(shape) * (random.random(shape) < 0.3))
        for shape in [(6, 9), (9, 20), (6, 20)]
    )
    lengths, dense = random.integers(0, 12, 6), (left @ right).toarray() * (barred.toarray() == 0)
    expected = dense * ((-dense).argsort().argsort() < lengths[:, None])
    np.testing.assert_allclose(strongest(left, right, lengths, barred).toarray(), expected, 1e-5)


@pytest.mark.parametrize("shape", [(40, 25), (25, 40)])
def test_singular_vectors_of_a_matrix_of_lower_rank_than_asked_for(shape):
    random = np.random.default_rng(0)
    matrix = random.random((shape[0], 4)) @ random.random((4, shape[1]))
    squares, vectors = right_singular(sparse.csr_array(matrix.astype("f4")), 10, random)
    _, values, expected = np.linalg.svd(matrix)
    np.testing.assert_allclose(squares[:4], values[:4] ** 2, rtol=1e-3)
    np.testing.assert_allclose(abs(expected[:4] @ vectors[:, :4]), np.eye(4), atol=1e-3)


def test_at_full_rank_taste_is_a_ridge_regression():
    entries = timed_entries()
    taste = taste_of(entries, np.ones(len(entries), "f4"), 18, np.random.default_rng(0))
    rows, columns = (entries.counts(side).clip(1) ** -0.25 for side in (0, 1))
    matrix = rows[:, None] * entries.matrix(np.ones(len(entries))).toarray() * columns
    gram = matrix.T @ matrix
    ridge = np.linalg.eigvalsh(gram)[::-1][len(taste.gains) // 2]
    expected = columns[:, None] * np.linalg.solve(gram + ridge * np.eye(18), gram) / columns
    found = taste.damping[:, None] * taste.axes * taste.gains @ taste.axes.T
    np.testing.assert_allclose(found, expected, atol=1e-4)


def test_successors_count_what_follows_within_each_history():
    entries = timed_entries()
    expected, ages = np.zeros((18, 18)), entries.ages(np.random.default_rng(0))
    for row in range(29):
        own = np.flatnonzero(entries.rows == row)
        own = own[entries.times[own].argsort()]
        assert ages[own].tolist() == list(range(len(own)))[::-1]
        for place, item in enumerate(items := entries.columns[own]):
            expected[item, items[place + 1 :]] += item_links.FADING ** np.arange(
                1, len(own) - place
            )
    counts = entries.counts(1) + item_links.DOUBT
    scales = np.outer(counts**-0.75, counts**-0.25)
    after, around = item_links.successors(entries, ages)
    np.testing.assert_allclose(after.toarray(), scales * expected, atol=1e-6)
    np.testing.assert_allclose(around.toarray(), scales * (expected + expected.T), atol=1e-6)


def test_a_ranker_is_the_sum_of_its_signals_and_so_is_a_newcomers(monkeypatch):
    monkeypatch.setattr(newcomers, "STRANGER_SHARE", 0)
    entries, rows = timed_entries(), np.arange(30)
    graphs = {"column_graph": (1, Graph.from_edges([(0, 1), (2, 5)], n_nodes=18))}
    signals = Signals(entries, graphs, quick_ratings(entries, [], 0), 12, 0)
    weights = blend.usual_weights(blend.heights(signals))
    factors = signals.low_rank(rows)
    expected = sum(weights[name] * left @ right.T for name, (left, right) in factors.items())
    expected += sum(weights[name] * (a @ b).toarray() for name, (a, b) in signals.linked.items())
    ranker, rated = signals.ranker(weights, weights, rows), ragged(signals.rated)
    columns, scores = ranker.best(rows[:-1], rated, 4)
    np.testing.assert_allclose(scores, np.take_along_axis(expected[:-1], columns, 1), atol=3e-3)

    own = np.flatnonzero(entries.rows == 0)
    own = own[entries.times[own].argsort()]
    new = signals.newcomers(weights).ranker(ranker, entries.columns[own], entries.values[own])
    found = replace(new, ratings=ranker.ratings).best(rows[:1], rated, 4)
    np.testing.assert_allclose(found[1], scores[:1], atol=3e-3)


def test_weights_are_recovered_and_never_negative():
    random = np.random.default_rng(0)
    signals = dict(zip("abc", random.normal(size=(3, 1000, 100)), strict=True))
    evidence = [blend.Evidence(signals, 2 * signals["a"] - signals["b"])]
    usual = dict.fromkeys("abc", 1.0)
    assert blend.fitted_weights(evidence, usual) == pytest.approx(
        {"a": 2, "b": 0, "c": 0}, abs=0.02
    )
    assert blend.is_gain(evidence, usual, "a") and not blend.is_gain(evidence, usual, "c")


@given(st.lists(st.integers(-50, 50), min_size=1, max_size=30))
def test_enthusiasm_depends_on_the_order_of_ratings_alone(values):
    values = np.sort(values).astype(float)
    plain, cubed = (history.enthusiasm(v, history.levels_of(v)) for v in (values, values**3 + 7))
    assert (plain == cubed).all() and (plain > 0).all() and (np.diff(plain) >= 0).all()


@pytest.mark.parametrize(
    ("values", "lowest"), [([1, 4, 4, 5], 3.5), ([0, 0, 0, 1], 0.25), ([1, 1, 1, 9], 1), ([-3], -3)]
)
def test_what_counts_as_liked(values, lowest):
    assert lowest_liked(np.array(values, float)) == lowest
