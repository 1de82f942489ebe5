"""Where each array lives: in an argument, in a variable, or in one arena that all the rest share.

It is register allocation with arrays for registers. The two ends of a copy are given one place
unless their values are needed at the same time, and that is how the state is updated in place.
"""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from crispgraph.skeleton.deploy.c.fusion import Assignment, Choice, Statement
from crispgraph.skeleton.deploy.c.nodes import Argument, Constant, Fold, Node, Product, View

ARENA = "work"
_ALIGNMENT = 4


class Place(NamedTuple):
    """An array's name and an offset in it, or a variable's name and None."""

    name: str
    offset: int | None


def allocate(statements: list[Statement]) -> tuple[dict[Node, Place], int]:
    """The place of everything but the constants, and the arena's length."""
    clashes = _Clashes(statements)
    groups = {node: [node] for node in clashes.nodes}

    def join(one: Node, other: Node) -> None:
        joined = groups[one] + groups[other]
        groups.update(dict.fromkeys(joined, joined))

    homes: dict[tuple[str, int], Node] = {}
    for node in clashes.nodes:
        if isinstance(node, Argument) and homes.setdefault((node.name, node.offset), node) != node:
            join(node, homes[node.name, node.offset])
    for one, other in clashes.wishes():
        if groups[one] is not groups[other] and clashes.allow(groups[one], groups[other]):
            join(one, other)

    places: dict[Node, Place] = {}
    spans: dict[Node, tuple[int, int]] = {}
    for number, node in enumerate(sorted(groups, key=lambda node: -node.size)):
        if node in places:
            continue
        group = groups[node]
        if home := _argument_in(group):
            place = Place(home.name, home.offset)
        elif node.size == 1:
            place = Place(f"v{number}", None)
        else:
            rivals = {other for one in group for other in clashes.hard[one] | clashes.soft[one]}
            start = _first_gap(node.size, [spans[other] for other in rivals if other in spans])
            spans.update(dict.fromkeys(group, (start, start + node.size)))
            place = Place(ARENA, start)
        places.update(dict.fromkeys(group, place))
    return places, max((stop for _, stop in spans.values()), default=0)


def _argument_in(group: list[Node]) -> Argument | None:
    return next((node for node in group if isinstance(node, Argument)), None)


def _first_gap(size: int, taken: list[tuple[int, int]]) -> int:
    free = 0
    for start, stop in sorted(taken):
        if free + size <= start:
            break
        free = max(free, stop + -stop % _ALIGNMENT)
    return free


class _Clashes:
    """Arrays with a `hard` clash must lie apart; those with a `soft` one may also coincide."""

    def __init__(self, statements: list[Statement]) -> None:
        self.hard: dict[Node, set[Node]] = defaultdict(set)
        self.soft: dict[Node, set[Node]] = defaultdict(set)
        self.nodes: dict[Node, None] = {}
        self._originals: dict[Node, Node] = {}
        self._copies: list[tuple[bool, Node, Node]] = []
        self._overwrites: list[tuple[Node, Node]] = []
        self._find_copies(statements, is_skipping=False)
        last = {one.target for one in statements if isinstance(one, Assignment)}
        self._trace(statements, {node for node in last if isinstance(node, Argument)})

    def wishes(self) -> list[tuple[Node, Node]]:
        """The pairs that had best coincide. First come those that make a skipped branch empty."""
        copies = sorted(self._copies, key=lambda copy: not copy[0])
        return [copy[1:] for copy in copies] + self._overwrites

    def allow(self, group: list[Node], others: list[Node]) -> bool:
        homes = [home for home in map(_argument_in, (group, others)) if home]
        if len(homes) > 1 or not all(home.is_writable for home in homes):
            return False
        return all(self.hard[node].isdisjoint(others) for node in group)

    def _find_copies(self, statements: list[Statement], is_skipping: bool) -> None:
        for one in statements:
            if isinstance(one, Choice):
                self.nodes.update(dict.fromkeys(_arrays([one.condition])))
                self._find_copies(one.taken, is_skipping=False)
                self._find_copies(one.skipped, is_skipping=True)
                continue
            self.nodes.update(dict.fromkeys([one.target, *_arrays(one.reads())]))
            if (source := one.copied()) and not isinstance(source, Constant):
                self._copies.append((is_skipping, one.target, source))
                if type(one.target) is not Node:  # a branch's output has two sources
                    self._originals[one.target] = self._original(source)

    def _original(self, node: Node) -> Node:
        return self._originals.get(node, node)

    def _trace(self, statements: list[Statement], live: set[Node]) -> set[Node]:
        """From the arrays that are needed after the statements to those needed before them."""
        for one in reversed(statements):
            if isinstance(one, Choice):
                ways = self._trace(one.taken, live) | self._trace(one.skipped, live)
                live = ways | set(_arrays([one.condition]))
                continue
            target, read = one.target, _arrays(one.reads())
            live, value = live - {target}, self._original(one.copied() or target)
            for other in live:
                self._note(target, other, self._original(other) is not value)
            forwards, backwards = ([n for n in read if _can_replace(one, n, s)] for s in (1, -1))
            one.is_backwards = len(backwards) > len(forwards)
            replaceable = backwards if one.is_backwards else forwards
            for other in read:
                self._note(target, other, other not in replaceable)
            if target.size > 1:
                self._overwrites += [(target, other) for other in replaceable]
            live = live | set(read)
        return live

    def _note(self, one: Node, other: Node, is_hard: bool) -> None:
        clashes = self.hard if is_hard else self.soft
        clashes[one].add(other)
        clashes[other].add(one)


def _arrays(views: list[View]) -> list[Node]:
    return list({view.node: None for view in views if not isinstance(view.node, Constant)})


def _can_replace(assignment: Assignment, source: Node, direction: int) -> bool:
    """Whether loops that run this way read every element of `source` before they write it."""
    if source.size != assignment.target.size or isinstance(assignment.target, Fold | Product):
        return False
    is_written = np.zeros(source.size, bool)
    for piece in assignment.pieces[::direction]:
        turns = direction * np.arange(len(piece.targets))
        written_at = np.full(source.size, source.size)
        written_at[piece.targets] = turns
        reads = [one.index for one in piece.value if isinstance(one, View) and one.node is source]
        if any((is_written[index] | (written_at[index] < turns)).any() for index in reads):
            return False
        is_written[piece.targets] = True
    return True
