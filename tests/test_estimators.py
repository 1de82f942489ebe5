"""One protocol, to which every estimator is held."""

import pickle
from dataclasses import replace
from functools import cache
from typing import Any, NamedTuple

import networkx as nx
import numpy as np
import pytest
from sklearn.base import BaseEstimator, clone
from sklearn.exceptions import NotFittedError

import crispgraph as cg
from crispgraph.shapes.synthetic import creatures
from crispgraph.skeleton.data.synthetic import synthetic_gestures


class Case(NamedTuple):
    """`fit` takes `data`, which has `count` examples, and `predict` takes the `question`."""

    blank: BaseEstimator
    other_settings: dict[str, Any]
    data: tuple
    question: tuple
    count: int

    def answers(self, model):
        return getattr(model, "predict_proba", model.predict)(*self.question)

    def fitted(self, validation, **settings):
        return clone(self.blank).set_params(**settings).fit(*self.data, validation=validation)


def clips(kind):
    clips, labels, _ = synthetic_gestures(performers=3, takes=1, seed=0)
    recipe = replace(cg.RECIPES["tiny"], epochs=2, spotter_width=0)
    order = np.argsort(labels, kind="stable")[:12]
    data = [clips[row] for row in order], [labels[row] for row in order]
    return Case(kind(recipe), {"recipe": "paper"}, data, data[:1], 12)


def nodes(kind):
    features = np.random.default_rng(0).normal(size=(40, 3))
    given = cg.Graph.from_networkx(nx.cycle_graph(40)), features
    return Case(kind("gcn", epochs=2), {"hidden": 5}, (*given, np.arange(40) % 2), given, 40)


def graphs(kind):
    given = [cg.Graph.from_networkx(nx.path_graph(size)) for size in range(2, 22)], None
    return Case(kind("powers", epochs=1), {"hidden": 5}, (*given, np.arange(20) % 2), given, 20)


def meshes(kind):
    meshes, labels = creatures(4, 60)
    labels = labels if kind is cg.ShapeMatcher else [given % 3 for given in labels]
    other = {"architecture": "monet"} if kind is cg.ShapeMatcher else {"steps": 3}
    return Case(kind(steps=1), other, (meshes, labels), meshes[:1], 4)


def ratings(kind):
    random = np.random.default_rng(0)
    rows, columns = np.divmod(random.permutation(400)[:150], 20)
    data = ((rows, columns, random.integers(1, 6, 150)),)
    return Case(kind(sweeps=5), {"rank": 2}, data, (rows, columns), 150)


MAKERS = {
    "SkeletonClassifier": clips,
    "NodeClassifier": nodes,
    "NodeRegressor": nodes,
    "GraphClassifier": graphs,
    "GraphRegressor": graphs,
    "ShapeMatcher": meshes,
    "ShapeSegmenter": meshes,
    "MatrixCompleter": ratings,
}
pytestmark = pytest.mark.parametrize("name", MAKERS)


@cache
def case_of(name):
    return MAKERS[name](getattr(cg, name))


@cache
def model_of(name):
    """With every third example held out."""
    return case_of(name).fitted(list(range(0, case_of(name).count, 3)))


def test_settings_are_scikit_learns(name):
    case = case_of(name)
    assert isinstance(case.blank, BaseEstimator)
    assert clone(case.blank).get_params() == case.blank.get_params()
    assert repr(getattr(cg, name)().set_params(random_state=7)) == f"{name}(random_state=7)"
    with pytest.raises(ValueError, match="Invalid parameter 'colour'"):
        clone(case.blank).set_params(colour="red")
    with pytest.raises(cg.InputError, match="random_state must be"):
        case.fitted(None, random_state="seven")


def test_a_clone_is_not_fitted(name, tmp_path):
    blank = clone(model_of(name))
    with pytest.raises(NotFittedError):
        blank.predict(*case_of(name).question)
    with pytest.raises(NotFittedError):
        blank.save(tmp_path / "model")
    assert not hasattr(blank, "validation_score_")


def test_copies_answer_alike_whatever_is_set_after_fitting(name, tmp_path):
    case, model = case_of(name), model_of(name)
    copy = pickle.loads(pickle.dumps(model))
    assert copy.get_params() == model.get_params()
    copy.set_params(**case.other_settings).save(tmp_path / "model")
    loaded = cg.load(tmp_path / "model")
    for twin in (copy, loaded):
        np.testing.assert_array_equal(case.answers(twin), case.answers(model))
        assert twin.n_weights_ == model.n_weights_
    if isinstance(loaded, BaseEstimator):
        assert loaded.get_params() == model.get_params()
        assert loaded.validation_score_ == model.validation_score_


def test_a_mask_names_what_positions_do_and_a_generator_is_a_seed(name):
    case, model = case_of(name), model_of(name)
    again = case.fitted(np.arange(case.count) % 3 == 0, random_state=np.random.RandomState(0))
    np.testing.assert_array_equal(case.answers(again), case.answers(model))
    assert again.validation_score_ == model.validation_score_ <= 1


def test_a_share_gives_an_estimate_unless_it_is_nothing(name):
    assert isinstance(case_of(name).fitted(0.4).validation_score_, float)
    assert case_of(name).fitted(0).validation_score_ is None


def test_other_validations_are_refused(name):
    case = case_of(name)
    for validation in (0.9, -0.1, 3, np.nan, "half", [case.count], [0.5], range(case.count)):
        with pytest.raises(cg.InputError, match="validation"):
            case.fitted(validation)
