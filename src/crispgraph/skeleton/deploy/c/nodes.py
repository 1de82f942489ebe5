"""What the compiler works on: flat arrays, and views of them.

A view lists the position of each of its elements, so NumPy does all slicing, gathering and
broadcasting at compile time, and `loops` finds the strides again. Booleans are the floats 0 and 1.
"""

from dataclasses import dataclass, field
from typing import Any

import numpy as np


@dataclass(eq=False)
class Node:
    size: int

    def view(self, *shape: int) -> "View":
        return View(self, np.arange(self.size).reshape(shape or -1))


@dataclass(eq=False)
class View:
    node: Node
    index: np.ndarray

    def __getitem__(self, item: Any) -> "View":
        return self.at(self.index[item])

    def at(self, index: np.ndarray) -> "View":
        """Other elements of the same node. Those within one part of a stack are that part's."""
        if isinstance(self.node, Stack) and index.size:
            which, own = self.node.locate(index)
            if which.min() == which.max():
                return self.node.parts[which.flat[0]][own]
        return View(self.node, np.asarray(index))

    def flat(self) -> "View":
        return View(self.node, self.index.ravel())

    def is_whole(self) -> bool:
        return np.array_equal(self.index.ravel(), np.arange(self.node.size))

    def known(self) -> np.ndarray | None:
        """The values, if they are constant."""
        return self.node.values[self.index] if isinstance(self.node, Constant) else None


@dataclass(eq=False)
class Constant(Node):
    values: np.ndarray


@dataclass(eq=False)
class Argument(Node):
    """An array of the caller's: the elements from `offset` on of the parameter `name`."""

    name: str
    offset: int = 0
    is_writable: bool = True


@dataclass(eq=False)
class Map(Node):
    """A C expression, with `{}` for an element of each operand in turn."""

    formula: str
    operands: list[View]


@dataclass(eq=False)
class Stack(Node):
    """Its parts, one after another."""

    parts: list[View]

    def locate(self, index: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The part that has each element, and the element's place in it."""
        starts = np.cumsum([0, *(part.index.size for part in self.parts)])
        which = np.asarray(np.searchsorted(starts, index, side="right") - 1)
        return which, index - starts[which]


@dataclass(eq=False)
class Fold(Node):
    """From `start`, `formula` takes each element of `source` into its one of the `targets`."""

    formula: str
    start: float
    source: View
    targets: np.ndarray


@dataclass(eq=False)
class Product(Node):
    """Rows of `depth` numbers, each times a matrix whose own rows are contiguous.

    The views have the first element of each row and of its matrix; `steps` lead on from them.
    """

    rows: View
    matrices: View
    steps: tuple[int, int]
    depth: int


@dataclass(eq=False)
class Block:
    """Nodes in the order of their making, and the ones whose values leave it."""

    nodes: list["Node | Branch"] = field(default_factory=list)
    results: dict[Node, Node] = field(default_factory=dict)

    def add(self, node: Node, *shape: int) -> View:
        self.nodes.append(node)
        return View(node, np.arange(node.size).reshape(shape))

    def map(self, formula: str, *operands: View) -> View:
        indices = np.broadcast_arrays(*(one.index for one in operands))
        flat = [View(one.node, at.ravel()) for one, at in zip(operands, indices, strict=True)]
        return self.add(Map(indices[0].size, formula, flat), *indices[0].shape)

    def copy(self, view: View) -> View:
        return self.map("{}", view)

    def fold(self, formula: str, start: float, source: View, axes: tuple[int, ...]) -> View:
        """The folded axes are kept."""
        full = source.index.shape
        shape = [1 if axis in axes else length for axis, length in enumerate(full)]
        targets = np.arange(np.prod(shape, dtype=int)).reshape(shape)
        every = np.broadcast_to(targets, full).ravel()
        return self.add(Fold(targets.size, formula, start, source.flat(), every), *shape)

    def give(self, target: Node, view: View) -> None:
        """All results are worked out before any is handed over, since one may replace an operand
        of another. `memory` removes the copies that turn out not to be needed."""
        self.results[target] = self.copy(view).node


@dataclass(eq=False)
class Branch:
    """Both blocks give their results to the same nodes."""

    condition: View
    taken: Block
    skipped: Block


def constant(values: np.ndarray) -> View:
    return View(Constant(values.size, values.ravel()), np.arange(values.size).reshape(values.shape))
