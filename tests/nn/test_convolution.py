import numpy as np
import torch
from hypothesis import given
from hypothesis import strategies as st

from crispgraph.nn import BasisConv, FixedBasis
from crispgraph.nn.convolution import convolve, dense_aggregate
from crispgraph.nn.wiring import operators_of

sizes = st.integers(1, 5)


@given(sizes, sizes, sizes, sizes, sizes)
def test_numpy_and_torch_both_give_the_formula(nodes, terms, inputs, outputs, batch):
    generator = np.random.default_rng(nodes + terms)
    operators = generator.normal(size=(terms, nodes, nodes))
    signal = generator.normal(size=(batch, nodes, inputs))
    layer = BasisConv(inputs, outputs, FixedBasis(torch.from_numpy(operators))).double()
    filters = layer.weight.detach().numpy()
    expected = sum(operators[k] @ signal @ filters[:, k].T for k in range(terms))

    np.testing.assert_allclose(layer(torch.from_numpy(signal)).detach(), expected, atol=1e-12)
    found = convolve(np, signal.transpose(1, 2, 0), dense_aggregate(np, operators), filters)
    np.testing.assert_allclose(found.transpose(2, 0, 1), expected, atol=1e-12)


def test_a_node_sends_to_one_and_receives_from_none_or_several():
    operators = operators_of(np.array([[2, 2, 0]]))
    signal = np.array([1.0, 10.0, 100.0]).reshape(3, 1, 1)
    received = convolve(np, signal, dense_aggregate(np, operators), np.ones((1, 1, 1)))
    assert received.ravel().tolist() == [100, 0, 11]
