"""Ridge regression on several views, each with the strength that the labels bear out.

As a Gaussian process, the labels have the covariance K = Σ strength · kernel + noise · I. The
strengths maximise their likelihood, so nothing is held out and no grid is searched.
"""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass

import numpy as np
from scipy.linalg import get_lapack_funcs

from crispgraph.graph_learning.linear.views import View, Views

SAMPLE = 400
"""The most examples that set the strengths, at a cost of their number cubed."""
ROUNDS = 12
LEAST_NOISE = 1e-3
LEAST_SHARE = 0.01
MOST_STEPS, TOLERANCE = 100, 0.02


@dataclass(frozen=True)
class Prior:
    """`strengths` has a number for each view in use, or a column with one for each weight."""

    strengths: dict[str, np.ndarray]
    noise: float


class Evidence:
    """A sample of the labelled examples, with each view's kernel on it."""

    def __init__(self, views: Mapping[str, View], answers: np.ndarray, sample: np.ndarray) -> None:
        self.views, self.answers, self.sample = views, answers, sample
        kernels = {name: view.kernel(sample) for name, view in views.items()}
        self.kernels = {name: kernel for name, kernel in kernels.items() if kernel.any()}

    def weigh(self, names: Collection[str], sift: bool) -> tuple[Prior, np.ndarray, np.ndarray]:
        """The prior for these views, the sample's duals, and its fits with each left out in turn.

        Args:
            sift: also favour those columns of the examples' own that have gained large weights.
        """
        answers = self.answers[self.sample]
        centred = answers - answers.mean(axis=0)
        kernels = {name: self.kernels[name] for name in names if name in self.kernels}
        prior = _likeliest(kernels, centred)
        inverse = _inverse(_covariance(prior, kernels, len(answers)))
        duals = inverse @ centred
        left_out = answers - duals / inverse.diagonal()[:, None]
        if sift:
            strengths, spread = dict(prior.strengths), placed(duals, self.sample, self.answers)
            for name in strengths:
                if not (view := self.views[name]).steps:
                    relevance = np.linalg.norm(view.weights_for(spread), axis=1) + 1e-20
                    kernel = view.kernel(self.sample, relevance)
                    factor = kernels[name].trace() / max(kernel.trace(), 1e-30)
                    kernels[name] = factor * kernel
                    strengths[name] = (strengths[name] * factor * relevance[:, None]).astype("f4")
            duals = _inverse(_covariance(prior, kernels, len(answers))) @ centred
            prior = Prior(strengths, prior.noise)
        return prior, duals, left_out


def _likeliest(kernels: Mapping[str, np.ndarray], centred: np.ndarray) -> Prior:
    """MacKay's updates, from equal shares of the variance. Views with a tiny share are dropped."""
    count = len(centred)
    stack = np.array([*kernels.values(), np.eye(count)], np.float32).reshape(-1, count**2)
    sizes = stack[:, :: count + 1].mean(axis=1)
    stack /= sizes[:, None]
    scale = float(np.sqrt((centred**2).sum() / count)) or 1.0
    shares = np.full(len(stack), 1 / len(stack), np.float32)
    for _ in range(ROUNDS):
        inverse = _inverse((shares @ stack).reshape(count, count))
        duals = (inverse @ centred / scale).astype(np.float32)
        explained = stack @ (duals @ duals.T).ravel()
        expected = stack @ inverse.ravel("K")
        shares *= explained.clip(0) / expected.clip(1e-9)
        shares[-1] = max(shares[-1], LEAST_NOISE * max(shares.sum(), 1))
    strengths = {
        name: share / size
        for name, share, size in zip(kernels, shares, sizes, strict=False)
        if share > LEAST_SHARE * shares[:-1].max()
    }
    return Prior(strengths, float(shares[-1]))


def _covariance(prior: Prior, kernels: Mapping[str, np.ndarray], count: int) -> np.ndarray:
    signal = sum(strength * kernels[name] for name, strength in prior.strengths.items())
    return signal + prior.noise * np.eye(count)


def _inverse(covariance: np.ndarray) -> np.ndarray:
    """With a constant added, which leaves the mean free."""
    factorise, invert = get_lapack_funcs(("potrf", "potri"), (covariance,))
    lower, _ = invert(factorise(covariance + 10, lower=True)[0], lower=True)
    return lower + np.tril(lower, -1).T


def duals_of(
    views: Mapping[str, View], prior: Prior, answers: np.ndarray, rows: np.ndarray
) -> np.ndarray:
    """K⁻¹ y on any number of rows, in time linear in the edges and the features."""

    def times_covariance(duals: np.ndarray) -> np.ndarray:
        weights = weights_of(views, prior, placed(duals, rows, answers))
        total = scores_of(views, weights, answers.shape)[rows]
        return total - total.mean(axis=0) + prior.noise * duals

    return _solved(times_covariance, answers[rows] - answers[rows].mean(axis=0))


def weights_of(views: Mapping[str, View], prior: Prior, duals: np.ndarray) -> dict[str, np.ndarray]:
    return {name: own * views[name].weights_for(duals) for name, own in prior.strengths.items()}


def scores_of(
    views: Views, weights: Mapping[str, np.ndarray], shape: tuple[int, ...]
) -> np.ndarray:
    return sum((views[name] @ own for name, own in weights.items()), np.zeros(shape, np.float32))


def placed(duals: np.ndarray, rows: np.ndarray, like: np.ndarray) -> np.ndarray:
    """Among zeros for all other examples. They sum to 0, or a view's mean would swamp the rest."""
    spread = np.zeros_like(like)
    spread[rows] = duals - duals.mean(axis=0)
    return spread


def _solved(times: Callable[[np.ndarray], np.ndarray], right: np.ndarray) -> np.ndarray:
    """Conjugate residuals, for all columns at once; SciPy's solvers take one at a time."""
    solution, residual = np.zeros_like(right), right
    direction, image, energy = np.zeros_like(right), np.zeros_like(right), np.ones_like(right[0])
    for _ in range(MOST_STEPS):
        if np.linalg.norm(residual) <= TOLERANCE * np.linalg.norm(right):
            break
        product = times(residual)
        energy, earlier = (residual * product).sum(axis=0) + 1e-30, energy
        direction = residual + energy / earlier * direction
        image = product + energy / earlier * image
        step = energy / ((image**2).sum(axis=0) + 1e-30)
        solution, residual = solution + step * direction, residual - step * image
    return solution
