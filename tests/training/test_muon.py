import pytest
import torch

from crispgraph.training.muon import Muon, orthogonalise


@pytest.mark.parametrize("shape", [(6, 15), (15, 6)])
def test_singular_vectors_stay_and_singular_values_near_one(shape):
    matrix = torch.randn(shape, generator=torch.Generator().manual_seed(0)).double()
    left, _, right = torch.linalg.svd(matrix, full_matrices=False)
    middle = left.T @ orthogonalise(matrix[None])[0] @ right.T
    torch.testing.assert_close(middle, middle.diag().diag())
    assert (middle.diag() - 1).abs().max() < 0.35


def test_a_step_decays_each_matrix_and_moves_it_against_its_own_orthogonalised_gradient():
    generator = torch.Generator().manual_seed(0)
    matrices = [torch.ones(shape, requires_grad=True) for shape in [(2, 6), (4, 1, 3), (2, 6)]]
    for scale, matrix in zip([1, 5, 100], matrices, strict=True):
        matrix.grad = scale * torch.randn(matrix.shape, generator=generator)
    Muon(matrices, rate=0.1, decay=0.5).step()
    for matrix in matrices:
        update = orthogonalise(matrix.grad.flatten(1)[None]).reshape(matrix.shape)
        torch.testing.assert_close(matrix.detach(), 0.95 - 0.1 * update)
