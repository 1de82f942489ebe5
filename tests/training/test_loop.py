import pytest
import torch

from crispgraph.training.loop import train
from crispgraph.training.rates import constant


def test_steps_follow_gradient_descent_at_the_ruled_rate():
    weight, reports = torch.tensor(1.0, requires_grad=True), []
    optimizer = torch.optim.SGD([weight], lr=0.2)
    losses = train(
        lambda done: weight**2, [optimizer], 2, lambda done, _: done, lambda *p: reports.append(p)
    )
    assert losses == pytest.approx([1, 0.8**2])
    assert weight.item() == pytest.approx(0.8 * 0.6)
    assert reports == [(1, 2), (2, 2)]


@pytest.mark.parametrize("step", [1, 50, 53, 120])
def test_a_loss_that_is_not_finite_stops_training_and_names_its_step(step):
    weight, taken = torch.tensor(1.0, requires_grad=True), []

    def loss_at(done):
        taken.append(done)
        return weight * (torch.nan if len(taken) == step else 1)

    with pytest.raises(FloatingPointError, match=f"nan at step {step}[.]"):
        train(loss_at, [torch.optim.SGD([weight])], 120, constant)
    assert len(taken) < step + 50


def test_a_loss_that_is_not_finite_is_blamed_for_what_it_breaks():
    weight = torch.tensor(torch.nan, requires_grad=True)
    with pytest.raises(FloatingPointError, match="at step 1"):
        train(lambda _: 2 * weight, [torch.optim.SGD([weight])], 9, constant, until=weight.__int__)


def test_losses_are_fetched_in_bunches(monkeypatch):
    fetched, tolist = [], torch.Tensor.tolist
    monkeypatch.setattr(torch.Tensor, "item", None)
    monkeypatch.setattr(torch.Tensor, "tolist", lambda t: fetched.append(len(t)) or tolist(t))
    weight = torch.tensor(0.0, requires_grad=True)
    losses = train(lambda _: -weight, [torch.optim.SGD([weight], lr=1)], 120, constant)
    assert losses == [-step for step in range(120)]
    assert fetched == [50, 50, 20]
