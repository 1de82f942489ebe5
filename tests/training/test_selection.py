import torch

from crispgraph.training.loop import train
from crispgraph.training.rates import constant
from crispgraph.training.selection import BestEpoch


def test_training_stops_when_patience_ends_and_the_best_weights_return():
    network = torch.nn.Linear(1, 1)
    torch.nn.init.zeros_(network.bias)
    best = BestEpoch(network, patience=2)
    losses = train(
        lambda done: -network.bias.sum(),
        [torch.optim.SGD(network.parameters(), lr=1.0)],
        steps=100,
        rate_rule=constant,
        until=lambda: best.observe(abs(network.bias.item() - 3)),
    )
    best.restore()
    assert (len(losses), best.epoch, network.bias.item()) == (5, 3, 3.0)
