from dataclasses import replace

import array_api_compat.torch as xp
import numpy as np
import pytest
import torch

import crispgraph as cg
from crispgraph.skeleton.body.anatomy import measure_anatomy
from crispgraph.skeleton.learning.trainable import TrainableNetwork
from crispgraph.skeleton.model.networks.forward import embed_and_score
from crispgraph.skeleton.model.resampling import clips_last, resample
from crispgraph.training.dice import Dice


@pytest.mark.parametrize("name", cg.RECIPES)
def test_the_frozen_network_in_numpy_equals_the_trainable_one_in_torch(gestures, name):
    recipe = replace(cg.RECIPES[name], input_dropout=0)
    anatomy = measure_anatomy(gestures[0], cg.Layout.numbered(21), recipe.anchors)
    chunks = clips_last(resample(gestures[0], anatomy, recipe.chunks, str))
    examples = torch.from_numpy(chunks)
    model = TrainableNetwork(recipe, anatomy, 8, examples, Dice(0, torch.device("cpu")))
    model.basis.anneal(1.0)
    signal = model.centred(examples).flatten(2) * model.gain[:, None]
    _, expected = embed_and_score(
        xp, model.architecture, model.weights, model._aggregate(), signal, recipe.chunks
    )
    np.testing.assert_allclose(model.freeze().bind()(chunks)[1], expected.detach(), atol=1e-4)
