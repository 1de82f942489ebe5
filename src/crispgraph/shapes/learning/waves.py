"""A network layer that sees a surface only through its lowest eigenfunctions.

It is therefore indifferent to the triangulation, and can train on a sample of the vertices.
"""

import math
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from crispgraph.mesh.mesh import Mesh
from crispgraph.mesh.signatures import faded

RIDGE = 0.01
SLOPE_SCALE = 0.2


@dataclass(frozen=True)
class Waves:
    """The spectrum of a surface scaled to unit area.

    Attributes:
        values: Φ, (vertices, k).
        slopes: ∇Φ along each vertex's two tangents, (2, vertices, k).
        analysis: (k, vertices), from a signal to its coefficients.
    """

    eigenvalues: Tensor
    gains: Tensor
    values: Tensor
    slopes: Tensor
    analysis: Tensor

    @classmethod
    def of(cls, mesh: Mesh, k: int, device: torch.device) -> "Waves":
        spectrum, area = mesh.spectrum_up_to(k), mesh.area
        values = spectrum.eigenvectors * math.sqrt(area)
        arrays = (
            spectrum.eigenvalues * area,
            faded(spectrum.eigenvalues),
            values,
            mesh.vertex_gradient(spectrum.eigenvectors).transpose(1, 0, 2) * area,
            values.T * (mesh.mass / area),
        )
        return cls(
            *(torch.from_numpy(np.array(a, np.float32, order="C")).to(device) for a in arrays)
        )

    def at(self, vertices: Tensor, weights: Tensor) -> "Waves":
        """On a weighted sample, where the coefficients are those of a least-squares fit."""
        values = self.values[vertices]
        weighted = values.T * (weights / weights.sum())
        gram = weighted @ values + RIDGE * torch.eye(len(weighted), device=values.device)
        # `solve` would wait for a GPU, to check what the ridge ensures.
        analysis = torch.linalg.solve_ex(gram, weighted).result * (1 + RIDGE)
        return Waves(self.eigenvalues, self.gains, values, self.slopes[:, vertices], analysis)


class Diffusion(nn.Module):
    """Each channel diffuses for a learned time, and gradients are compared (Sharp et al. 2022).

    The comparison is Re(conj(∇u) · A ∇u) for a complex matrix A. It does not depend on the tangent
    frames, but a mirror changes it, which is how left is told from right.
    """

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.log_times = nn.Parameter(torch.linspace(math.log(3e-4), math.log(0.1), channels))
        self.real = nn.Linear(channels, channels, bias=False)
        self.imaginary = nn.Linear(channels, channels, bias=False)
        self.mix = nn.Linear(3 * channels, 2 * channels)

    def forward(self, signal: Tensor, waves: Waves) -> Tensor:
        # The limit keeps out subnormal numbers, which would slow every later product.
        decay = torch.outer(waves.eigenvalues, self.log_times.exp()).clamp(max=30)
        coefficients = (waves.analysis @ signal) * (waves.gains[:, None] * torch.exp(-decay))
        scaled = SLOPE_SCALE * coefficients
        x, y = (waves.slopes @ scaled).unbind()
        real_x, real_y = (waves.slopes @ self.real(scaled)).unbind()
        imaginary_x, imaginary_y = (waves.slopes @ self.imaginary(scaled)).unbind()
        compared = torch.tanh(x * (real_x - imaginary_y) + y * (real_y + imaginary_x))
        return self.mix(torch.cat([signal, waves.values @ coefficients, compared], dim=1))
