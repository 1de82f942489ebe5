"""The network while it learns: torch parameters, input standardisation and dropout."""

import array_api_compat.torch as xp
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from crispgraph.skeleton.body.anatomy import Anatomy
from crispgraph.skeleton.learning.connectivity import make_basis
from crispgraph.skeleton.learning.recipes import Recipe
from crispgraph.skeleton.learning.windows import Batch
from crispgraph.skeleton.model.network import EDGE_GAIN, STREAM_OUTPUTS, Network
from crispgraph.skeleton.model.networks.forward import ARCHITECTURES, embed_and_score
from crispgraph.training.muon import Muon
from crispgraph.training.ranks import my_share

# A window's overlap with its gesture: enough to place it, to begin to count, to count in full.
PLACEABLE, MISSED, WHOLE = 0.3, 0.4, 0.7
EDGE_WEIGHT = 3.0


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
        nodes, channels = self.basis.operators().shape[1], signal.shape[1]
        self.mean = signal.mean(dim=2, keepdim=True)
        # The floor keeps a channel that never varies, such as z in flat data, from exploding.
        self.gain = 1 / (signal - self.mean).square().mean(dim=(0, 2)).sqrt().clamp(min=0.02)

        self.matrices, features = self.architecture.embedding_shapes(recipe, nodes)
        outputs = classes + (STREAM_OUTPUTS if recipe.variation else 0)
        self.weights: dict[str, Tensor] = {}
        filters = (recipe.filters, self.basis.terms, channels)
        self._add_layer("filters", filters, 1.0, (nodes, recipe.filters, 1))
        for name, shape in self.matrices.items():
            self._add_layer(name, shape, 1.4, (shape[0], 1))
        self._add_layer("head", (outputs, features), 0.1, (outputs, 1))

    def _add_layer(self, name: str, shape: tuple[int, ...], gain: float, bias: tuple) -> None:
        matrix = torch.randn(shape, generator=self.generator)
        matrix *= gain / matrix[0].numel() ** 0.5
        self.weights[name] = torch.nn.Parameter(matrix.to(self.device))
        self.weights[f"{name}_bias"] = torch.nn.Parameter(torch.zeros(bias, device=self.device))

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
        """The signal of this process's share of the windows, standardised, with whole channels
        of whole joints dropped at random."""
        windows = chunks.shape[-1]
        chunks = chunks[..., my_share(windows)[0]].contiguous().to(self.device)
        signal = self.architecture.describe(xp, chunks, self.constants)
        joints, channels, _ = signal.shape
        keep = self._mask(self.recipe.input_dropout, joints, channels, 1, windows)
        signal = signal.sub_(self.mean).view(joints, channels, -1, chunks.shape[-1])
        return signal.mul_(keep * self.gain[:, None, None]).flatten(2)

    def loss(self, signal: Tensor, batch: Batch) -> Tensor:
        """Cross entropy, in which a window that misses its gesture counts as "no gesture"; and
        the error in where the gesture starts and ends."""
        recipe = self.recipe
        mine, factor = my_share(len(batch.targets))
        targets, overlap, edges = (part[mine].to(self.device) for part in batch[1:])
        keep = self._mask(recipe.dropout, self.weights["head"].shape[1], len(batch.targets))
        outputs = embed_and_score(
            xp, self.architecture, self.weights, self.basis, signal, recipe.chunks, keep
        )[1].T
        wanted = functional.one_hot(targets, self.classes) * (1 - recipe.label_smoothing)
        wanted += recipe.label_smoothing / self.classes
        if not recipe.variation:
            return factor * functional.cross_entropy(outputs, wanted)

        logits, found_edges = outputs.split([self.classes + 1, 2], dim=1)
        whole = ((overlap[:, None] - MISSED) / (WHOLE - MISSED)).clamp(0, 1)
        errors = functional.smooth_l1_loss(
            found_edges / EDGE_GAIN, edges, reduction="none", beta=0.05
        )
        misplacement = (errors * (overlap[:, None] > PLACEABLE)).mean()
        wanted = torch.cat([wanted * whole, 1 - whole], dim=1)
        return factor * (functional.cross_entropy(logits, wanted) + EDGE_WEIGHT * misplacement)

    def _mask(self, dropout: float, *shape: int) -> Tensor:
        if not dropout:
            return torch.ones((), device=self.device)
        # Drawn for the whole batch, so that every process's generator stays alike.
        kept = torch.rand(shape, generator=self.generator).ge_(dropout)[..., my_share(shape[-1])[0]]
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
