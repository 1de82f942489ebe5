"""Running a network on LiteRT, and reading a detector's answer."""

from collections.abc import Iterator

import numpy as np
from PIL import Image

from crispgraph.tracking.libraries import from_extra
from crispgraph.tracking.regions import Region, as_places

_SAME_OBJECT = 0.3


class Network:
    """Takes one square picture."""

    def __init__(self, weights: bytes) -> None:
        runtime = from_extra("ai_edge_litert.interpreter")
        self._interpreter = runtime.Interpreter(model_content=weights, num_threads=1)
        self._interpreter.allocate_tensors()
        (picture,) = self._interpreter.get_input_details()
        self._input, self.size = picture["index"], int(picture["shape"][1])
        self._outputs = [output["index"] for output in self._interpreter.get_output_details()]

    def __call__(self, pixels: np.ndarray) -> list[np.ndarray]:
        self._interpreter.set_tensor(self._input, pixels[None])
        self._interpreter.invoke()
        return [self._interpreter.get_tensor(index)[0] for index in self._outputs]


class Detector:
    """A single-shot detector.

    Args:
        grids: for each grid of anchors, the pixels a cell and the anchors in a cell.
        black: the network's input for black; white is 1.
    """

    def __init__(self, network: Network, grids: dict[int, int], black: float) -> None:
        self._network, self._black = network, black
        anchors = []
        for stride, count in grids.items():
            middles = np.arange(stride / 2, network.size, stride)
            anchors.append(np.repeat(middles + 1j * middles[:, None], count))
        self._anchors = np.concatenate(anchors)

    def __call__(self, picture: Image.Image) -> Iterator[tuple[float, np.ndarray]]:
        """Each object's size, and the places of its centre and key points; the likeliest first."""
        whole, size = Region.around(picture), self._network.size
        boxes, logits = self._network(self._black + (1 - self._black) * whole.cut(picture, size))
        likely = np.argsort(-logits[:, 0])[: (logits > 0).sum()]
        scores, pairs = sigmoid(logits[likely, 0]), boxes.reshape(len(boxes), -1, 2)[likely]
        sides = pairs[:, 1].max(axis=1) / size * abs(whole.up)
        offsets = as_places(np.delete(pairs, 1, axis=1))
        places = whole.place((self._anchors[likely, None] + offsets) / size)
        squares = list(map(Region, places[:, 0], sides))
        left = np.flatnonzero(sides > 0)
        while len(left):
            is_same = np.array([squares[left[0]].overlap(squares[i]) > _SAME_OBJECT for i in left])
            same, left = left[is_same], left[~is_same]
            shares = scores[same] / scores[same].sum()
            yield shares @ sides[same], shares @ places[same]


def sigmoid(logits: np.ndarray) -> np.ndarray:
    return (1 + np.tanh(logits / 2)) / 2
