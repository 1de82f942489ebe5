"""A run of numbers that numba keeps in vector registers.

A sum over a node's neighbours is a short loop round a short loop. Left to itself, the compiler
checks for overlap and stores the partial sum at every edge, which costs more than the arithmetic.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

LANES = 32
_INDEX = ir.IntType(32)


def lanes_for(width: int) -> int:
    """Narrow signals, such as the scores of a few classes, are quicker in fewer registers."""
    return 8 if width <= 8 else 16 if width <= 16 else LANES


class Lanes(types.Type):
    def __init__(self, dtype: Any, count: int) -> None:
        self.dtype, self.count = dtype, count
        super().__init__(f"Lanes({dtype}, {count})")


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: Lanes) -> None:
        element = manager.lookup(lanes.dtype).get_value_type()
        super().__init__(manager, lanes, ir.VectorType(element, lanes.count))


def _repeated(builder: Any, scalar: Any, count: int) -> Any:
    blank = ir.VectorType(scalar.type, count)(ir.Undefined)
    first = builder.insert_element(blank, scalar, _INDEX(0))
    return builder.shuffle_vector(first, blank, ir.VectorType(_INDEX, count)(None))


def _call(builder: Any, name: str, result: Any, arguments: list[Any], **options: Any) -> Any:
    kind = ir.FunctionType(result, [argument.type for argument in arguments])
    function = cgutils.get_or_insert_function(builder.module, kind, name)
    return builder.call(function, arguments, **options)


def _window(context: Any, builder: Any, signature: Any, arguments: Any) -> tuple[Any, Any, str]:
    """From (array, offset, count, lanes): the address, the lanes in use, and the type's name."""
    array, lanes = signature.args[0], signature.args[3].count
    data = context.make_array(array)(context, builder, arguments[0]).data
    count = _repeated(builder, builder.trunc(arguments[2], _INDEX), lanes)
    used = builder.icmp_signed("<", ir.VectorType(_INDEX, lanes)(list(range(lanes))), count)
    return builder.gep(data, [arguments[1]]), used, f"v{lanes}f{array.dtype.bitwidth}.p0"


@intrinsic(prefer_literal=True)
def zeros(typing: Any, array: Any, count: Any) -> Any:
    """A constant number of zeros, of the array's type."""
    lanes = Lanes(array.dtype, count.literal_value)
    return lanes(array, count), lambda context, *_: context.get_value_type(lanes)(None)


@intrinsic
def load(typing: Any, array: Any, offset: Any, count: Any, like: Any) -> Any:
    """`array.flat[offset:]`, with zeros in the lanes from `count` on, which are never read."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address, used, name = _window(context, builder, signature, arguments)
        vector = context.get_value_type(signature.return_type)
        operands = [address, _INDEX(4), used, vector(None)]
        return _call(builder, f"llvm.masked.load.{name}", vector, operands)

    return like(array, types.int64, types.int64, like), generate


@intrinsic
def store(typing: Any, array: Any, offset: Any, count: Any, lanes: Any) -> Any:
    """Write at most `count` lanes to `array.flat[offset:]`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address, used, name = _window(context, builder, signature, arguments)
        fills = builder.icmp_signed(">=", arguments[2], arguments[2].type(lanes.count))
        # Without AVX-512, a masked store costs many times a plain one.
        with builder.if_else(fills) as (whole, part):
            with whole:
                pointer = builder.bitcast(address, arguments[3].type.as_pointer())
                builder.store(arguments[3], pointer, align=4)
            with part:
                operands = [arguments[3], address, _INDEX(4), used]
                _call(builder, f"llvm.masked.store.{name}", ir.VoidType(), operands)

    return types.void(array, types.int64, types.int64, lanes), generate


@intrinsic
def add_product(typing: Any, total: Any, factor: Any, lanes: Any) -> Any:
    """total + factor · lanes, where the factor is one number or lanes."""
    is_number = not isinstance(factor, Lanes)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        factors = _repeated(builder, arguments[1], total.count) if is_number else arguments[1]
        product = builder.fmul(factors, arguments[2], flags=["contract"])
        return builder.fadd(arguments[0], product, flags=["contract"])

    return total(total, total.dtype if is_number else total, total), generate


@intrinsic
def add_up(typing: Any, lanes: Any) -> Any:
    """The sum over the lanes."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        element = arguments[0].type.element
        name = f"llvm.vector.reduce.fadd.v{lanes.count}f{lanes.dtype.bitwidth}"
        return _call(builder, name, element, [element(-0.0), arguments[0]], fastmath=["reassoc"])

    return lanes.dtype(lanes), generate
