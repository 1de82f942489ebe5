import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from torch.testing import assert_close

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


def test_dropout_keeps_the_mean():
    torch.manual_seed(0)
    ones = SparseMatrix.of(np.ones((100, 100)))
    values = ones.dropout(0.2).values
    assert np.unique(values) == pytest.approx([0, 1.25])
    assert values.mean() == pytest.approx(1, abs=0.02)
    assert ones.dropout(0.2, training=False) is ones
