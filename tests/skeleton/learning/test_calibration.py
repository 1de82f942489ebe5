from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax, softmax

import crispgraph as cg
from crispgraph.skeleton.learning import calibration
from crispgraph.skeleton.learning.calibration import best_sharpness


def test_calibration_recovers_a_known_temperature():
    generator = np.random.default_rng(0)
    logits = generator.normal(size=(5, 4000))
    targets = generator.multinomial(1, softmax(2 * logits.T, axis=1)).argmax(axis=1)
    assert best_sharpness(logits, targets) == pytest.approx(2, rel=0.06)


def test_a_few_right_answers_do_not_make_the_model_certain():
    logits = 3 * np.eye(2)[:, [0, 1] * 4]
    confidence = softmax(best_sharpness(logits, np.array([0, 1] * 4)) * logits, axis=0).max()
    assert confidence == pytest.approx(0.9, abs=0.01)


@pytest.mark.parametrize("seed", range(4))
def test_the_doubt_goes_to_the_likely_mistakes(seed):
    targets = np.arange(6) % 4
    logits = np.random.default_rng(seed).normal(0, 2, (4, 6)) + 7 * np.eye(4)[:, targets]

    def loss(factor):
        total = 0
        for own, target in zip(logits.T, targets, strict=True):
            wanted = np.insert(softmax(np.delete(own, target)) / 8, target, 7 / 8)
            total -= wanted @ log_softmax(factor * own)
        return total

    best = minimize_scalar(loss, bounds=(0.05, 4)).x
    assert best_sharpness(logits, targets) == pytest.approx(best, rel=0.02)


def test_the_factor_is_bounded_and_huge_logits_do_not_overflow():
    targets = np.array([0, 1] * 4)
    logits = np.eye(2, dtype=np.float32)[:, targets]
    assert best_sharpness(-1e4 * logits, targets) == pytest.approx(0.05)
    assert best_sharpness(1e-2 * logits, targets) == pytest.approx(4)


def test_the_calibrated_factor_reaches_every_probability(gestures, quick, monkeypatch):
    def log_odds(factor):
        monkeypatch.setattr(calibration, "SHARPNESSES", np.array([factor]))
        model = cg.SkeletonClassifier(replace(quick, epochs=2, spotter_width=0)).fit(*gestures)
        # The longer training that follows the rehearsal bears a sharper one.
        assert model.recognizer_.readout.sharpness == pytest.approx(1.25 * factor)
        return np.diff(np.log([*model.held_out_[1], *model.predict_proba(gestures[0])]))

    np.testing.assert_allclose(log_odds(1.5), 3 * log_odds(0.5), atol=1e-4)
