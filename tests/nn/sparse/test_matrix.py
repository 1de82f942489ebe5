import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from torch.testing import assert_close

from crispgraph.nn.dropout import dropout
from crispgraph.nn.sparse import matrix
from crispgraph.nn.sparse.matrix import SparseMatrix


@given(st.integers(1, 9), st.integers(1, 9), st.integers(1, 100), st.floats(0, 1))
def test_products_of_any_width_match_dense_ones(rows, columns, width, density):
    given = sparse.random_array((rows, columns), density=density, random_state=0)
    signal = torch.tensor(np.random.default_rng(0).normal(size=(width, columns))).T.requires_grad_()
    products = SparseMatrix.of(given) @ signal, torch.tensor(given.toarray()) @ signal
    assert_close(*products)
    assert_close(*(torch.autograd.grad((y**2).sum(), signal) for y in products))


def test_large_outputs_are_ordinary_tensors(monkeypatch):
    monkeypatch.setattr(matrix, "HUGE_PAGE_BYTES", 1)
    signal = torch.linspace(-1, 1, 15000).reshape(5000, 3).requires_grad_()
    (SparseMatrix.of(2 * sparse.eye_array(5000)) @ signal).relu_().sum().backward()
    assert_close(signal.grad, 2.0 * (signal > 0))


def test_dropout_keeps_the_mean_and_its_gradient_follows_the_same_mask(device):
    torch.manual_seed(0)
    ones = SparseMatrix.of(np.ones((100, 101))).to(device)
    dropped, signal = ones.dropout(0.2), torch.eye(101, device=device, requires_grad=True)
    values = dropped @ signal
    assert dropped.values.device == signal.device
    assert values.unique().tolist() == pytest.approx([0, 1.25])
    assert values.mean().item() == pytest.approx(1, abs=0.02)
    assert_close(torch.autograd.grad(values.sum(), signal)[0][:, 0], values.sum(dim=0))
    assert ones.dropout(0.2, training=False) is ones


def test_dropout_decides_for_each_value_by_itself():
    torch.manual_seed(0)
    kept = dropout(torch.ones(20_000, 4), 0.8) / 5
    assert_close(kept.T @ kept / len(kept), 0.04 + 0.16 * torch.eye(4), atol=0.01, rtol=0)
