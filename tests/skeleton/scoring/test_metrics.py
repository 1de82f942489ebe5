import numpy as np
import pytest
from scipy.special import softmax
from scipy.stats import binomtest
from sklearn.metrics import accuracy_score, balanced_accuracy_score

from crispgraph.skeleton.learning.calibration import best_sharpness
from crispgraph.skeleton.scoring.metrics import calibration_error, scores


def test_scores_agree_with_scikit_learn_and_scipy():
    truth, predicted = np.random.default_rng(0).choice(4, (2, 90), p=[0.6, 0.2, 0.1, 0.1])
    found = scores(truth.tolist(), predicted.tolist())
    assert found["accuracy"] == pytest.approx(accuracy_score(truth, predicted))
    assert found["balanced_accuracy"] == pytest.approx(balanced_accuracy_score(truth, predicted))
    interval = binomtest(int((truth == predicted).sum()), 90).proportion_ci(method="wilson")
    assert found["accuracy_interval"] == pytest.approx(tuple(interval))


def test_calibration_error_weighs_each_bins_gap():
    confidences, correct = np.array([1, 1, 1, 0.5]), np.array([True, True, False, True])
    assert calibration_error(confidences, correct) == pytest.approx(0.75 / 3 + 0.25 * 0.5)


def test_calibration_recovers_a_known_temperature():
    generator = np.random.default_rng(0)
    logits = generator.normal(size=(5, 4000))
    targets = generator.multinomial(1, softmax(2 * logits.T, axis=1)).argmax(axis=1)
    assert best_sharpness(logits, targets) == pytest.approx(2, rel=0.06)


def test_a_few_right_answers_do_not_make_the_model_certain():
    logits = 3 * np.eye(2)[:, [0, 1] * 4]
    confidence = softmax(best_sharpness(logits, np.array([0, 1] * 4)) * logits, axis=0).max()
    assert confidence == pytest.approx(0.9, abs=0.01)
