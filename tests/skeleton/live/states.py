"""The state of one track, written by hand."""

import numpy as np
import pytest

from crispgraph.skeleton.live.step import fresh_state


def row(values):
    return np.atleast_1d(np.float32(values))[None]


def shares(*first):
    """A number for each of 8 classes."""
    return [*first, *[0] * (8 - len(first))]


def state_of(detector, **values):
    return fresh_state(detector, 1) | {name: row(one) for name, one in values.items()}


def assert_holds(state, **expected):
    for name, values in expected.items():
        assert state[name].ravel() == pytest.approx(np.ravel(values), rel=1e-3, abs=1e-6), name
