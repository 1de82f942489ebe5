"""From a mesh to a descriptor of length 1 at each vertex."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from crispgraph.core.groups import members_of
from crispgraph.mesh.alignment import EIGENPAIRS
from crispgraph.mesh.mesh import Mesh
from crispgraph.mesh.signatures import faded
from crispgraph.nn.layers.geodesic import GeodesicConv, GeodesicMoNetConv
from crispgraph.shapes.learning.waves import Diffusion, Waves

LAYERS = 4
HEAD_WIDTH = 256
DESCRIPTOR_WIDTH = 64
FARTHEST_INPUT = 8.0


@dataclass(frozen=True)
class Architecture:
    """A network, and how it is trained.

    Attributes:
        layer: makes a layer from its channels. Its output is `widening` times as wide.
        on_patches: whether it works on the triangles, which it may then learn by heart.
        times: how many heat signatures it is given.
        steps: of training on 80 meshes.
        rivals: how many template vertices the softmax runs over in each step, at most.
        sharpness: the logit of two equal descriptors.
        noise: the distortion of the inputs in training.
        has_template: whether it learns a row for each label. Otherwise it is trained on pairs.
    """

    layer: Callable[[int], nn.Module]
    on_patches: bool = True
    channels: int = 32
    widening: int = 1
    eigenpairs: int = EIGENPAIRS
    times: int = 8
    steps: int = 1500
    rivals: int = 8192
    sharpness: float = 20.0
    rate: float = 0.02
    noise: float = 0.0
    has_template: bool = True


ARCHITECTURES = {
    "diffusion": Architecture(
        Diffusion,
        on_patches=False,
        channels=64,
        widening=2,
        eigenpairs=64,
        times=16,
        steps=3000,
        rivals=1024,
        sharpness=10.0,
        rate=0.01,
        noise=0.15,
    ),
    "monet": Architecture(lambda channels: GeodesicMoNetConv(channels, channels)),
    "geodesic": Architecture(lambda channels: GeodesicConv(channels, channels), steps=800),
}


@dataclass(frozen=True)
class Shape:
    """A mesh as a network takes it."""

    inputs: Tensor
    domain: Mesh | Waves

    @classmethod
    def of(cls, mesh: Mesh, architecture: Architecture, device: torch.device) -> "Shape":
        mesh = mesh.without_small_parts()
        inputs = torch.tensor(_inputs(mesh, architecture), dtype=torch.float32, device=device)
        on_patches = architecture.on_patches
        return cls(inputs, mesh if on_patches else Waves.of(mesh, architecture.eigenpairs, device))


def _inputs(mesh: Mesh, architecture: Architecture) -> np.ndarray:
    """Heat signatures at unit area; for patch networks also each vertex's area and valence."""
    spectrum, area = mesh.spectrum_up_to(architecture.eigenpairs), mesh.area
    # By Weyl's law, the last eigenvalue is about 4πk.
    times = area * np.geomspace(2 / (4 * np.pi * architecture.eigenpairs), 0.3, architecture.times)
    gains = faded(spectrum.eigenvalues)[:, None] * np.exp(-np.outer(spectrum.eigenvalues, times))
    inputs = np.log(area * spectrum.eigenvectors**2 @ gains + 1e-12)
    if not architecture.on_patches:
        return inputs
    stand_ins, valences = mesh.surface.stand_ins, np.diff(mesh.surface.incidence.indptr)
    return np.column_stack([inputs, np.log(mesh.mass[stand_ins] / area), valences[stand_ins]])


class DescriptorNetwork(nn.Module):
    """Residual blocks of one spatial layer each. `template` has a row for each label, if any."""

    centre: Tensor
    whitening: Tensor

    def __init__(self, architecture: Architecture, labels: int) -> None:
        super().__init__()
        self.noise = architecture.noise
        inputs, channels = architecture.times + 2 * architecture.on_patches, architecture.channels
        self.register_buffer("centre", torch.zeros(inputs))
        self.register_buffer("whitening", torch.eye(inputs))
        self.first = nn.Linear(inputs, channels)
        self.layers = nn.ModuleList(architecture.layer(channels) for _ in range(LAYERS))
        wide = architecture.widening * channels
        self.returns = nn.ModuleList(nn.Linear(wide, channels) for _ in range(LAYERS))
        self.head = nn.Linear(channels, HEAD_WIDTH)
        self.last = nn.Linear(HEAD_WIDTH, DESCRIPTOR_WIDTH)
        self.template = nn.Parameter(0.01 * torch.randn(labels, DESCRIPTOR_WIDTH))

    def whiten_for(self, examples: Tensor) -> None:
        """Signatures at neighbouring times are nearly equal; their differences are what tells."""
        examples = examples.cpu()  # Apple's GPUs have no float64.
        spreads = examples.std(dim=0) + 1e-3
        variances, axes = torch.linalg.eigh(torch.cov((examples / spreads).T).double())
        self.centre.copy_(examples.mean(dim=0))
        self.whitening.copy_((axes / (variances + 0.03).sqrt() / spreads[:, None]).float())

    @torch.no_grad()
    def lay_out_template(self, mesh: Mesh, targets: np.ndarray, eigenpairs: int) -> None:
        """Start from a labelled mesh's smooth eigenfunctions, which tell left from right.

        A random start first merges mirrored points, and then hardly has a gradient to part them.
        """
        spectrum = mesh.without_small_parts().spectrum_up_to(eigenpairs)
        waves = (spectrum.eigenvectors * np.sqrt(mesh.area))[targets >= 0, 1:DESCRIPTOR_WIDTH]
        waves /= np.sqrt(np.arange(waves.shape[1]) + 2)
        rows, places = np.unique(targets[targets >= 0], return_inverse=True)
        means = np.stack([waves[members].mean(axis=0) for members in members_of(places)])
        self.template[rows, : waves.shape[1]] += torch.from_numpy(means).to(self.template)

    def forward(
        self, shape: Shape, vertices: Tensor | None = None, weights: Tensor | None = None
    ) -> Tensor:
        """At every vertex, or at a sample of them with the area that each stands for."""
        inputs, domain = shape.inputs, shape.domain
        if isinstance(domain, Waves) and vertices is not None and weights is not None:
            inputs, domain, vertices = inputs[vertices], domain.at(vertices, weights), None
        inputs = ((inputs - self.centre) @ self.whitening).clamp(-FARTHEST_INPUT, FARTHEST_INPUT)
        if self.training and self.noise:
            # One distortion for the whole shape, as between one person and the next.
            distortion = inputs.new_empty(len(self.centre) + 1, len(self.centre)).normal_()
            distortion *= self.noise
            inputs = inputs + inputs @ distortion[1:] / len(self.centre) ** 0.5 + distortion[0]
        signal = self.first(inputs)
        for layer, back in zip(self.layers, self.returns, strict=True):
            signal = signal + back(layer(_levelled(signal), domain).relu())
        signal = signal if vertices is None else signal[vertices]
        return functional.normalize(self.last(self.head(_levelled(signal)).relu()), dim=1)


def _levelled(signal: Tensor) -> Tensor:
    return functional.layer_norm(signal, signal.shape[1:])
