import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crispgraph.nn.wiring import best_wiring, is_crisp, operators_of


@given(st.integers(1, 4), st.integers(0, 99))
def test_the_best_wiring_is_crisp_and_beats_every_other(terms, seed):
    scores = np.random.default_rng(seed).normal(size=(terms, 4, 4))
    operators = operators_of(best_wiring(scores))
    choices = list(itertools.permutations(range(4), terms))
    best = sum(max(scores[range(terms), rows, j].sum() for rows in choices) for j in range(4))
    assert is_crisp(operators)
    assert (operators * scores).sum() == pytest.approx(best)


def test_shared_entries_and_row_stochastic_matrices_are_not_crisp():
    assert not is_crisp(operators_of(np.array([[0, 1], [0, 0]])))
    assert not is_crisp(operators_of(np.array([[0, 0]])).transpose(0, 2, 1))
