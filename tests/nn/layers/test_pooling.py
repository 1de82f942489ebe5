import numpy as np
import pytest
import torch
from torch.testing import assert_close

from crispgraph import GraphBatch, coarsen, nn

REDUCTIONS = {"max": torch.amax, "mean": torch.mean, "sum": torch.sum}


@pytest.mark.parametrize("reduce", ["max", "mean"])
@pytest.mark.parametrize("batch", [(), (2, 3)])
def test_padding_never_affects_a_pool(graph, reduce, batch):
    signal = (-1 - torch.rand(*batch, 9, 4)).requires_grad_()
    first, second = coarsen(graph, 2).parents
    pooled, coarse = nn.GraclusPool(2, reduce)(signal, graph)
    groups = [np.flatnonzero(second[first] == node) for node in range(coarse.n_nodes)]
    expected = torch.stack([REDUCTIONS[reduce](signal[..., g, :], -2) for g in groups], dim=-2)
    assert_close(pooled, expected)
    assert_close(*(torch.autograd.grad((y**2).sum(), signal) for y in (pooled, expected)))


@pytest.mark.parametrize("reduce", REDUCTIONS)
def test_a_batch_pools_as_its_members_do(graph, cloud, reduce):
    signals, pool = [torch.randn(2, 9, 3) - 5, torch.randn(2, 20, 3)], nn.GraclusPool(2)
    pooled, coarse = pool(torch.cat(signals, dim=1), GraphBatch([graph, cloud]))
    alone = [pool(signals[0], graph)[0], pool(signals[1], cloud)[0]]
    assert_close(pooled, torch.cat(alone, dim=1))
    expected = torch.stack([REDUCTIONS[reduce](one, 1) for one in alone], dim=1)
    assert_close(nn.pool_graphs(pooled, coarse, reduce), expected)
