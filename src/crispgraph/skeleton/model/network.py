"""A trained network as plain arrays."""

import threading
from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from crispgraph.core.arrays import Array, Namespace, under, with_prefix
from crispgraph.nn.convolution import Aggregate, TwoWayBasis, dense_aggregate
from crispgraph.nn.wiring import is_crisp, operators_of
from crispgraph.skeleton.body.anatomy import Anatomy
from crispgraph.skeleton.model.networks.forward import ARCHITECTURES, embed_and_score, filtered
from crispgraph.skeleton.model.networks.temporal import TAPS
from crispgraph.skeleton.model.replay import Replay

# Enough to fill the matrix products, few enough to stay in the processor's cache.
CLIPS_AT_ONCE = 32
STREAM_OUTPUTS = 3
# Brings the two edge outputs to the scale of the logits, which share their learning rate.
EDGE_GAIN = 4


@dataclass(frozen=True)
class Network:
    """From chunk means to embeddings and logits.

    The first `classes` outputs are the classes' logits. A network trained on windows has three
    more: the logit of "no gesture", and where the gesture starts and ends within the window.
    """

    architecture: str
    chunks: int
    classes: int
    anatomy: Anatomy
    operators: np.ndarray
    weights: dict[str, np.ndarray]

    @property
    def chooses(self) -> bool:
        """Whether the convolution has fewer nodes than there are joints."""
        return self.operators.shape[1] < self.operators.shape[2]

    @property
    def pose_width(self) -> int:
        return self.weights["time"].shape[1] // TAPS

    def bind(self, xp: Namespace = np) -> "BoundNetwork":
        return BoundNetwork(self, xp)

    def arrays(self) -> dict[str, np.ndarray]:
        """Every stored number. Crisp connectivity is stored as indices."""
        connectivity = {"operators": self.operators}
        if is_crisp(self.operators):
            name, axis = ("choices", 2) if self.chooses else ("wiring", 1)
            connectivity = {name: self.operators.argmax(axis=axis).astype(np.int16)}
        anatomy = with_prefix("anatomy.", self.anatomy.arrays())
        return connectivity | anatomy | with_prefix("weights.", self.weights)

    def settings(self) -> dict[str, Any]:
        own = {field.name: getattr(self, field.name) for field in fields(self)[:3]}
        return own | {"trims": self.anatomy.trims}

    @classmethod
    def restore(cls, settings: dict[str, Any], arrays: dict[str, np.ndarray]) -> "Network":
        settings, weights = dict(settings), under("weights.", arrays)
        anatomy = Anatomy(**under("anatomy.", arrays), trims=settings.pop("trims", False))
        if "choices" in arrays:
            operators = operators_of(arrays["choices"], len(anatomy.joints)).transpose(0, 2, 1)
        else:
            operators = (
                operators_of(arrays["wiring"]) if "wiring" in arrays else arrays["operators"]
            )
        return cls(**settings, anatomy=anatomy, operators=operators, weights=weights)

    def multiply_adds(self) -> int:
        """Those of the matrix products for one clip, counting the wiring's sums."""
        filters, nodes = self.weights["filters"], self.operators.shape[1]
        per_chunk = np.count_nonzero(self.operators) * filters.shape[2] + nodes * filters.size
        once = self.weights["head"].size
        if self.architecture == "paper":
            return int(per_chunk + once)
        per_chunk += self.pose_width * self.weights["mix"].shape[1]
        return int(self.chunks * per_chunk + self.chunks // 2 * self.weights["time"].size + once)


class BoundNetwork:
    """A network in one namespace. Its constants stay NumPy's, so it is not for torch."""

    def __init__(self, network: Network, xp: Namespace) -> None:
        self.xp = xp
        self.chunks = network.chunks
        self.architecture = ARCHITECTURES[network.architecture]
        self.anatomy = network.anatomy.arrays()
        self.weights = network.weights
        self.aggregate: Aggregate = dense_aggregate(xp, network.operators)

    def __call__(self, chunks: Array) -> tuple[Array, Array]:
        """Embeddings (features, clips) and logits (outputs, clips)."""
        return self.from_signal(self.describe(chunks))

    def describe(self, chunks: Array) -> Array:
        return self.architecture.describe(self.xp, chunks, self.anatomy)

    def pose_features(self, poses: Array, steps: Array) -> Array:
        """(poses, features), for poses and their velocities (poses, joints, coordinates)."""
        xp, shape = self.xp, (poses.shape[2], poses.shape[1], 1, -1)
        # Going by way of one axis makes NumPy copy into the new order, which the rest is quick on.
        poses, steps = (
            xp.reshape(xp.reshape(xp.permute_dims(one, (2, 1, 0)), (-1,)), shape)
            for one in (poses, steps)
        )
        signal = self.architecture.describe(xp, poses, self.anatomy, steps)
        hidden = filtered(xp, self.weights, self.aggregate, signal)
        return xp.permute_dims(self.architecture.mix_joints(xp, self.weights, hidden), (1, 0))

    def from_signal(self, signal: Array) -> tuple[Array, Array]:
        return embed_and_score(
            self.xp, self.architecture, self.weights, self.aggregate, signal, self.chunks
        )


class QuickNetwork(threading.local):
    """The same pass in NumPy, from a replay for each number of clips and each thread."""

    def __init__(self, network: Network) -> None:
        self.network = network
        self._memory: list[np.ndarray] = []
        self._replays: dict[tuple[int, ...], Replay] = {}

    def __call__(self, means: np.ndarray) -> list[np.ndarray]:
        """Embeddings (features, clips) and logits, from `resample`'s means of a few clips."""
        chunks = means.T
        if chunks.shape not in self._replays:
            self._replays[chunks.shape] = Replay(self._pass, chunks.shape, self._memory)
        return self._replays[chunks.shape](chunks)

    def _pass(self, replay: Replay, chunks: Array) -> tuple[Array, Array]:
        bound = self.network.bind(replay)
        if not self.network.chooses:
            bound.aggregate = _EitherWay(replay, self.network.operators)
        return bound(chunks)


class _EitherWay(TwoWayBasis):
    """Dense matrices that may come after the filters, where the signal is narrower."""

    def __init__(self, xp: Namespace, operators: np.ndarray) -> None:
        self.xp, self.before = xp, dense_aggregate(xp, operators)
        self.after = np.ascontiguousarray(operators.transpose(1, 2, 0)).reshape(
            len(operators[0]), -1
        )

    def __call__(self, signal: Array) -> Array:
        return self.before(signal)

    def collect(self, parts: Array) -> Array:
        return self.after @ self.xp.reshape(parts, (self.after.shape[1], -1))


def joined(parts: list[Any]) -> tuple[np.ndarray, np.ndarray]:
    """The embeddings and outputs of several calls, as those of one."""
    if len(parts) == 1:
        return parts[0]
    embeddings, outputs = zip(*parts, strict=True)
    return np.hstack(embeddings), np.hstack(outputs)
