"""The spotter: a small recurrent network that follows a stream, and says what it is seeing.

It runs once a *tick*, the mean of a few frames, on the features that the clip network has for one
pose. Each layer is a minimal gated unit (Feng et al. 2024): h ← a h + (1 − a) z, where the gate a
and the candidate z depend on the layer's input alone. So a stream carries only h from tick to
tick, and training needs no matrix product within its loop over time.

For a whole recording, *hindsight* adds one such layer that runs backward in time.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from crispgraph.core.arrays import Array, Namespace, relu, under, with_prefix

Remember = Callable[[int, Array, Array], Array]
"""A layer's h, from its number, the logits of its gates and its candidates."""

# The outputs for times start out near these: the log of a usual gesture's ticks, and ticks.
_USUAL_LOG_SINCE, _USUAL_AGO = 2.5, 2.0


class Outputs(NamedTuple):
    """Each has a last axis, of one number or of the logits.

    Attributes:
        logits: of each class, and last of "no gesture", being under way or just over.
        ended: the logit of that gesture being over.
        log_since: the log of the ticks since it began.
        ago: the ticks since it ended, if it has.
        features: what all those were read from.
    """

    logits: Array
    ended: Array
    log_since: Array
    ago: Array
    features: Array


@dataclass(frozen=True)
class Spotter:
    """Its weights, and what a stream needs to run them.

    Attributes:
        tick: the frames of a tick, at the training rate.
        step_gain: takes the step of one tick to that of one of the clip network's chunks.
        lasting: for each class, whether it is a pose or an activity, of any duration.
        power: the exponent that takes the score at the operating point to the default threshold.
        hindsight: the backward layer's weights, if it has one.
        is_always_on: whether the marks left no room for "no gesture", as in an ethogram.
    """

    weights: dict[str, np.ndarray]
    tick: int
    step_gain: float
    lasting: list[bool]
    power: float
    hindsight: dict[str, np.ndarray] = field(default_factory=dict)
    is_always_on: bool = False

    def arrays(self) -> dict[str, np.ndarray]:
        return with_prefix("spotter.", self.weights) | with_prefix("hindsight.", self.hindsight)

    def settings(self) -> dict[str, Any]:
        names = "tick", "step_gain", "lasting", "power", "is_always_on"
        return {name: getattr(self, name) for name in names}

    @classmethod
    def restore(cls, settings: dict[str, Any], arrays: dict[str, np.ndarray]) -> "Spotter":
        return cls(under("spotter.", arrays), hindsight=under("hindsight.", arrays), **settings)

    def check(self, features: int, classes: int) -> None:
        """Raise `ValueError` or `TypeError` unless a stream can work with these values."""
        width, layers = len(self.weights["head"]), layers_of(self.weights)
        backward = hindsight_shapes(width, len(self.hindsight.get("head", ())), classes)
        if not (
            _fit(self.weights, matrix_shapes(features, width, layers, classes))
            and _fit(self.hindsight, backward)
            and [type(flag) for flag in self.lasting] == [bool] * classes
            and all(0 < value < 1e6 for value in (self.tick, self.step_gain, self.power))
        ):
            raise ValueError("its live part does not fit the rest")


def _fit(weights: dict[str, np.ndarray], matrices: dict[str, tuple[int, int]]) -> bool:
    shapes = matrices | {f"{name}_bias": shape[1:] for name, shape in matrices.items()}
    return {name: array.shape for name, array in weights.items()} == shapes and all(
        array.dtype == np.float32 and (abs(array) < 1e6).all() for array in weights.values()
    )


def matrix_shapes(
    features: int, width: int, layers: int, classes: int
) -> dict[str, tuple[int, int]]:
    inner = [f"{part}{layer}" for layer in range(layers) for part in ("gate", "offer", "leave")]
    shapes = {"enter": (features, width)} | dict.fromkeys(inner, (width, width))
    return shapes | {"head": (width, classes + 4)}


def hindsight_shapes(features: int, width: int, classes: int) -> dict[str, tuple[int, int]]:
    shapes = dict.fromkeys(("gate", "offer"), (features, width))
    return shapes | {"edge": (features, 1), "head": (width, classes + 2)} if width else {}


def layers_of(weights: Mapping[str, Array]) -> int:
    return (len(weights) - 4) // 6


def spot(
    xp: Namespace, weights: Mapping[str, Array], features: Array, remember: Remember
) -> Outputs:
    """From the poses' features (…, features)."""
    dense = partial(_dense, weights)
    values = dense("enter", features)
    for layer in range(layers_of(weights)):
        memory = remember(layer, dense(f"gate{layer}", values), dense(f"offer{layer}", values))
        values = values + dense(f"leave{layer}", relu(xp, memory))
    found = dense("head", values)
    since, ago = found[..., 1:2] + _USUAL_LOG_SINCE, found[..., 2:3] + _USUAL_AGO
    return Outputs(found[..., 3:], found[..., :1], since, ago, values)


def look_back(
    xp: Namespace, weights: Mapping[str, Array], found: Outputs, remember: Remember
) -> tuple[Array, Array]:
    """The logits of each class being under way, and of a bout beginning or ending at the tick.

    `remember` runs forward, along the first axis.
    """
    values = xp.flip(found.features, axis=0)
    memory = remember(0, _dense(weights, "gate", values), _dense(weights, "offer", values))
    later = _dense(weights, "head", relu(xp, xp.flip(memory, axis=0)))
    edge = later[..., :1] + _dense(weights, "edge", found.features)
    return found.logits + later[..., 1:], edge[..., 0]


def _dense(weights: Mapping[str, Array], name: str, values: Array) -> Array:
    return values @ weights[name] + weights[f"{name}_bias"]
