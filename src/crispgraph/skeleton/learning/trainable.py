"""The network while it learns: torch parameters, input standardisation and dropout."""

import array_api_compat.torch as xp
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from crispgraph.nn.convolution import Aggregate, dense_aggregate
from crispgraph.skeleton.body.anatomy import Anatomy
from crispgraph.skeleton.learning.connectivity import make_basis
from crispgraph.skeleton.learning.recipes import Recipe
from crispgraph.skeleton.learning.windows import Batch
from crispgraph.skeleton.model.network import EDGE_GAIN, STREAM_OUTPUTS, Network
from crispgraph.skeleton.model.networks.forward import ARCHITECTURES, embed_and_score
from crispgraph.training.dice import Dice
from crispgraph.training.muon import Muon
from crispgraph.training.optimizer import Adam, Optimizer
from crispgraph.training.ranks import my_share

# A window's overlap with its gesture: enough to place it, to begin to count, to count in full.
PLACEABLE, MISSED, WHOLE = 0.3, 0.4, 0.7
EDGE_WEIGHT = 3.0
MOMENTUM = 0.8


class TrainableNetwork:
    """`examples` are chunks of training windows, from which the input's spread is measured."""

    def __init__(
        self,
        recipe: Recipe,
        anatomy: Anatomy,
        classes: int,
        examples: Tensor,
        dice: Dice,
    ) -> None:
        self.recipe, self.anatomy, self.classes = recipe, anatomy, classes
        self.dice, device = dice, dice.device
        self.architecture = ARCHITECTURES[recipe.architecture]
        self.constants = {n: torch.tensor(a, device=device) for n, a in anatomy.arrays().items()}
        self.basis = make_basis(recipe, anatomy, dice.on_cpu).to(device)
        self._settled: Aggregate | None = None

        signal = self.architecture.describe(xp, examples, self.constants)
        nodes, channels = self.basis.operators().shape[1], signal.shape[1]
        self.mean = signal.mean(dim=2, keepdim=True)
        # The floor keeps a channel that never varies, such as z in flat data, from exploding.
        self.gain = 1 / (signal - self.mean).square().mean(dim=(0, 2)).sqrt().clamp(min=0.02)

        self.wanted = torch.eye(classes, device=device) * (1 - recipe.label_smoothing)
        self.wanted += recipe.label_smoothing / classes

        self.matrices, features = self.architecture.embedding_shapes(recipe, nodes)
        outputs = classes + (STREAM_OUTPUTS if recipe.variation else 0)
        self.weights: dict[str, Tensor] = {}
        filters = (recipe.filters, self.basis.terms, channels)
        self._add_layer("filters", filters, 1.0, (nodes, recipe.filters, 1))
        for name, shape in self.matrices.items():
            self._add_layer(name, shape, 1.4, (shape[0], 1))
        self._add_layer("head", (outputs, features), 0.1, (outputs, 1))

    def _add_layer(self, name: str, shape: tuple[int, ...], gain: float, bias: tuple) -> None:
        matrix = self.dice.normal(*shape)
        matrix *= gain / matrix[0].numel() ** 0.5
        self.weights[name] = torch.nn.Parameter(matrix)
        self.weights[f"{name}_bias"] = torch.nn.Parameter(matrix.new_zeros(bias))

    def optimizers(self) -> list[Optimizer]:
        recipe, betas = self.recipe, (0.9, 0.99)
        names = ["filters", *self.matrices] if self.matrices else []
        others = [weight for name, weight in self.weights.items() if name not in names]
        matrices = [self.weights[name] for name in names]
        return [
            Adam(others, recipe.rate, recipe.weight_decay, betas, decoupled=True),
            Adam(self.basis.parameters(), recipe.wiring_rate, 0, betas),
            Muon(matrices, recipe.matrix_rate, recipe.matrix_decay, MOMENTUM),
        ]

    def centred(self, chunks: Tensor) -> Tensor:
        """The signal (joints, channels, chunks, windows) of this process's share of the windows."""
        chunks = chunks[..., my_share(chunks.shape[-1])[0]].contiguous()
        signal = self.architecture.describe(xp, chunks, self.constants).sub_(self.mean)
        return signal.unflatten(2, (-1, chunks.shape[-1]))

    def loss(self, centred: Tensor, batch: Batch) -> Tensor:
        """Cross entropy, in which a window that misses its gesture counts as "no gesture"; and
        the error in where the gesture starts and ends."""
        recipe = self.recipe
        mine, factor = my_share(len(batch.targets))
        targets, overlap, edges = (part[mine] for part in batch[1:])
        # Whole channels of whole joints are dropped.
        shown = self._mask(recipe.input_dropout, *centred.shape[:2], 1, len(batch.targets))
        signal = (centred * (shown * self.gain[:, None, None])).flatten(2)
        keep = self._mask(recipe.dropout, self.weights["head"].shape[1], len(batch.targets))
        outputs = embed_and_score(
            xp, self.architecture, self.weights, self._aggregate(), signal, recipe.chunks, keep
        )[1].T
        wanted = self.wanted[targets]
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

    def _aggregate(self) -> Aggregate:
        if self._settled:
            return self._settled
        operators = self.basis.operators()
        if operators.requires_grad:
            return dense_aggregate(xp, operators)
        self._settled = _sparse_aggregate(operators)
        return self._settled

    def _mask(self, dropout: float, *shape: int) -> Tensor:
        if not dropout:
            return self.gain.new_ones(())
        # Drawn for the whole batch, so that every process's dice stay alike.
        return self.dice.dropout(dropout, *shape)[..., my_share(shape[-1])[0]]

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


def _sparse_aggregate(operators: Tensor) -> Aggregate:
    """A few times as quick as the dense product, for crisp matrices."""
    terms, nodes, _ = operators.shape
    stacked = operators.transpose(0, 1).flatten(0, 1)
    receivers, senders = stacked.nonzero().T.contiguous()
    firsts = torch.searchsorted(receivers, torch.arange(len(stacked), device=stacked.device))
    shares = stacked[receivers, senders]
    return lambda signal: functional.embedding_bag(
        senders, signal, firsts, mode="sum", per_sample_weights=shares
    ).view(nodes, terms, -1)


def _copy(tensor: Tensor) -> np.ndarray:
    return tensor.numpy(force=True).copy()
