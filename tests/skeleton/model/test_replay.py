from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

import crispgraph as cg
from crispgraph.skeleton.model.network import QuickNetwork

RECIPES = {
    **cg.RECIPES,
    "wide": replace(cg.RECIPES["default"], filters=40, chunks=5, connectivity="free"),
    "narrow": replace(cg.RECIPES["paper"], filters=3),
}


@pytest.mark.parametrize("dimensions", [2, 3])
@pytest.mark.parametrize("name", RECIPES)
def test_replays_equal_the_plain_pass_in_float64(gestures, name, dimensions):
    clips = [clip[..., :dimensions] for clip in gestures[0]]
    model = cg.SkeletonClassifier(replace(RECIPES[name], epochs=2)).fit(clips, gestures[1])
    network, random = model.recognizer_.network, np.random.default_rng(0)
    quick, asked = QuickNetwork(network), []
    for count in (3, 1, 32, 3, 5, 1):
        means = random.random((count, network.chunks, 21, dimensions), np.float32)
        asked.append((means, quick(means)))
    for means, answers in asked:
        for found, expected in zip(answers, network.bind()(means.T.astype(float)), strict=True):
            np.testing.assert_allclose(found, expected, atol=1e-5 * abs(expected).max())


def test_threads_can_share_a_model(trained, new_gestures):
    batches = [new_gestures[0][start : start + 8] for start in range(50)] * 4
    with ThreadPoolExecutor(4) as threads:
        found = list(threads.map(trained.predict_proba, batches))
    np.testing.assert_array_equal(found, list(map(trained.predict_proba, batches)))
