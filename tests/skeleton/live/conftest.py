from dataclasses import replace

import pytest

import crispgraph as cg
from crispgraph.skeleton.live.detector import Detector


@pytest.fixture(scope="session")
def timed(trained):
    """The shared model, as if its clips had had times."""
    model = trained.recognizer_
    return replace(model, profile=replace(model.profile, frame_rate=30.0))


@pytest.fixture(scope="session")
def brief():
    return replace(cg.RECIPES["default"], steps=300)


@pytest.fixture
def detector(micro, profiled):
    """Its classes last from 2 to 25 ticks. Class 6 is lasting, and class 7 is background."""
    lasting = [number == 6 for number in range(8)]
    spotter = replace(micro.spotter, lasting=lasting, power=0.5)
    return Detector(profiled(micro), spotter, background=["wave"])
