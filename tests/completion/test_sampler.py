"""Each step of the sampler against its formula in float64."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

import crispgraph as cg
from crispgraph.completion.data.entries import Entries
from crispgraph.completion.factors import Factors, compressed
from crispgraph.completion.sampling.biases import fit_biases
from crispgraph.completion.sampling.kernels import csr_rows, draw_effects, draw_field, draw_nodes
from crispgraph.completion.sampling.sampler import FIELD_RIDGE, Field
from crispgraph.completion.sampling.strengths import climb

widths = pytest.mark.parametrize("width", [1, 5, 16, 31, 32, 33, 70])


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
    others, centres, noise = normal(12, width), normal(6, width), normal(6, width)
    other_weights, weights, precisions = (1 + abs(normal(size)) for size in (12, 6, width))
    draws, means = noise.copy(), np.ones_like(noise)
    arguments = others, other_weights, weights, centres, precisions, draws, means
    errors = draw_nodes(csr_rows(ratings), *arguments)
    for node in range(6):
        row = ratings[[node]]
        design = others[row.indices].astype(float)
        target, design[:, 0] = row.data - design[:, 0], 1
        weighted = design.T * other_weights[row.indices] * weights[node]
        precision = weighted @ design + np.diag(precisions)
        mean = np.linalg.solve(precision, weighted @ target + precisions * centres[node])
        draw = mean + np.linalg.solve(np.linalg.cholesky(precision).T, noise[node])
        np.testing.assert_allclose(means[node], 1 + mean, atol=1e-3)
        np.testing.assert_allclose(draws[node], draw, atol=1e-3)
        expected = other_weights[row.indices] @ (design @ draw - target) ** 2
        assert errors[node] == pytest.approx(expected, rel=1e-3)


@widths
def test_without_noise_the_effects_reach_the_ridge_solution(width, ratings, normal):
    scales, ridges, targets = abs(normal(12)) / 2, 1 + abs(normal(width)), normal(12, width)
    effects, residuals = np.zeros((6, width), np.float32), targets.copy()
    for _ in range(200):
        draw_effects(
            csr_rows(ratings), scales, ridges, 0 * effects, effects, residuals, normal(2, width)
        )
    design = (ratings.toarray().T != 0) * scales[:, None].astype(float)
    np.testing.assert_allclose(residuals, targets - design @ effects, atol=1e-4)
    np.testing.assert_allclose(design.T @ residuals, ridges * effects, atol=1e-4)


def test_a_field_has_the_posterior_of_its_dirichlet_energy(random, normal):
    """Each column is a chain of its own."""
    graph, strength, width = cg.Graph.from_edges([(0, 1), (1, 2), (0, 3)], [1, 2, 3], 5), 0.5, 8000
    field, seen = Field(graph, strength, width, random), np.array([1, 0, 1, 1, 1], np.float32)
    targets = np.array([3, 9, -2, 1, 5], np.float32)
    residuals = targets[:, None].repeat(width, axis=1)
    for _ in range(60):
        given, energy = (field.edges, field.diagonal, seen, normal(5, width)), np.zeros(width)
        draw_field(*given, field.values, residuals, normal(2, width), energy)
    ridge = FIELD_RIDGE / strength**2
    expected = graph.dirichlet_energy(field.values) + ridge * (field.values**2).sum(axis=0)
    np.testing.assert_allclose(energy, expected / strength, atol=1e-3)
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
