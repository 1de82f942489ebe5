"""From ONNX to nodes, for graphs of fixed shapes that `OnnxGraph` wrote."""

import math
from collections.abc import Callable
from itertools import pairwise
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

from crispgraph.skeleton.deploy.c.nodes import Argument, Block, Branch, Node, Stack, View, constant
from crispgraph.skeleton.deploy.c.products import multiply

STATE, NEXT_STATE = "state", "next_state"

_SIGNS = {
    "Add": "+", "Sub": "-", "Mul": "*", "Div": "/", "And": "&&", "Or": "||", "Equal": "==",
    "Less": "<", "LessOrEqual": "<=", "Greater": ">", "GreaterOrEqual": ">=",
}  # fmt: skip
_FORMULAS = {kind: f"({{}} {sign} {{}})" for kind, sign in _SIGNS.items()} | {
    "Abs": "fabsf({})",
    "Exp": "expf({})",
    "Floor": "floorf({})",
    "IsNaN": "(isnan({}) != 0)",
    "Log": "logf({})",
    "Max": "larger({}, {})",
    "Min": "smaller({}, {})",
    "Not": "(!{})",
    "Relu": "larger({}, 0.0f)",
    "Round": "rintf({})",
    "Sqrt": "sqrtf({})",
    "Where": "choose({}, {}, {})",
}
_CASTS = {onnx.TensorProto.FLOAT: "(float){}", onnx.TensorProto.BOOL: "((float){} != 0)"}
_FOLDS = {
    "ReduceSum": (_FORMULAS["Add"], 0.0),
    "ReduceMean": (_FORMULAS["Add"], 0.0),
    "ReduceMax": (_FORMULAS["Max"], -math.inf),
    "ReduceMin": (_FORMULAS["Min"], math.inf),
}


def _sliced(index: np.ndarray, starts: Any, stops: Any, axes: Any, steps: Any) -> np.ndarray:
    for axis, *bounds in zip(axes, starts, stops, steps, strict=True):
        index = index.take(np.arange(index.shape[axis])[slice(*bounds)], axis)
    return index


_VIEWS: dict[str, Callable[..., np.ndarray]] = {
    "Gather": lambda index, chosen, axis: index.take(chosen, axis),
    "Identity": lambda index: index,
    "Reshape": lambda index, shape: index.reshape(shape),
    "Slice": _sliced,
    "Transpose": lambda index, perm: index.transpose(perm),
    "Unsqueeze": lambda index, axes: np.expand_dims(index, tuple(axes)),
}


def lower(graph: onnx.GraphProto) -> Block:
    """Inputs and outputs become arguments of the same names, but `next_state` replaces `state`."""
    block = Block()
    values = {one.name: constant(numpy_helper.to_array(one)) for one in graph.initializer}
    fields: list[Argument] = []
    for given in graph.input:
        shape = shape_of(given)
        if given.name == STATE:
            fields = _fields(graph, values, shape[0])
            values[STATE] = block.add(Stack(shape[0], [one.view() for one in fields]), *shape)
        else:
            values[given.name] = Argument(math.prod(shape), given.name, 0, False).view(*shape)
    for output, view in zip(graph.output, _run(block, graph, values), strict=True):
        if output.name == NEXT_STATE:
            for one in fields:
                block.give(Argument(one.size, STATE, one.offset), view[one.offset :][: one.size])
        else:
            block.give(Argument(view.index.size, output.name), view)
    return block


def shape_of(value: onnx.ValueInfoProto) -> list[int]:
    return [axis.dim_value for axis in value.type.tensor_type.shape.dim]


def _fields(graph: onnx.GraphProto, values: dict[str, View], size: int) -> list[Argument]:
    """The stretches into which the graph cuts its state. Each is updated in place by itself."""
    slices = [node for node in graph.node if node.op_type == "Slice" and node.input[0] == STATE]
    cuts = sorted({0, size, *(int(_known(values[node.input[1]])[0]) % size for node in slices)})
    return [Argument(stop - start, STATE, start) for start, stop in pairwise(cuts)]


def _run(block: Block, graph: onnx.GraphProto, values: dict[str, View]) -> list[View]:
    for node in graph.node:
        inputs = [values[name] for name in node.input]
        options = {one.name: helper.get_attribute_value(one) for one in node.attribute}
        if node.op_type == "If":
            found = _branch(block, inputs[0], values, **options)
        else:
            found = [_apply(block, node.op_type, inputs, options)]
        values.update(zip(node.output, found, strict=True))
    return [values[output.name] for output in graph.output]


def _branch(
    block: Block, condition: View, values: dict[str, View], **graphs: onnx.GraphProto
) -> list[View]:
    branch = Branch(condition.flat(), Block(), Block())
    taken = _run(branch.taken, graphs["then_branch"], values)
    skipped = _run(branch.skipped, graphs["else_branch"], values)
    block.nodes.append(branch)
    outputs = []
    for new, old in zip(taken, skipped, strict=True):
        node = Node(new.index.size)
        branch.taken.give(node, new)
        branch.skipped.give(node, old)
        outputs.append(View(node, np.arange(node.size).reshape(new.index.shape)))
    return outputs


def _apply(block: Block, kind: str, inputs: list[View], options: dict[str, Any]) -> View:
    first, *others = inputs
    if kind in _VIEWS:
        return first.at(_VIEWS[kind](first.index, *map(_known, others), **options))
    if kind == "Mul" and first is others[0]:
        return block.map("square({})", first)  # read once, the operand need not be stored
    if kind in _FORMULAS:
        return block.map(_FORMULAS[kind], *inputs)
    if kind in _FOLDS:
        axes = tuple(_known(others[0]).tolist())
        folded = block.fold(*_FOLDS[kind], first, axes)
        if kind == "ReduceMean":
            folded = block.map(f"({{}} / {first.index.size // folded.index.size}.0f)", folded)
        return folded if options["keepdims"] else folded.at(folded.index.squeeze(axes))
    if kind == "MatMul":
        return multiply(block, *inputs)
    if kind == "Concat":
        return _joined(block, inputs, options["axis"])
    if kind == "Cast" and options["to"] in _CASTS:
        return block.map(_CASTS[options["to"]], first)
    if kind == "Shape":
        return constant(np.array(first.index.shape, np.int64))
    if kind == "ConstantOfShape":
        return constant(np.zeros(_known(first), np.float32))
    raise NotImplementedError(f"The C compiler lacks the operator {kind}.")


def _joined(block: Block, parts: list[View], axis: int) -> View:
    places, size = [], 0
    for part in parts:
        places.append(size + np.arange(part.index.size).reshape(part.index.shape))
        size += part.index.size
    stack = block.add(Stack(size, [part.flat() for part in parts]), size)
    return stack[np.concatenate(places, axis)]


def _known(view: View) -> np.ndarray:
    if (values := view.known()) is None:
        raise NotImplementedError("The C compiler takes only constant shapes and positions.")
    return values
