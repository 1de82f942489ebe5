"""Stored models, for tests whose values must not depend on what a training gives."""

from dataclasses import replace
from pathlib import Path

import pytest

import crispgraph as cg
from crispgraph.skeleton.model.profile import GestureProfile

STORED = Path(__file__).parents[1] / "stored"


@pytest.fixture(scope="session")
def scanner():
    """It has no spotter, so its streams scan windows."""
    return cg.load(STORED / "format-1" / "skeleton.safetensors")


@pytest.fixture(scope="session")
def micro():
    """It hears 8 of its 21 joints, and its spotter has ticks of 3 frames."""
    return cg.load(STORED / "format-2" / "skeleton.safetensors")


@pytest.fixture(scope="session")
def pair():
    """Two hands, with every cue and with hindsight."""
    return cg.load(STORED / "format-2" / "cued.safetensors")


@pytest.fixture(scope="session")
def profiled():
    """Gives a model round numbers, the same for its 8 classes, or these in their place."""

    def with_profile(model, frame_rate=30.0, **others):
        usual = {"shortest": 15, "longest": 30, "least_movement": 0.4, "usual_score": 0.8}
        lists = {
            name: [one] * 8 for name, one in (usual | {"usual_familiarity": 2} | others).items()
        }
        return replace(model, profile=GestureProfile(**lists, frame_rate=frame_rate))

    return with_profile
