import pytest

from crispgraph.training.rates import LossSpeedRule, warm_up_then_decay


def test_the_papers_rule_slows_down_when_the_loss_speeds_up():
    rule, losses = LossSpeedRule(), [10, 9, 7, 4, 3.5]
    factors = [rule(0, losses[:count]) for count in range(6)]
    assert factors == pytest.approx([1, 1, 1, 0.99, 0.99**2, 0.99])


def test_warm_up_then_decay():
    factors = [warm_up_then_decay(done, []) for done in (0.025, 0.05, 0.525, 1)]
    assert factors == pytest.approx([0.5, 1, 0.5, 0])
