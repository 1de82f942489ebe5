import numpy as np
import pytest
from scipy.stats import binomtest
from sklearn.metrics import accuracy_score, balanced_accuracy_score

from crispgraph.skeleton.scoring.metrics import calibration_error, scores, wilson_interval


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


def test_mistakes_cancel_only_within_a_fifteenth():
    correct = np.array([True, False])
    assert calibration_error(np.array([0.601, 0.665]), correct) == pytest.approx(0.133)
    assert calibration_error(np.array([0.665, 0.668]), correct) == pytest.approx(1.003 / 2)
    assert calibration_error(np.array([0.94, 1]), correct) == pytest.approx(0.47)
    assert calibration_error(np.array([0.92, 1]), correct) == pytest.approx(0.54)


def test_a_rare_class_widens_the_balanced_interval():
    """Classes of 12 and 4 tell as much as two of 6. One that is only predicted has no recall."""
    found = scores([*"a" * 12, *"b" * 4], [*"a" * 12, *"bbcc"])
    interval = binomtest(9, 12).proportion_ci(method="wilson")
    assert found["balanced_accuracy_interval"] == pytest.approx(tuple(interval))
    assert scores(["a", "b"], ["a", "a"])["balanced_accuracy"] == 0.5


@pytest.mark.parametrize("right", [0, 7])
def test_an_interval_of_all_or_nothing(right):
    interval = binomtest(right, 7).proportion_ci(method="wilson")
    assert wilson_interval(right / 7, 7) == pytest.approx(tuple(interval))
