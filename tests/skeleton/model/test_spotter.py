from dataclasses import replace

import numpy as np
import pytest

from crispgraph.skeleton.model.spotter import look_back, spot


def running_sum(_, gates, offers):
    return np.cumsum(gates * offers, axis=0)


def dense(weights, name, values):
    return values @ weights[name].astype(float) + weights[f"{name}_bias"]


def test_each_layer_adds_what_it_remembers_and_hindsight_what_comes_later(pair):
    weights, later = pair.spotter.weights, pair.spotter.hindsight
    features = np.random.default_rng(0).normal(size=(4, len(weights["enter"])))
    values = dense(weights, "enter", features)
    for n in range(2):
        memory = np.cumsum(
            dense(weights, f"gate{n}", values) * dense(weights, f"offer{n}", values), 0
        )
        values = values + dense(weights, f"leave{n}", memory.clip(0))
    found = spot(np, weights, features, running_sum)
    joined = np.hstack([found.ended, found.log_since - 2.5, found.ago - 2, found.logits])
    np.testing.assert_allclose(joined, dense(weights, "head", values))

    each = dense(later, "gate", values) * dense(later, "offer", values)
    added = dense(later, "head", (np.triu(np.ones((4, 4))) @ each).clip(0))
    logits, edges = look_back(np, later, found, running_sum)
    np.testing.assert_allclose(logits, found.logits + added[:, 1:])
    np.testing.assert_allclose(edges, added[:, 0] + dense(later, "edge", values)[:, 0])


def test_a_spotter_that_does_not_fit_is_refused(pair):
    spotter, features = pair.spotter, len(pair.spotter.weights["enter"])
    spotter.check(features, 8)
    bias = spotter.weights["head_bias"]
    for damage in [
        *({"weights": spotter.weights | {"head_bias": one}} for one in (bias[1:], bias + np.inf)),
        {"weights": spotter.weights | {"head_bias": bias.astype(float)}},
        {"hindsight": spotter.hindsight | {"edge": bias}},
        {"lasting": [0] * 8},
        {"tick": 0},
        {"power": 1e6},
    ]:
        with pytest.raises(ValueError, match="does not fit"):
            replace(spotter, **damage).check(features, 8)
