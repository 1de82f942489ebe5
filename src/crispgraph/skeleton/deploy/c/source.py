"""Writing statements as C."""

import textwrap
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import onnx

from crispgraph.skeleton.deploy.c.fusion import Assignment, Choice, Piece, Statement, statements_of
from crispgraph.skeleton.deploy.c.loops import nest, stride_of
from crispgraph.skeleton.deploy.c.memory import ARENA, Place, allocate
from crispgraph.skeleton.deploy.c.nodes import Constant, Node, Product, View
from crispgraph.skeleton.deploy.c.operators import NEXT_STATE, STATE, lower
from crispgraph.skeleton.deploy.c.products import kernel, strips

_PRELUDE = """\
#include <math.h>

#if defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__
#error "NaN marks an unseen joint. Build this file without -ffast-math and -ffinite-math-only."
#endif"""
_HELPERS = {
    "choose": "(int is, float a, float b) { return is ? a : b; }",
    "larger": "(float a, float b) { return a < b || isnan(b) ? b : a; }",
    "smaller": "(float a, float b) { return a > b || isnan(b) ? b : a; }",
    "square": "(float a) { return a * a; }",
}


class Compiled(NamedTuple):
    """`source` has a static function `step`. It takes the graph's inputs, its outputs but for
    `next_state`, and last an array of `work` floats, whose content does not matter."""

    source: str
    work: int


def compile_graph(graph: onnx.GraphProto) -> Compiled:
    statements = statements_of(lower(graph))
    places, work = allocate(statements)
    writer = _Writer(places)
    body = "\n".join(writer.block(statements))

    written = [one.name for one in graph.output if one.name != NEXT_STATE] + [ARENA]
    names = [one.name for one in graph.input] + written
    parameters = [f"{'const ' * (n not in (STATE, *written))}float *restrict {n}" for n in names]
    variables = dict.fromkeys(place.name for place in places.values() if place.offset is None)
    opening = [f"(void){name};" for name in names if f"{name}[" not in body]
    opening += [f"float {name} = 0;" for name in variables]
    parts = [
        _PRELUDE,
        *(declaration for _, declaration in writer.tables.values()),
        *(f"static inline float {n}{code}" for n, code in _HELPERS.items() if f"{n}(" in body),
        *map(kernel, sorted(writer.widths)),
        "static void step(\n    " + ",\n    ".join(parameters) + ") {",
    ]
    return Compiled("\n".join(["\n\n".join(parts), *_inside(opening), body, "}\n"]), work)


def literal(value: float) -> str:
    """The shortest that gives the same float32."""
    text = str(np.float32(value))
    return {"nan": "NAN", "inf": "INFINITY", "-inf": "-INFINITY"}.get(text, f"{text}f")


def _inside(lines: Iterable[str]) -> list[str]:
    return [f"  {line}" for line in lines]


def _within(headers: list[str], lines: list[str]) -> list[str]:
    for header in reversed(headers):
        lines = [f"{header} {{", *_inside(lines), "}"]
    return lines


class _Writer:
    def __init__(self, places: dict[Node, Place]) -> None:
        self.places = places
        self.tables: dict[tuple[str, bytes], tuple[str, str]] = {}
        self.widths: set[int] = set()

    def block(self, statements: list[Statement]) -> list[str]:
        lines = []
        for one in statements:
            if isinstance(one, Choice):
                test = self._number(one.condition) or self._loops([one.condition])[1][0]
                lines += [f"if ({test} != 0) {{", *self.block(one.taken)]
                skipped = self.block(one.skipped)
                lines += ["} else {", *skipped, "}"] if skipped else ["}"]
            elif isinstance(one.target, Product):
                lines += self._product(one.target)
            elif not self._is_in_place(one):
                way = -1 if one.is_backwards else 1
                for piece in one.pieces[::way]:
                    lines += self._piece(one.target, piece, way)
        return _inside(lines)

    def _is_in_place(self, assignment: Assignment) -> bool:
        source = assignment.copied()
        return source is not None and self.places.get(source) == self.places[assignment.target]

    def _piece(self, target: Node, piece: Piece, way: int) -> list[str]:
        terms = [self._number(one) or one if isinstance(one, View) else one for one in piece.value]
        views = [View(target, piece.targets), *(one for one in terms if isinstance(one, View))]
        headers, (result, *loads) = self._loops([View(v.node, v.index[::way]) for v in views])
        value = "".join(loads.pop(0) if isinstance(one, View) else one for one in terms)
        if not piece.fold:
            return _within(headers, [f"{result} = {value};"])
        # The inner loops that stay on one target fold into a register.
        outer = max((n + 1 for n in range(len(headers)) if f"i{n}" in result), default=0)
        if outer == len(headers) or target.size == 1:
            return _within(headers, [f"{result} = {piece.fold.format(result, value)};"])
        inner = _within(headers[outer:], [f"so_far = {piece.fold.format('so_far', value)};"])
        lines = [f"float so_far = {result};", *inner, f"{result} = so_far;"]
        return _within(headers[:outer] or [""], lines)

    def _product(self, node: Product) -> list[str]:
        lines, width = [], node.size // node.rows.index.size
        for first, length in strips(width):
            self.widths.add(length)
            matrices = View(node.matrices.node, node.matrices.index + first)
            headers, (out, row, matrix) = self._loops(
                [node.view()[first::width], node.rows, matrices]
            )
            given = f"&{out}, &{row}, {node.steps[0]}, &{matrix}, {node.steps[1]}, {node.depth}"
            lines += _within(headers, [f"product{length}({given});"])
        return lines

    def _number(self, view: View) -> str | None:
        """A literal, if all the elements are one constant."""
        if (values := view.known()) is None or len(np.unique(values)) > 1:
            return None
        return str(int(values[0])) if values.dtype == bool else literal(values[0])

    def _loops(self, views: list[View]) -> tuple[list[str], list[str]]:
        """The loops' headers, and each view's element within them."""
        loops = nest(np.array([view.index for view in views]))
        elements = []
        for row, view in enumerate(views):
            name, offset = self._place(view.node)
            terms = [str((offset or 0) + view.index[0])]
            terms += [self._term(f"i{n}", loop[row]) for n, loop in enumerate(loops)]
            position = " + ".join(term for term in terms if term != "0").replace("+ -", "- ")
            elements.append(name if offset is None else f"{name}[{position or 0}]")
        lengths = enumerate(loop.shape[1] for loop in loops)
        return [f"for (long i{n} = 0; i{n} < {stop}; i{n}++)" for n, stop in lengths], elements

    def _term(self, counter: str, offsets: np.ndarray) -> str:
        if (stride := stride_of(offsets)) is not None:
            return {0: "0", 1: counter, -1: f"-{counter}"}.get(stride, f"{stride} * {counter}")
        kind = "short" if abs(offsets).max() < 2**15 else "long"
        return f"{self._table(kind, offsets)}[{counter}]"

    def _place(self, node: Node) -> Place:
        if isinstance(node, Constant):
            return Place(self._table("float", node.values.astype(np.float32)), 0)
        return self.places[node]

    def _table(self, kind: str, values: np.ndarray) -> str:
        if (key := (kind, values.tobytes())) not in self.tables:
            name = f"table{len(self.tables)}"
            numbers = ", ".join(map(literal if kind == "float" else str, values))
            lines = _inside(textwrap.wrap(numbers, 98, break_on_hyphens=False))
            opening = f"static const {kind} {name}[{len(values)}] = {{"
            self.tables[key] = name, "\n".join([opening, *lines, "};"])
        return self.tables[key][0]
