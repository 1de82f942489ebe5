import numpy as np
import pytest
from scipy.stats import binomtest

from crispgraph.skeleton.data.dataset import Dataset
from crispgraph.skeleton.scoring.evaluation import Evaluation, spelled_as

LABELS = ["up", "UP", "up", "down", "left", "new"]
SHARES = np.float32([[9, 1, 0], [9, 0, 1], [2, 7, 1], [1, 7, 2], [3, 5, 2], [9, 1, 0]]) / 10


def evaluation(subjects=None):
    data = Dataset([np.ones((1, 1, 2))] * 6, LABELS, LABELS, subjects)
    return Evaluation(data, ["up", "down", "left"], SHARES)


def test_each_class_has_its_recall_and_precision():
    found = evaluation().summary()
    assert {
        label: (own["clips"], own["recall"], own["precision"])
        for label, own in found["classes"].items()
    } == {"up": (3, 2 / 3, 2 / 3), "down": (1, 1, 1 / 3), "left": (1, 0, None), "new": (1, 0, None)}
    interval = binomtest(2, 3).proportion_ci(method="wilson")
    assert found["classes"]["up"]["recall_interval"] == pytest.approx(tuple(interval))
    assert (found["accuracy"], found["subjects"], evaluation().unknown_labels) == (0.5, {}, ["new"])
    assert found["calibration_error"] == pytest.approx((0.7 + 0.4 + 0.5) / 6)


def test_each_subject_has_a_score():
    found = evaluation(["bo", "al", "al", "bo", "al", "al"]).summary()["subjects"]
    assert {name: own["accuracy"] for name, own in found.items()} == {"al": 0.25, "bo": 1}


def test_letter_case_is_forgiven_but_for_single_letters_and_classes_that_differ_in_it():
    classes = ["Go", "a", "NO", "no"]
    assert spelled_as(classes, ["gO", "A", "NO", "no"]) == ["Go", "A", "NO", "no"]
