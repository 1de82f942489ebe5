import numpy as np
import pytest

from crispgraph.skeleton.model.resampling import clips_last, resample
from crispgraph.skeleton.scoring.importance import joint_importance


@pytest.fixture
def labelled(gestures):
    return gestures[0][:8], np.unique(gestures[1][:8], return_inverse=True)[1]


def test_it_is_the_lead_that_is_lost_with_a_joints_signal(scanner, labelled):
    (clips, targets), network = labelled, scanner.network
    means = resample(clips, network.anatomy, network.chunks, str)
    signal = scanner.forward.describe(clips_last(means))

    def leads(signal):
        logits = scanner.forward.from_signal(signal)[1][:8].astype(float).T
        return np.array([own[at] - own.mean() for own, at in zip(logits, targets, strict=True)])

    found = joint_importance(scanner, clips, targets)
    for joint in range(21):
        without = signal.copy()
        without[joint] = signal[joint].mean(axis=-1, keepdims=True)
        assert found[:, joint] == pytest.approx(leads(signal) - leads(without), abs=1e-4)


def test_only_the_joints_that_are_heard_matter_and_they_help(micro, labelled):
    found, is_heard = joint_importance(micro, *labelled), micro.connectivity_.any(axis=(0, 1))
    assert np.array_equal(abs(found).max(axis=0) > 1e-4, is_heard)
    assert (found.sum(axis=1) > 0).all()
