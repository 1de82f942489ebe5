"""From nodes to statements: which arrays are stored, and which are worked out where read."""

from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from crispgraph.skeleton.deploy.c.nodes import (
    Block,
    Branch,
    Fold,
    Map,
    Node,
    Product,
    Stack,
    View,
    constant,
)

# Each place that reads an array which is not stored repeats its code.
_MOST_READERS = 8
# A large sum, difference or stack is worked out again, at about the cost of storing and loading it.
_LARGE, _MOST_REPEATS, _CHEAP = 512, 8, ("({} + {})", "({} - {})")

Expression = list[str | View]
"""C text, between views that all have an element for each turn of the loop."""


class Piece(NamedTuple):
    """One loop. With a `fold`, values are combined with those that the targets have."""

    targets: np.ndarray
    value: Expression
    fold: str = ""


@dataclass(eq=False)
class Assignment:
    """All of one array. A `Product` needs no pieces."""

    target: Node
    pieces: list[Piece]
    is_backwards: bool = False

    def reads(self) -> list[View]:
        if isinstance(self.target, Product):
            return [self.target.rows, self.target.matrices]
        return [one for piece in self.pieces for one in piece.value if isinstance(one, View)]

    def copied(self) -> Node | None:
        """The array of which this is a mere copy, if any."""
        match self.pieces:
            case [Piece(_, [View() as source], "")] if source.is_whole():
                return source.node
        return None


class Choice(NamedTuple):
    condition: View
    taken: list["Statement"]
    skipped: list["Statement"]


Statement = Assignment | Choice


def statements_of(block: Block) -> list[Statement]:
    planner = _Planner()
    planner.plan(block, set(block.results))
    return planner.write(block)


def _schedule(statements: list[Statement], new: Assignment) -> None:
    """What boils a large array down goes as early as it can, so that the array may go too."""
    read, place = {view.node for view in new.reads() if view.known() is None}, len(statements)
    if max((node.size for node in read), default=0) >= max(_LARGE, 8 * new.target.size):
        while place and isinstance(last := statements[place - 1], Assignment):
            if last.target in read:
                break
            place -= 1
    statements.insert(place, new)


class _Mixed(Exception):
    """A loop would read several parts of a stack. It must be split along this mask."""


class _Planner:
    def __init__(self) -> None:
        self.reads: dict[Node, list[np.ndarray]] = defaultdict(list)
        self.stored: set[Node] = set()
        self.fused: set[Node] = set()

    def plan(self, block: Block, wanted: set[Node]) -> None:
        """From the last node to the first, so that all the readers of each are known."""
        self.stored |= wanted | {block.results[target] for target in wanted}
        for node in reversed(block.nodes):
            if isinstance(node, Branch):
                self._plan_branch(node)
            elif node in self.stored or self.reads[node]:
                if node in self.stored or not self._should_fuse(node):
                    self.stored.add(node)
                    self._pass_on(node, np.arange(node.size))
                else:
                    self.fused.add(node)
                    for index in self.reads[node]:
                        self._pass_on(node, index)

    def _plan_branch(self, branch: Branch) -> None:
        wanted = {one for one in branch.taken.results if one in self.stored or self.reads[one]}
        if wanted:
            self.plan(branch.taken, wanted)
            self.plan(branch.skipped, wanted)
            self.stored.add(branch.condition.node)
            # Work that was put off past a branch would keep alive the arrays that it replaces.
            self.stored |= {one for one, reads in self.reads.items() if reads} - self.fused

    def _should_fuse(self, node: Node) -> bool:
        reads = self.reads[node]
        is_cheap = not isinstance(node, Map) or node.formula in _CHEAP
        most = node.size * (_MOST_REPEATS if is_cheap and node.size >= _LARGE else 1)
        fits = len(reads) <= _MOST_READERS and sum(map(len, reads)) <= most
        return fits and isinstance(node, Map | Stack)

    def _pass_on(self, node: Node, index: np.ndarray) -> None:
        views = []
        if isinstance(node, Map):
            views = [operand[index] for operand in node.operands]
        elif isinstance(node, Stack):
            which, own = node.locate(index)
            views = [node.parts[part][own[which == part]] for part in np.unique(which)]
        elif isinstance(node, Fold):
            views = [node.source]
        elif isinstance(node, Product):
            self.stored |= {node.rows.node, node.matrices.node}
        for view in views:
            self.reads[view.node].append(view.index)

    def write(self, block: Block) -> list[Statement]:
        found: list[Statement] = []
        for node in block.nodes:
            if isinstance(node, Branch):
                if not self.stored.isdisjoint(node.taken.results):
                    ways = self.write(node.taken), self.write(node.skipped)
                    found.append(Choice(node.condition, *ways))
            elif node in self.stored:
                _schedule(found, Assignment(node, self._pieces_of(node)))
        for target, result in block.results.items():
            if target in self.stored:
                found.append(Assignment(target, [Piece(np.arange(target.size), [result.view()])]))
        return found

    def _pieces_of(self, node: Node) -> list[Piece]:
        every = np.arange(node.size)
        if isinstance(node, Product):
            return []
        if isinstance(node, Fold):
            start = Piece(every, [constant(np.array([node.start], np.float32))[0 * every]])
            return [start, *self._pieces(node.targets, node.source, None, node.formula)]
        return self._pieces(every, node.view(), node, "")

    def _pieces(self, targets: np.ndarray, view: View, own: Node | None, fold: str) -> list[Piece]:
        try:
            return [Piece(targets, self._expression(view, own), fold)]
        except _Mixed as mixed:
            masks = mixed.args[0], ~mixed.args[0]
        halves = [(targets[mask], View(view.node, view.index[mask])) for mask in masks]
        return [piece for half in halves for piece in self._pieces(*half, own, fold)]

    def _expression(self, view: View, own: Node | None = None) -> Expression:
        node = view.node
        if node is not own and node not in self.fused:
            return [view]
        if isinstance(node, Stack):
            which, places = node.locate(view.index)
            if (which != which[0]).any():
                raise _Mixed(which == which[0])
            return self._expression(node.parts[which[0]][places])
        assert isinstance(node, Map)
        first, *texts = node.formula.split("{}")
        found: Expression = [first]
        for operand, text in zip(node.operands, texts, strict=True):
            found += [*self._expression(operand[view.index]), text]
        return [one for one in found if one != ""]
