import pytest
import torch

from crispgraph.training.loop import train
from crispgraph.training.optimizer import Adam
from crispgraph.training.rates import warm_up_then_decay


@pytest.mark.parametrize(("decoupled", "peer"), [(False, "Adam"), (True, "AdamW")])
def test_adam_takes_the_steps_of_torchs(decoupled, peer):
    def trained(optimizer_of):
        used, idle = (torch.linspace(-1, 2, 5).requires_grad_() for _ in range(2))
        train(lambda _: used.cos().sum(), [optimizer_of([used, idle])], 9, warm_up_then_decay)
        return torch.cat([used, idle])

    ours = trained(lambda weights: Adam(weights, 0.1, 0.3, (0.8, 0.9), decoupled=decoupled))
    theirs = trained(lambda w: getattr(torch.optim, peer)(w, 0.1, (0.8, 0.9), weight_decay=0.3))
    torch.testing.assert_close(ours, theirs)
