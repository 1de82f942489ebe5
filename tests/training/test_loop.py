import pytest
import torch

from crispgraph.training.loop import train


def test_steps_follow_gradient_descent_at_the_ruled_rate():
    weight, reports = torch.tensor(1.0, requires_grad=True), []
    optimizer = torch.optim.SGD([weight], lr=0.2)
    losses = train(
        lambda done: weight**2, [optimizer], 2, lambda done, _: done, lambda *p: reports.append(p)
    )
    assert losses == pytest.approx([1, 0.8**2])
    assert weight.item() == pytest.approx(0.8 * 0.6)
    assert reports == [(1, 2), (2, 2)]


def test_a_loss_that_is_not_finite_stops_training():
    weight = torch.tensor(-1.0, requires_grad=True)
    with pytest.raises(FloatingPointError):
        train(lambda done: weight.log(), [torch.optim.SGD([weight])], 2, lambda *_: 1)
