import pytest
import torch

from crispgraph.training.muon import Muon, orthogonalise


@pytest.mark.parametrize("shape", [(6, 15), (15, 6)])
def test_singular_vectors_stay_and_singular_values_near_one(shape):
    matrix = torch.randn(shape, generator=torch.Generator().manual_seed(0)).double()
    left, _, right = torch.linalg.svd(matrix, full_matrices=False)
    middle = left.T @ orthogonalise(matrix) @ right.T
    torch.testing.assert_close(middle, middle.diag().diag())
    assert (middle.diag() - 1).abs().max() < 0.35


def test_a_step_decays_and_moves_against_the_orthogonalised_gradient():
    matrix = torch.ones(2, 3, requires_grad=True)
    matrix.grad = torch.tensor([[1.0, 0, 2], [0, -3, 1]])
    Muon([matrix], lr=0.1, weight_decay=0.5).step()
    torch.testing.assert_close(matrix.detach(), 0.95 - 0.1 * orthogonalise(matrix.grad))
