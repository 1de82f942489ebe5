"""Each step of the sampler against its formula in float64."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse, stats

import crispgraph as cg
from crispgraph.completion.data.entries import Entries
from crispgraph.completion.data.rows import csr_rows
from crispgraph.completion.factors import Factors, compressed
from crispgraph.completion.sampling.biases import fit_biases
from crispgraph.completion.sampling.chain import posterior_mean
from crispgraph.completion.sampling.node_draws import draw_nodes, room_for
from crispgraph.completion.sampling.noise import fill_normal
from crispgraph.completion.sampling.prior_draws import draw_effects, draw_field
from crispgraph.completion.sampling.sampler import FIELD_RIDGE, Field
from crispgraph.completion.sampling.strengths import climb
from crispgraph.completion.sampling.vectors import blank_table

widths = pytest.mark.parametrize("width", [1, 5, 15, 16, 17, 32, 70])


def padded(values):
    table = blank_table(*values.shape)
    table[:, : values.shape[1]] = values
    return table


@pytest.fixture
def random():
    return np.random.default_rng(0)


@pytest.fixture
def normal(random):
    return lambda *shape: random.standard_normal(shape, np.float32)


@pytest.fixture
def ratings(random):
    """The first row is empty."""
    return sparse.csr_array(random.normal(size=(6, 12)) * np.tri(6, 12, -1).cumsum(1).clip(0, 1))


@widths
def test_nodes_are_drawn_from_their_gaussian(width, ratings, normal):
    ratings = sparse.vstack([ratings] * 4, "csr")
    others, centres, noise = normal(12, width), normal(24, width), normal(24, width)
    other_weights, weights, precisions = (1 + abs(normal(size)) for size in (12, 24, width))
    draws, means, errors = padded(noise), padded(np.ones_like(noise)), np.zeros(24)
    given = csr_rows(ratings), padded(others), other_weights[:, None], weights, padded(centres)
    for nodes in (slice(0, 3), slice(3, 24)):
        room = room_for(given[0], nodes, width)
        draw_nodes(*given, padded(precisions[None]), draws, means, errors, room)
    assert not draws[:, width:].any()
    for node in range(24):
        row = ratings[[node]]
        design = others[row.indices].astype(float)
        target, design[:, 0] = row.data - design[:, 0], 1
        weighted = design.T * other_weights[row.indices] * weights[node]
        precision = weighted @ design + np.diag(precisions)
        mean = np.linalg.solve(precision, weighted @ target + precisions * centres[node])
        draw = mean + np.linalg.solve(np.linalg.cholesky(precision).T, noise[node])
        np.testing.assert_allclose(means[node, :width], 1 + mean, atol=1e-3)
        np.testing.assert_allclose(draws[node, :width], draw, atol=1e-3)
        expected = other_weights[row.indices] @ (design @ draw - target) ** 2
        assert errors[node] == pytest.approx(expected, rel=1e-3)


@widths
def test_without_noise_the_effects_reach_the_ridge_solution(width, ratings, normal):
    members, targets = abs(ratings) / 2, padded(normal(12, width))
    ridges = 1 + abs(normal(1, targets.shape[1]))
    effects, residuals = blank_table(6, width), targets.copy()
    for _ in range(200):
        draw_effects(csr_rows(members), ridges, ridges, 0 * effects, effects, residuals)
    design = members.toarray().T
    np.testing.assert_allclose(residuals, targets - design @ effects, atol=1e-4)
    np.testing.assert_allclose(design.T @ residuals, ridges * effects, atol=1e-4)


def test_a_lone_effect_has_the_spread_of_its_posterior(normal):
    ones, noise, effects = np.ones((3, 16), np.float32), normal(1, 16), blank_table(1, 16)
    members = csr_rows(sparse.csr_array(np.ones((1, 3))))
    draw_effects(members, ones[:1], 6 * ones[:1], noise, effects, 0 * ones)
    np.testing.assert_allclose(effects, noise * 6 / np.sqrt(3 + 1), rtol=1e-6)


def test_noise_is_standard_normal(random):
    fill_normal(table := blank_table(5000, 16), random)
    assert stats.kstest(table.ravel(), "norm").pvalue > 0.01
    np.testing.assert_allclose(np.cov(table.T), np.eye(16), atol=0.06)


def test_threads_change_no_draw(communities, monkeypatch):
    data, found = communities(), []
    entries = Entries.merged(*data.ratings, data.truth.shape)
    monkeypatch.setattr("crispgraph.completion.sampling.chain.FEWEST_FOR_THREADS", 0)
    for cores in (1, 3):
        monkeypatch.setattr("crispgraph.core.threads.allowed_cores", lambda cores=cores: cores)
        found.append(posterior_mean(entries, [(0, data.graphs[0], 1.0)], 7, 30, seed=0).tables)
    np.testing.assert_equal(*found)


def test_a_field_has_the_posterior_of_its_dirichlet_energy(random, normal):
    """Each column is a chain of its own."""
    graph, strength, width = cg.Graph.from_edges([(0, 1), (1, 2), (0, 3)], [1, 2, 3], 5), 0.5, 8000
    field, seen = Field(graph, strength, width, random), np.array([1, 0, 1, 1, 1], np.float32)
    targets = np.array([3, 9, -2, 1, 5], np.float32)
    residuals = targets[:, None].repeat(width, axis=1)
    for _ in range(60):
        energies = noise = normal(5, width)
        draw_field(
            field.edges,
            field.diagonal,
            seen,
            np.ones((1, width), "f4"),
            noise,
            field.values,
            residuals,
        )
    ridge = FIELD_RIDGE / strength**2
    expected = graph.dirichlet_energy(field.values) + ridge * (field.values**2).sum(axis=0)
    np.testing.assert_allclose(energies.sum(axis=0), expected / strength, atol=1e-3)
    prior = (graph.laplacian().toarray() + ridge * np.eye(5)) / strength
    covariance = np.linalg.inv(prior + np.diag(seen))[:4, :4]
    np.testing.assert_allclose(np.cov(field.values[:4]), covariance, atol=0.03)
    mean = covariance @ (seen * targets)[:4]
    np.testing.assert_allclose(field.values.mean(axis=1), [*mean, 0], atol=0.03)


@given(st.integers(1, 9), st.integers(1, 9), st.integers(0, 8), st.integers(0, 8))
def test_compression_is_the_truncated_svd(rows, columns, width, rank):
    random = np.random.default_rng(0)
    left, right = random.normal(size=(rows, width + 1)), random.normal(size=(columns, width + 1))
    u, s, vt = np.linalg.svd(left[:, 1:] @ right[:, 1:].T, full_matrices=False)
    expected = (u * s)[:, :rank] @ vt[:rank] + left[:, :1] + right[:, 0]
    found = Factors(compressed(left, right, rank)).at(*np.indices((rows, columns)).reshape(2, -1))
    np.testing.assert_allclose(found, expected.ravel(), atol=1e-6)


def test_biases_are_the_ridge_solution(ratings):
    entries = Entries.merged(*ratings.nonzero(), ratings.data, ratings.shape)
    design = np.hstack([np.eye(6)[entries.rows], np.eye(12)[entries.columns]])
    gram = design.T @ design + np.diag([2.0] * 6 + [5.0] * 12)
    expected = np.linalg.solve(gram, design.T @ (entries.values - entries.values.mean()))
    found = np.concatenate(fit_biases(entries, (2.0, 5.0), rounds=50).tables)[:, 0]
    np.testing.assert_allclose(found, expected, atol=1e-8)


def test_a_gain_within_the_noise_does_not_choose_a_graph(random):
    unaided, luck = 10 + random.random(1000), np.tile([1.0, -1.001], 500)

    def errors(strengths):
        return unaided + luck * strengths[0] + abs(strengths[1] - 1) - 1

    assert climb(errors, 2, unaided)[0] == [0, 1]
