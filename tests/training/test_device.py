from dataclasses import replace

import numpy as np
import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode

import crispgraph as cg
from crispgraph.graph_learning.graph_networks import LAYERS, GraphNetwork
from crispgraph.graph_learning.node_networks import RECIPES, NodeNetwork
from crispgraph.nn.sparse.matrix import SparseMatrix
from crispgraph.shapes.learning.network import ARCHITECTURES, DescriptorNetwork
from crispgraph.skeleton.body.anatomy import measure_anatomy
from crispgraph.skeleton.learning.scenes import SCENE_TICKS
from crispgraph.skeleton.learning.trainable import TrainableNetwork
from crispgraph.skeleton.learning.trainable_spotter import TrainableSpotter
from crispgraph.skeleton.learning.windows import Batch
from crispgraph.training import parallel
from crispgraph.training.device import WORTH_A_GPU, choose_device

needs_cuda = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")
# Mixing a meta tensor with one left on the CPU fails, as it does on a GPU.
META, CPU = torch.device("meta"), torch.device("cpu")
PATH, RING = cg.Graph.from_edges([(0, 1), (1, 2), (2, 3)]), cg.Graph(1 - np.eye(4))


def test_auto_takes_cuda_only_if_it_is_there_and_the_work_is_large(monkeypatch):
    asked, zeros = [], torch.zeros
    monkeypatch.setattr(torch, "zeros", lambda size, device: asked.append(device) or zeros(size))
    for available, work in [(False, WORTH_A_GPU), (True, WORTH_A_GPU / 2), (True, WORTH_A_GPU)]:
        monkeypatch.setattr(torch.cuda, "is_available", lambda available=available: available)
        choose_device("auto", work)
    assert asked == ["cpu", "cpu", "cuda"]


def test_every_estimator_takes_auto_and_refuses_an_unknown_device(gestures):
    for model, data in [
        (cg.SkeletonClassifier(replace(cg.RECIPES["tiny"], epochs=2)), gestures),
        (cg.NodeClassifier(epochs=2), (PATH, None, [0, None, None, 1])),
        (cg.GraphClassifier(epochs=1), ([PATH, RING] * 3, None, [0, 1] * 3)),
    ]:
        assert len(model.set_params(device="auto").fit(*data).classes_) > 1
        with pytest.raises(cg.InputError, match="'gpu' cannot be used"):
            model.set_params(device="gpu").fit(*data)


def assert_learns_there(loss, weights):
    loss.backward()
    assert {weight.grad.device for weight in weights} == {META}


def test_a_spotter_step_leaves_nothing_on_the_cpu():
    model = TrainableSpotter(cg.RECIPES["tiny"], 4, torch.Generator(), META)
    scenes = np.ones((2, SCENE_TICKS, 24), np.float32), np.ones((2, 7, SCENE_TICKS), np.float32)
    weights = [*model.weights.values(), *model.hindsight.values()]
    assert_learns_there(model.loss(*next(model.study(*scenes))), weights)


@pytest.mark.parametrize("name", cg.RECIPES)
def test_a_skeleton_step_leaves_nothing_on_the_cpu(gestures, name):
    recipe = replace(cg.RECIPES[name], connectivity="free", nodes=0)
    anatomy = measure_anatomy(gestures[0], cg.Layout.numbered(21), recipe.anchors)
    chunks = torch.rand(3, 21, recipe.chunks, 4)
    model = TrainableNetwork(recipe, anatomy, 4, chunks, torch.Generator(), META)
    batch = Batch(chunks, torch.arange(4), torch.ones(4), torch.zeros(4, 2))
    weights = [*model.weights.values(), *model.basis.parameters()]
    assert_learns_there(model.loss(model.standardised(chunks), batch), weights)


@pytest.mark.parametrize("name", RECIPES)
def test_a_node_step_leaves_nothing_on_the_cpu(name):
    network = NodeNetwork(RECIPES[name], 4, 2).to(META)
    for signal in (torch.ones(4, 4, device=META), SparseMatrix.of(np.eye(4))):
        assert_learns_there(network(signal, PATH).sum(), network.parameters())


@pytest.mark.parametrize("name", LAYERS)
def test_a_graph_step_leaves_nothing_on_the_cpu(name):
    network = GraphNetwork(name, 2, 4, 2, 2, both_ways=False).to(META)
    scores = network(torch.ones(8, 2, device=META), cg.GraphBatch([PATH, RING]))
    assert_learns_there(scores.sum(), network.parameters())


class LikeMps(TorchDispatchMode):
    """Makes the meta device refuse float64, and hand noise to the CPU."""

    def __torch_dispatch__(self, function, types, arguments=(), options=None):
        options = options or {}
        if function is torch.ops.aten._to_copy.default and options.get("device") == CPU:
            return torch.randn(arguments[0].shape)
        result = function(*arguments, **options)
        assert not (
            isinstance(result, torch.Tensor) and result.is_meta and result.dtype == torch.float64
        )
        return result


def test_whitening_makes_no_float64_on_the_device():
    network = DescriptorNetwork(ARCHITECTURES["diffusion"], 0).to(META)
    with LikeMps():
        network.whiten_for(torch.ones(50, 16, device=META))


@pytest.mark.parametrize(("has_nccl", "backend"), [(True, "cpu:gloo,cuda:nccl"), (False, "gloo")])
def test_nccl_is_asked_for_only_where_it_exists(monkeypatch, has_nccl, backend):
    asked = []
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.distributed, "is_nccl_available", lambda: has_nccl)
    monkeypatch.setattr(torch.distributed, "init_process_group", asked.append)
    parallel._join()
    assert asked == [backend]


@needs_cuda
@pytest.mark.parametrize("name", cg.RECIPES)
def test_a_recogniser_trained_on_cuda_loads_without_it(gestures, tmp_path, name):
    recipe = replace(cg.RECIPES[name], epochs=150)
    cg.SkeletonClassifier(recipe, device="cuda").fit(*gestures).save(tmp_path / "model")
    assert np.mean(cg.load(tmp_path / "model").predict(gestures[0]) == gestures[1]) > 0.6


@needs_cuda
def test_graph_models_trained_on_cuda_load_on_the_cpu(tmp_path):
    nodes = cg.NodeClassifier(epochs=30, device="cuda").fit(PATH, None, [0, None, None, 1])
    graphs = cg.GraphClassifier(epochs=15, device="cuda").fit([PATH, RING] * 5, None, [0, 1] * 5)
    for model, data, expected in [(nodes, PATH, [0, 0, 1, 1]), (graphs, [PATH, RING], [0, 1])]:
        model.save(tmp_path / "model")
        assert cg.load(tmp_path / "model").predict(data).tolist() == expected
