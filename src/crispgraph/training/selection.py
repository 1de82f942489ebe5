"""Keeping the weights of the epoch that did best on validation data."""

import math
from typing import Any

import torch


class BestEpoch:
    """Remembers a network's weights at its lowest validation loss."""

    def __init__(self, network: torch.nn.Module, patience: int) -> None:
        self.network, self.patience = network, patience
        self.loss, self.epoch, self.epochs = math.inf, 0, 0
        self._weights: dict[str, torch.Tensor] = {}

    def observe(self, loss: float) -> bool:
        """Note an epoch's loss. True once `patience` epochs have brought no better one."""
        self.epochs += 1
        if loss < self.loss:
            self.loss, self.epoch = loss, self.epochs
            self._weights = {name: w.clone() for name, w in self.network.state_dict().items()}
        return self.epochs - self.epoch >= self.patience

    def restore(self) -> None:
        if self._weights:
            self.network.load_state_dict(self._weights)

    def state_dict(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("loss", "epoch", "epochs", "_weights")}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        vars(self).update({name: state[name] for name in self.state_dict()})
