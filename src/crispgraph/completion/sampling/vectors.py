"""Sixteen float32s that numba keeps in registers, with + − · / between them.

They fill one line of the cache. The sampler pads its tables to whole vectors, so that no load or
store needs a mask. Places are (table, row, column) in a contiguous table, and are not checked.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from crispgraph.core.compiling import subroutine

SIZE = 16
LOOK_AHEAD = 64
_PLACE = types.int64, types.int64
_INDEX, _FLOATS = ir.IntType(32), ir.VectorType(ir.FloatType(), SIZE)


def blank_table(rows: int, width: int) -> np.ndarray:
    """Zeros, at least so wide. Each row is whole vectors, and starts a line of the cache."""
    width += -width % SIZE
    numbers = np.zeros(rows * width + SIZE, np.float32)
    return numbers[-numbers.ctypes.data // 4 % SIZE :][: rows * width].reshape(rows, width)


class _Vector(types.Type):
    pass


register_model(_Vector)(lambda manager, kind: models.PrimitiveModel(manager, kind, _FLOATS))
_VECTOR = _Vector("Vector")


def _overload(operation: Callable[..., Any], instruction: str) -> None:
    type_callable(operation)(lambda _: lambda a, b: _VECTOR if a == b == _VECTOR else None)
    lower_builtin(operation, _Vector, _Vector)(
        lambda _, builder, __, operands: getattr(builder, instruction)(
            *operands, flags=["contract"]
        )
    )


_overload(operator.add, "fadd")
_overload(operator.sub, "fsub")
_overload(operator.mul, "fmul")
_overload(operator.truediv, "fdiv")


def _call(builder: Any, name: str, result: Any, arguments: list[Any], **options: Any) -> Any:
    kind = ir.FunctionType(result, [argument.type for argument in arguments])
    function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}")
    return builder.call(function, arguments, **options)


def _at_a_place(result: Any, act: Callable[..., Any]) -> Any:
    """An intrinsic of a place. `act` gets the builder, the address and the table's width."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return act(builder, *_address(context, builder, signature, arguments))

    return intrinsic(lambda _, table, row, column: (result(table, *_PLACE), generate))


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> tuple[Any, Any]:
    table = context.make_array(signature.args[0])(context, builder, arguments[0])
    width = builder.extract_value(table.shape, 1)
    offset = builder.add(builder.mul(arguments[1], width), arguments[2])
    return builder.gep(table.data, [offset]), width


def _repeated(builder: Any, number: Any) -> Any:
    first = builder.insert_element(_FLOATS(None), number, _INDEX(0))
    return builder.shuffle_vector(first, first, ir.VectorType(_INDEX, SIZE)(None))


def _along(builder: Any, address: Any, width: Any) -> Any:
    return builder.load(builder.bitcast(address, _FLOATS.as_pointer()), align=4)


def _down(builder: Any, address: Any, width: Any) -> Any:
    vector = _FLOATS(None)
    for row in range(SIZE):
        vector = builder.insert_element(vector, builder.load(address), _INDEX(row))
        address = builder.gep(address, [width])
    return vector


def _hint(builder: Any, address: Any, width: Any) -> None:
    # For reading, into every level of the cache, as data.
    arguments = [builder.bitcast(address, cgutils.voidptr_t), _INDEX(0), _INDEX(3), _INDEX(1)]
    _call(builder, "prefetch.p0", ir.VoidType(), arguments)


load = _at_a_place(_VECTOR, _along)
load_down = _at_a_place(_VECTOR, _down)
"""From a column, in place of a row."""
load_one = _at_a_place(_VECTOR, lambda builder, at, _: _repeated(builder, builder.load(at)))
"""One number, in every lane."""
prefetch = _at_a_place(types.void, _hint)
"""Start loading what is needed soon. Large tables would otherwise make each rating cost more."""


@subroutine
def upcoming(nodes: np.ndarray, entry: int) -> int:
    """The node to prefetch while working on this entry."""
    return nodes[np.uint64(entry + LOOK_AHEAD if entry + LOOK_AHEAD < len(nodes) else entry)]


@intrinsic
def store(typing: Any, table: Any, row: Any, column: Any, vector: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = _address(context, builder, signature, arguments)[0]
        builder.store(arguments[3], builder.bitcast(address, _FLOATS.as_pointer()), align=4)

    return types.void(table, *_PLACE, _VECTOR), generate


@intrinsic
def filled(typing: Any, number: Any) -> Any:
    return _VECTOR(types.float32), lambda _, builder, __, given: _repeated(builder, *given)


@intrinsic
def root(typing: Any, vector: Any) -> Any:
    name = f"sqrt.v{SIZE}f32"
    return _VECTOR(_VECTOR), lambda _, builder, __, given: _call(builder, name, _FLOATS, given)


@intrinsic
def larger(typing: Any, first: Any, second: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.select(builder.fcmp_ordered(">", *arguments), *arguments)

    return _VECTOR(_VECTOR, _VECTOR), generate


@intrinsic
def add_up(typing: Any, vector: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        name, operands = f"vector.reduce.fadd.v{SIZE}f32", [_FLOATS.element(-0.0), *arguments]
        return _call(builder, name, _FLOATS.element, operands, fastmath=["reassoc"])

    return types.float32(_VECTOR), generate
