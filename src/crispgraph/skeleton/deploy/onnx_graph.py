"""An array API namespace that writes ONNX nodes, with as much of the API as the networks use.

Every value carries an example, worked out in NumPy, from which its shape is known. An axis may
vary in length as long as the code never reads that length.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

OPSET = 18
_END = np.iinfo(np.int64).max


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


class OnnxGraph:
    """The namespace `xp`. Operands that are not a `Value` become constants of the graph."""

    def __init__(self) -> None:
        self._nodes: list[onnx.NodeProto] = []
        self._constants: dict[bytes, onnx.TensorProto] = {}

    def model(self, given: Value, shape: list[Any], outputs: dict[str, Value]) -> onnx.ModelProto:
        """The graph from one float32 input, whose `shape` names the axis that varies."""
        named = [helper.make_node("Identity", [out.name], [name]) for name, out in outputs.items()]
        first, *last = (
            helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, sizes)
            for name, sizes in [(given.name, shape), *((n, v.shape) for n, v in outputs.items())]
        )
        constants = list(self._constants.values())
        graph = helper.make_graph(self._nodes + named, "recogniser", [first], last, constants)
        versions = [helper.make_opsetid("", OPSET)]
        return helper.make_model_gen_version(
            graph, opset_imports=versions, producer_name="crispgraph"
        )

    def node(self, kind: str, example: np.ndarray, *inputs: Any, **attributes: Any) -> Value:
        names = [one.name if isinstance(one, Value) else self._constant(one) for one in inputs]
        name = f"{kind.lower()}_{len(self._nodes)}"
        self._nodes.append(helper.make_node(kind, names, [name], name, **attributes))
        return Value(self, name, np.asarray(example))

    def _constant(self, array: np.ndarray) -> str:
        tensor = numpy_helper.from_array(
            array.astype(np.int64) if array.dtype.kind == "i" else array
        )
        tensor = self._constants.setdefault(tensor.SerializeToString(), tensor)
        tensor.name = tensor.name or f"constant_{len(self._constants)}"
        return tensor.name

    def apply(self, kind: str, function: Callable[..., np.ndarray], *operands: Any) -> Value:
        inputs = [
            one if isinstance(one, Value) else np.asarray(one, np.float32) for one in operands
        ]
        examples = [one.example if isinstance(one, Value) else one for one in inputs]
        return self.node(kind, function(*examples), *inputs)

    abs, exp = _elementwise("Abs", np.abs), _elementwise("Exp", np.exp)
    sqrt, isnan = _elementwise("Sqrt", np.sqrt), _elementwise("IsNaN", np.isnan)
    maximum, where = _elementwise("Max", np.maximum), _elementwise("Where", np.where)
    sum, max = _reduction("ReduceSum", np.sum), _reduction("ReduceMax", np.max)
    mean = _reduction("ReduceMean", np.mean)
    arange, asarray = staticmethod(np.arange), staticmethod(np.asarray)

    def clip(self, values: Value, low: float, high: float | None) -> Value:
        values = self.maximum(values, low)
        return values if high is None else self.apply("Min", np.minimum, values, high)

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
