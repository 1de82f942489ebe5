import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch

from crispgraph import Graph, nn
from crispgraph.nn.sparse import threads


@pytest.fixture
def three_threads(monkeypatch):
    """Torch may use three, and the process two."""
    monkeypatch.setattr(threads, "_cores", lambda: 2)
    monkeypatch.setattr(threads, "WORK_FOR_A_THREAD", 10)
    before = torch.get_num_threads()
    torch.set_num_threads(3)
    yield
    torch.set_num_threads(before)


@pytest.mark.parametrize(("work", "expected"), [(19, [(0, 9)]), (1000, [(0, 5), (5, 9)])])
def test_enough_work_is_shared_among_the_allowed_cores(three_threads, work, expected):
    calls = {}
    threads.over_rows(lambda *rows: calls.update({threading.get_ident(): rows}), 9, work)
    assert sorted(calls.values()) == expected


@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")
def test_an_interrupted_thread_leaves_no_silent_gap(three_threads):
    def kernel(first, stop):
        if first:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        threads.over_rows(kernel, 9, 1000)


@pytest.mark.parametrize("layer", [nn.ChebConv, nn.MoNetConv])
def test_threads_change_no_bit_even_when_called_from_threads(three_threads, layer):
    graph = Graph.from_points(np.random.default_rng(0).random((101, 2)))
    basis, signal = layer(3, 3, 4).basis(graph), torch.linspace(-1, 1, 303).reshape(101, 3)
    with ThreadPoolExecutor(2) as pool:
        shared = list(pool.map(lambda _: basis.collect(basis(signal)), range(2)))
    torch.set_num_threads(1)
    assert all(one.equal(basis.collect(basis(signal))) for one in shared)
