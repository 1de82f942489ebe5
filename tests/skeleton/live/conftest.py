from dataclasses import replace

import pytest

import crispgraph as cg


@pytest.fixture(scope="session")
def timed(trained):
    """The shared model, as if its clips had had times."""
    model = trained.recognizer_
    return replace(model, profile=replace(model.profile, frame_rate=30.0))


@pytest.fixture(scope="session")
def brief():
    return replace(cg.RECIPES["default"], steps=600)
