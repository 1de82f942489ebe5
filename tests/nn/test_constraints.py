import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.autograd.functional import jacobian

from crispgraph.nn import column_stochastic, crispmax, gamma_bound, orthogonality_error

TERMS, NODES, GAMMA = 3, 4, 2.5
SCORES = torch.randn(TERMS, NODES, NODES, generator=torch.Generator().manual_seed(0)).double()
SAME_TERM, SAME_NODE = torch.eye(TERMS).double(), torch.eye(NODES).double()


def orthogonality_jacobian(a):
    """Eq. 5: γ Aₖᵢⱼ (δₖₖ′ − Aₖ′ᵢⱼ) δᵢᵢ′ δⱼⱼ′."""
    block = GAMMA * a[:, None] * (SAME_TERM[..., None, None] - a[None])
    return torch.einsum("klij,im,jn->kijlmn", block, SAME_NODE, SAME_NODE).reshape(a.numel(), -1)


def stochasticity_jacobian(a):
    """J_stc, with the δⱼⱼ′ that the paper leaves out: Aᵢ′ⱼ′ (δᵢᵢ′ − Aᵢⱼ) δⱼⱼ′."""
    block = a[:, None] * (SAME_NODE[..., None] - a[:, :, None])
    return torch.einsum("kimj,kl,jn->kijlmn", block, SAME_TERM, SAME_NODE).reshape(a.numel(), -1)


def by_autograd(function):
    return jacobian(function, SCORES).reshape(SCORES.numel(), -1)


def test_autograd_gives_each_jacobian_of_the_paper():
    torch.testing.assert_close(
        by_autograd(lambda s: crispmax(s, GAMMA)), orthogonality_jacobian(crispmax(SCORES, GAMMA))
    )
    torch.testing.assert_close(
        by_autograd(column_stochastic), stochasticity_jacobian(column_stochastic(SCORES))
    )


def test_the_gradient_takes_the_jacobians_in_the_opposite_order_to_eq_6():
    orthogonal = crispmax(SCORES, GAMMA)
    j_orth = orthogonality_jacobian(orthogonal)
    j_stc = stochasticity_jacobian(column_stochastic(orthogonal))
    backward = by_autograd(lambda s: column_stochastic(crispmax(s, GAMMA))).T
    torch.testing.assert_close(backward, j_orth @ j_stc)
    assert not torch.allclose(backward, j_stc @ j_orth, atol=1e-3)


def test_the_papers_example_of_the_bound():
    assert gamma_bound(2, delta=0.01, epsilon=0.01) == pytest.approx(528.8, abs=0.05)


@given(st.integers(2, 8), st.floats(0.005, 1), st.floats(0.001, 0.2))
def test_the_bound_holds_for_the_worst_scores_with_that_margin(terms, delta, epsilon):
    scores = torch.zeros(terms, 1, 1).double()
    scores[0] = delta
    assert orthogonality_error(crispmax(scores, gamma_bound(terms, delta, epsilon))) <= epsilon


def test_ties_survive_any_gamma():
    assert orthogonality_error(crispmax(torch.zeros(2, 3, 3), 1e6)) == 0.25


def test_the_error_is_the_largest_product_of_two_matrices():
    products = [(SCORES[k] * SCORES[m]).abs().max() for k in range(TERMS) for m in range(k)]
    assert orthogonality_error(SCORES.numpy()) == pytest.approx(float(max(products)))
