import pytest
import torch

from crispgraph import nn


def seeded():
    return torch.Generator().manual_seed(0)


def test_powers_of_a_ring_shift_it():
    ring = torch.eye(5).roll(1, 0)
    operators = nn.PowerBasis(ring, terms=3, first_power=1).operators()
    torch.testing.assert_close(operators, torch.stack([torch.eye(5).roll(k, 0) for k in (1, 2, 3)]))


def test_gamma_rises_linearly_to_the_bound_and_noise_is_for_training_only():
    basis = nn.OrthogonalBasis(6, 2, generator=seeded())
    basis.anneal(0.25)
    assert not torch.equal(basis.operators(), basis.operators())
    expected = nn.crispmax(basis.scores, 0.25 * nn.gamma_bound(2, 0.01, 0.01))
    torch.testing.assert_close(basis.eval().operators(), expected)


@pytest.mark.parametrize("kind", [nn.OrthogonalBasis, nn.CrispBasis])
def test_fixing_is_exact_even_from_tied_scores(kind):
    basis = kind(6, 4, generator=seeded())
    basis.scores.data.zero_()
    basis.anneal(0.5)
    operators = basis.operators()
    assert nn.orthogonality_error(operators) == 0
    assert operators.sum() == (6 * 4 if kind is nn.CrispBasis else 6 * 6)
    assert not operators.requires_grad


@pytest.mark.parametrize("kind", [nn.CrispBasis, nn.StraightThroughBasis])
def test_more_terms_than_nodes_are_refused(kind):
    with pytest.raises(ValueError, match="at most 3"):
        kind(3, 4)


@pytest.mark.parametrize("kind", [nn.FreeBasis, nn.CrispBasis, nn.StraightThroughBasis])
def test_a_planted_wiring_is_learned(kind):
    planted = torch.stack([torch.eye(6).roll(1, 0), torch.eye(6).roll(3, 0)])
    basis = kind(6, 2, generator=seeded())
    optimizer = torch.optim.Adam(basis.parameters(), 0.002 if kind is nn.CrispBasis else 0.05)
    signal = torch.randn(6, 200, generator=seeded())
    for step in range(1, 401):
        basis.anneal(step / 400)
        loss = (basis(signal) - nn.FixedBasis(planted)(signal)).square().mean()
        if loss.requires_grad:
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
    torch.testing.assert_close(basis.operators(), planted, atol=1e-3, rtol=0)
