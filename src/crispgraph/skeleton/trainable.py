"""The network while it learns: torch parameters, input standardisation and dropout."""

import array_api_compat.torch as xp
import numpy as np
import torch
from torch import Tensor

from crispgraph.skeleton.anatomy import Anatomy
from crispgraph.skeleton.connectivity import make_basis
from crispgraph.skeleton.network import Network
from crispgraph.skeleton.networks.forward import ARCHITECTURES, embed_and_score
from crispgraph.skeleton.recipes import Recipe
from crispgraph.training.muon import Muon


class TrainableNetwork:
    """`examples` are chunks of training windows, from which the input's spread is measured."""

    def __init__(
        self,
        recipe: Recipe,
        anatomy: Anatomy,
        classes: int,
        examples: Tensor,
        generator: torch.Generator,
        device: torch.device,
    ) -> None:
        self.recipe, self.anatomy, self.classes = recipe, anatomy, classes
        self.generator, self.device = generator, device
        self.architecture = ARCHITECTURES[recipe.architecture]
        self.constants = {n: torch.tensor(a, device=device) for n, a in anatomy.arrays().items()}
        self.basis = make_basis(recipe, anatomy, generator).to(device)

        signal = self.architecture.describe(xp, examples.to(device), self.constants)
        joints, channels, _ = signal.shape
        self.mean = signal.mean(dim=2, keepdim=True)
        # The floor keeps a channel that never varies, such as z in flat data, from exploding.
        self.gain = 1 / (signal - self.mean).square().mean(dim=(0, 2)).sqrt().clamp(min=0.02)

        self.matrices, features = self.architecture.embedding_shapes(recipe, joints)
        outputs = classes + bool(recipe.variation and recipe.variation.strays)
        self.weights: dict[str, Tensor] = {}
        filters = (recipe.filters, self.basis.terms, channels)
        self._add_layer("filters", filters, 1.0, (joints, recipe.filters, 1))
        for name, shape in self.matrices.items():
            self._add_layer(name, shape, 1.4, (shape[0], 1))
        self._add_layer("head", (outputs, features), 0.1, (outputs, 1))

    def _add_layer(self, name: str, shape: tuple[int, ...], gain: float, bias: tuple) -> None:
        matrix = torch.randn(shape, generator=self.generator)
        matrix *= gain / matrix[0].numel() ** 0.5
        self.weights[name] = matrix.to(self.device).requires_grad_()
        self.weights[f"{name}_bias"] = torch.zeros(bias, device=self.device, requires_grad=True)

    def optimizers(self) -> list[torch.optim.Optimizer]:
        recipe = self.recipe
        others = [weight for name, weight in self.weights.items() if name not in self.matrices]
        groups = [
            {"params": others, "weight_decay": recipe.weight_decay},
            {"params": list(self.basis.parameters()), "lr": recipe.wiring_rate, "weight_decay": 0},
        ]
        adam = torch.optim.AdamW(groups, lr=recipe.rate, betas=(0.9, 0.99), fused=True)
        matrices = [self.weights[name] for name in self.matrices]
        return (
            [adam, Muon(matrices, recipe.matrix_rate, recipe.matrix_decay)] if matrices else [adam]
        )

    def standardised(self, chunks: Tensor) -> Tensor:
        """The signal, standardised, with whole channels of whole joints dropped at random."""
        signal = self.architecture.describe(xp, chunks.to(self.device), self.constants)
        joints, channels, _ = signal.shape
        keep = self._mask(self.recipe.input_dropout, joints, channels, 1, chunks.shape[-1])
        signal = signal.sub_(self.mean).view(joints, channels, -1, chunks.shape[-1])
        return signal.mul_(keep * self.gain[:, None, None]).flatten(2)

    def logits(self, signal: Tensor, windows: int) -> Tensor:
        keep = self._mask(self.recipe.dropout, self.weights["head"].shape[1], windows)
        return embed_and_score(
            xp, self.architecture, self.weights, self.basis, signal, self.recipe.chunks, keep
        )[1].T

    def _mask(self, dropout: float, *shape: int) -> Tensor:
        if not dropout:
            return torch.ones((), device=self.device)
        kept = torch.rand(shape, generator=self.generator).ge_(dropout)
        return kept.div_(1 - dropout).to(self.device)

    @torch.no_grad()
    def freeze(self) -> Network:
        """Plain arrays, with the standardisation folded into the convolution."""
        operators = self.basis.eval().operators()
        self.basis.train()
        filters = self.weights["filters"] * self.gain
        shift = torch.einsum("kij,jc,fkc->if", operators, self.mean[..., 0], filters)[..., None]
        folded = {"filters": filters, "filters_bias": self.weights["filters_bias"] - shift}
        return Network(
            self.recipe.architecture,
            self.recipe.chunks,
            self.classes,
            self.anatomy,
            _copy(operators),
            {name: _copy(weight) for name, weight in (self.weights | folded).items()},
        )


def _copy(tensor: Tensor) -> np.ndarray:
    return tensor.numpy(force=True).copy()
