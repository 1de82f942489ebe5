"""An array API namespace that writes ONNX nodes, with as much of the API as the networks use.

Every value carries an example, worked out in NumPy, from which its shape is known. An axis may
vary in length as long as the code never reads that length.
"""

import itertools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

from crispgraph.core.arrays import Arrays

OPSET = 18
_END = np.iinfo(np.int64).max

Step = Callable[[dict[str, "Value"], "Value"], tuple[Sequence["Value"], dict[str, "Value"]]]


def _operator(kind: str, function: np.ufunc, reflected: bool = False) -> Callable[..., "Value"]:
    def apply(self: "Value", other: Any) -> "Value":
        return self.graph.apply(kind, function, *((other, self) if reflected else (self, other)))

    return apply


def _elementwise(kind: str, function: Callable[..., np.ndarray]) -> Callable[..., "Value"]:
    return lambda graph, *operands: graph.apply(kind, function, *operands)


def _reduction(kind: str, function: Callable[..., np.ndarray]) -> Callable[..., "Value"]:
    def reduce(graph: "OnnxGraph", values: "Value", axis: Any, keepdims: bool = False) -> "Value":
        example = function(values.example, axis=axis, keepdims=keepdims)
        axes = np.atleast_1d(axis) % values.example.ndim
        return graph.node(kind, example, values, axes, keepdims=int(keepdims))

    return reduce


class Value:
    __array_ufunc__ = None  # so that NumPy leaves `constant @ value` to us

    def __init__(self, graph: "OnnxGraph", name: str, example: np.ndarray) -> None:
        self.graph, self.name, self.example = graph, name, example
        self.shape, self.dtype = example.shape, example.dtype

    def __getitem__(self, index: Any) -> "Value":
        """Slices with positive steps, positions from the start, None and `...`."""
        items = list(index) if isinstance(index, tuple) else [index]
        if ... in items:
            spare = len(self.shape) + 1 - sum(item is not None for item in items)
            items[items.index(...) : items.index(...) + 1] = [slice(None)] * spare
        result, axis = self, 0
        for item in items:
            example, axes = result.example[(*[slice(None)] * axis, item)], np.array([axis])
            if item is None:
                result = self.graph.node("Unsqueeze", example, result, axes)
            elif isinstance(item, int):
                result = self.graph.take(result, np.array(item), axis)
                continue
            elif item != slice(None):
                stop = _END if item.stop is None else item.stop
                bounds = np.array([[item.start or 0], [stop], [axis], [item.step or 1]])
                result = self.graph.node("Slice", example, result, *bounds)
            axis += 1
        return result

    def relu(self) -> "Value":
        return self.graph.node("Relu", np.maximum(self.example, 0), self)

    __add__, __radd__ = _operator("Add", np.add), _operator("Add", np.add, True)
    __sub__, __rsub__ = _operator("Sub", np.subtract), _operator("Sub", np.subtract, True)
    __mul__, __rmul__ = _operator("Mul", np.multiply), _operator("Mul", np.multiply, True)
    __truediv__, __rtruediv__ = _operator("Div", np.divide), _operator("Div", np.divide, True)
    __matmul__, __rmatmul__ = _operator("MatMul", np.matmul), _operator("MatMul", np.matmul, True)
    __lt__, __le__ = _operator("Less", np.less), _operator("LessOrEqual", np.less_equal)
    __gt__, __ge__ = _operator("Greater", np.greater), _operator("GreaterOrEqual", np.greater_equal)
    __and__ = __rand__ = _operator("And", np.logical_and)
    __or__ = __ror__ = _operator("Or", np.logical_or)
    __eq__ = _operator("Equal", np.equal)  # type: ignore[assignment]

    def __ne__(self, other: Any) -> "Value":  # type: ignore[override]
        return ~(self == other)

    def __invert__(self) -> "Value":
        return self.graph.apply("Not", np.logical_not, self)

    def __bool__(self) -> bool:
        raise TypeError("A graph cannot branch on a value in Python. Use `where`.")


def _operand(constant: Any) -> np.ndarray:
    array = np.asarray(constant)
    return array if array.dtype == bool else array.astype(np.float32)


def _described(value: Value, shape: Sequence[Any]) -> onnx.ValueInfoProto:
    kind = helper.np_dtype_to_tensor_dtype(value.dtype)
    return helper.make_tensor_value_info(value.name, kind, shape)


class OnnxGraph:
    """The namespace `xp`. Operands that are not a `Value` become constants of the graph."""

    def __init__(self) -> None:
        self._nodes: list[onnx.NodeProto] = []
        self._constants: dict[bytes, onnx.TensorProto] = {}
        self._inputs: list[onnx.ValueInfoProto] = []
        self._numbers = itertools.count()

    def input(self, name: str, example: np.ndarray, shape: Sequence[Any] | None = None) -> Value:
        """The graph's next input. A `shape` names the axes that vary."""
        value = Value(self, name, example)
        self._inputs.append(_described(value, shape or value.shape))
        return value

    def optional_input(self, name: str, default: np.ndarray) -> Value:
        self._constants[name.encode()] = numpy_helper.from_array(default, name)
        return self.input(name, default)

    def model(self, outputs: dict[str, Value]) -> onnx.ModelProto:
        last = [self._output(name, value) for name, value in outputs.items()]
        constants = list(self._constants.values())
        graph = helper.make_graph(self._nodes, "recogniser", self._inputs, last, constants)
        versions = [helper.make_opsetid("", OPSET)]
        return helper.make_model_gen_version(
            graph, opset_imports=versions, producer_name="crispgraph"
        )

    def subgraph(
        self, body: Callable[..., Sequence[Value]], *examples: np.ndarray
    ) -> tuple[onnx.GraphProto, Sequence[Value]]:
        """What `body` does to inputs like these, and its results. It may use outer values."""
        outer, self._nodes = self._nodes, []
        inputs = [Value(self, self._name("given"), example) for example in examples]
        results = body(*inputs)
        last = [self._output(self._name("result"), value) for value in results]
        first = [_described(value, value.shape) for value in inputs]
        nodes, self._nodes = self._nodes, outer
        return helper.make_graph(nodes, self._name("body"), first, last), results

    def scan(self, step: Step, memory: dict[str, Any], rows: Value) -> list[Value]:
        """The outputs of `outputs, memory = step(memory, row)` for row after row, stacked."""

        def body(*given: Value) -> list[Value]:
            outputs, after = step(dict(zip(memory, given, strict=False)), given[-1])
            return [*(after[name] for name in memory), *outputs]

        graph, results = self.subgraph(body, *memory.values(), rows.example[0])
        examples = [one.example for one in results[: len(memory)]]
        examples += [np.stack([one.example] * rows.shape[0]) for one in results[len(memory) :]]
        found = self.nodes("Scan", examples, *memory.values(), rows, body=graph, num_scan_inputs=1)
        return found[len(memory) :]

    def when(self, due: Value, work: Callable[[Arrays], Arrays], values: Arrays) -> Arrays:
        """`core.arrays.when` for one row: the entries that `work` changes, through an `If`."""
        changed: Arrays = {}

        def body() -> list[Value]:
            changed.update({n: v for n, v in work(values).items() if v is not values[n]})
            return list(changed.values())

        done, results = self.subgraph(body)
        skipped, _ = self.subgraph(lambda: [values[name] for name in changed])
        examples, condition = [one.example for one in results], self.reshape(due, (1,))
        found = self.nodes("If", examples, condition, then_branch=done, else_branch=skipped)
        return dict(zip(changed, found, strict=True))

    def node(self, kind: str, example: np.ndarray, *inputs: Any, **attributes: Any) -> Value:
        return self.nodes(kind, [example], *inputs, **attributes)[0]

    def nodes(
        self, kind: str, examples: Sequence[np.ndarray], *inputs: Any, **attributes: Any
    ) -> list[Value]:
        """One node with an output for each example."""
        names = [one.name if isinstance(one, Value) else self._constant(one) for one in inputs]
        values = [Value(self, self._name(kind.lower()), np.asarray(one)) for one in examples]
        made = [value.name for value in values]
        self._nodes.append(helper.make_node(kind, names, made, made[0], **attributes))
        return values

    def _name(self, stem: str) -> str:
        return f"{stem}_{next(self._numbers)}"

    def _output(self, name: str, value: Value) -> onnx.ValueInfoProto:
        self._nodes.append(helper.make_node("Identity", [value.name], [name]))
        return _described(Value(self, name, value.example), value.shape)

    def _constant(self, array: np.ndarray) -> str:
        tensor = numpy_helper.from_array(
            array.astype(np.int64) if array.dtype.kind == "i" else array
        )
        tensor = self._constants.setdefault(tensor.SerializeToString(), tensor)
        tensor.name = tensor.name or f"constant_{len(self._constants)}"
        return tensor.name

    def apply(self, kind: str, function: Callable[..., np.ndarray], *operands: Any) -> Value:
        inputs = [one if isinstance(one, Value) else _operand(one) for one in operands]
        examples = [one.example if isinstance(one, Value) else one for one in inputs]
        return self.node(kind, function(*examples), *inputs)

    abs, exp = _elementwise("Abs", np.abs), _elementwise("Exp", np.exp)
    sqrt, isnan = _elementwise("Sqrt", np.sqrt), _elementwise("IsNaN", np.isnan)
    maximum, where = _elementwise("Max", np.maximum), _elementwise("Where", np.where)
    sum, max = _reduction("ReduceSum", np.sum), _reduction("ReduceMax", np.max)
    mean, min = _reduction("ReduceMean", np.mean), _reduction("ReduceMin", np.min)
    minimum, floor = _elementwise("Min", np.minimum), _elementwise("Floor", np.floor)
    round, log = _elementwise("Round", np.round), _elementwise("Log", np.log)
    arange, asarray = staticmethod(np.arange), staticmethod(np.asarray)

    def clip(self, values: Value, low: float, high: float | None) -> Value:
        values = self.maximum(values, low)
        return values if high is None else self.minimum(values, high)

    def zeros_like(self, values: Value) -> Value:
        shape = self.node("Shape", np.array(values.shape), values)
        return self.node("ConstantOfShape", np.zeros_like(values.example), shape)

    def ones_like(self, values: Value) -> Value:
        return self.zeros_like(values) + 1

    def astype(self, values: Value, dtype: np.dtype) -> Value:
        wanted = helper.np_dtype_to_tensor_dtype(dtype)
        return self.node("Cast", values.example.astype(dtype), values, to=wanted)

    def cumulative_sum(self, values: Value, axis: int = 0) -> Value:
        return self.node("CumSum", values.example.cumsum(axis), values, np.array(axis))

    def concat(self, parts: Sequence[Value], axis: int) -> Value:
        example = np.concatenate([part.example for part in parts], axis)
        return self.node("Concat", example, *parts, axis=axis)

    def take(self, values: Value, indices: np.ndarray, axis: int) -> Value:
        return self.node("Gather", values.example.take(indices, axis), values, indices, axis=axis)

    def between(self, values: Value, bounds: Value) -> Value:
        """The rows from `bounds[0]` up to `bounds[1]`."""
        ends = self.astype(bounds, np.dtype(np.int64))
        example = values.example[slice(*ends.example)]
        return self.node("Slice", example, values, ends[:1], ends[1:], np.array([0]))

    def count_to(self, stop: Value) -> Value:
        """`arange`, up to a number that the graph works out."""
        example, (zero, one) = np.arange(float(stop.example), dtype=np.float32), _operand([0, 1])
        return self.node("Range", example, np.asarray(zero), stop, np.asarray(one))

    def broadcast_to(self, constant: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
        """Left to the node that takes it, so that the file holds it once."""
        return constant

    def permute_dims(self, values: Any, axes: tuple[int, ...]) -> Any:
        if not isinstance(values, Value):
            return values.transpose(axes)
        return self.node("Transpose", values.example.transpose(axes), values, perm=axes)

    def reshape(self, values: Any, shape: tuple[int, ...]) -> Any:
        if not isinstance(values, Value):
            return values.reshape(shape)
        return self.node("Reshape", values.example.reshape(shape), values, np.array(shape))
