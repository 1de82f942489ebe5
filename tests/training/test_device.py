import multiprocessing
import sys
from dataclasses import replace

import numpy as np
import pytest
import torch
from torch.overrides import TorchFunctionMode
from torch.utils._device import _device_constructors
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils.flop_counter import FlopCounterMode

import crispgraph as cg
from crispgraph.graph_learning.networks.graph_networks import LAYERS, GraphNetwork
from crispgraph.graph_learning.networks.node_networks import RECIPES, NodeNetwork
from crispgraph.nn.sparse.matrix import SparseMatrix
from crispgraph.shapes.learning.network import ARCHITECTURES, DescriptorNetwork
from crispgraph.shapes.synthetic import creatures
from crispgraph.skeleton.learning import chunk_cache
from crispgraph.training import device as devices
from crispgraph.training import parallel
from crispgraph.training.checkpoint import Checkpoint
from crispgraph.training.device import choose_device, running_on, seconds_a_step

needs_cuda = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")
# Mixing a meta tensor with one left on the CPU fails, as it does on a GPU.
META, CPU = torch.device("meta"), torch.device("cpu")
PATH, RING = cg.Graph.from_edges([(0, 1), (1, 2), (2, 3)]), cg.Graph(1 - np.eye(4))


@pytest.fixture
def a_gpu(monkeypatch):
    """One whose step takes 1 s whatever the work, beside a CPU that takes `work` seconds.

    Gives the devices that were then chosen.
    """
    asked, zeros = [], torch.zeros
    monkeypatch.setattr(torch, "zeros", lambda size, device: asked.append(device) or zeros(size))
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(devices, "seconds_a_step", lambda name, work: work if name == "cpu" else 1)
    yield asked
    devices._gains_from_cuda.cache_clear()


def test_auto_takes_cuda_only_if_it_is_there_and_clearly_faster(a_gpu, monkeypatch):
    for work in (0.5, 1.2, 2):
        choose_device("auto", work)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    choose_device("auto", 2)
    assert a_gpu == ["cpu", "cpu", "cuda", "cpu"]


def test_auto_resumes_on_the_device_of_the_checkpoint(a_gpu):
    saved = Checkpoint(None)
    saved.device = "cpu"
    with running_on("auto", 2, saved):
        assert a_gpu == ["cpu"]


def test_the_timed_step_has_the_stated_work_and_draws_no_random_numbers():
    before = torch.get_rng_state()
    with FlopCounterMode(display=False) as counter:
        assert seconds_a_step("cpu", 1e7) > 0
    # Four steps, each of three products with two operations to a multiply-add.
    assert counter.get_total_flops() == pytest.approx(4 * 3 * 2 * 1e7, rel=0.05)
    assert torch.get_rng_state().equal(before)


@pytest.fixture
def set_threads():
    before = torch.get_num_threads()
    yield torch.set_num_threads
    torch.set_num_threads(before)


@pytest.mark.parametrize(
    ("work", "cores", "callers", "expected"),
    [(1e6, 8, 8, 1), (3e7, 8, 8, 3), (1e9, 2, 8, 2), (1e9, 8, 4, 4)],
)
def test_threads_are_within_the_work_the_cores_and_the_callers_limit(
    monkeypatch, set_threads, work, cores, callers, expected
):
    monkeypatch.setattr(devices, "allowed_cores", lambda: cores)
    set_threads(callers)
    with running_on("cpu", work):
        assert torch.get_num_threads() == expected
    assert torch.get_num_threads() == callers


@pytest.mark.skipif(sys.platform != "linux", reason="forks")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_child_that_is_forked_after_training_does_not_hang(monkeypatch, set_threads):
    def work():
        with running_on("cpu", 1e9):
            torch.ones(10**6).exp()

    monkeypatch.setattr(devices, "allowed_cores", lambda: 2)
    set_threads(2)
    work()
    child = multiprocessing.get_context("fork").Process(target=work, daemon=True)
    child.start()
    child.join(60)
    assert child.exitcode == 0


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


class OnTheNamedDevice(TorchFunctionMode):
    """Refuses a tensor that is made, or a random number that is drawn, wherever is the default."""

    def __torch_function__(self, function, types, arguments=(), options=None):
        options, caller = options or {}, sys._getframe(1).f_globals["__name__"]
        makes = function in _device_constructors() and function is not torch.as_tensor
        assert not (makes and "skeleton" in caller) or "device" in options, (caller, function)
        return function(*arguments, **options)


@pytest.mark.parametrize("name", cg.RECIPES)
def test_a_skeleton_fit_makes_its_windows_and_masks_on_its_device(gestures, name, monkeypatch):
    recipe = replace(cg.RECIPES[name], steps=12, epochs=None)
    model = cg.SkeletonClassifier(recipe, mirror=bool(recipe.variation))
    expected = model.fit(*gestures).predict_proba(gestures[0])
    monkeypatch.setattr(chunk_cache, "room_on", lambda device: 1 << 30)
    with OnTheNamedDevice():
        np.testing.assert_array_equal(model.fit(*gestures).predict_proba(gestures[0]), expected)


@pytest.mark.parametrize("name", RECIPES)
def test_a_node_step_leaves_nothing_on_the_cpu(name):
    network = NodeNetwork(RECIPES[name], 4, 2).to(META)
    for signal in (torch.ones(4, 4, device=META), SparseMatrix.of(np.eye(4)).to(META)):
        assert_learns_there(network(signal, PATH).sum(), network.parameters())


@pytest.mark.parametrize("name", LAYERS)
def test_a_graph_step_leaves_nothing_on_the_cpu(name):
    network = GraphNetwork(name, 2, 4, 2, 2, both_ways=False).to(META)
    scores = network(torch.ones(8, 2, device=META), cg.GraphBatch([PATH, RING]))
    assert_learns_there(scores.sum(), network.parameters())


@needs_cuda
@pytest.mark.parametrize("name", ARCHITECTURES)
def test_a_shape_matcher_trained_on_cuda_loads_on_the_cpu(tmp_path, name):
    meshes, labels = creatures(2, 300, 0)
    model = cg.ShapeMatcher(name, steps=5, device="cuda").fit(meshes, labels)
    model.save(tmp_path / "model")
    assert (cg.load(tmp_path / "model").predict(meshes[0]) == model.predict(meshes[0])).all()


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
