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


class Lanes(types.Type):
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(f"Lanes({dtype})")


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: Lanes) -> None:
        element = manager.lookup(lanes.dtype).get_value_type()
        super().__init__(manager, lanes, ir.VectorType(element, LANES))


def _repeated(builder: Any, scalar: Any) -> Any:
    blank = ir.VectorType(scalar.type, LANES)(ir.Undefined)
    first = builder.insert_element(blank, scalar, _INDEX(0))
    return builder.shuffle_vector(first, blank, ir.VectorType(_INDEX, LANES)(None))


def _call(builder: Any, name: str, result: Any, arguments: list[Any], **options: Any) -> Any:
    kind = ir.FunctionType(result, [argument.type for argument in arguments])
    function = cgutils.get_or_insert_function(builder.module, kind, name)
    return builder.call(function, arguments, **options)


def _window(context: Any, builder: Any, signature: Any, arguments: Any) -> tuple[Any, Any, str]:
    """From (array, offset, count): the address, which lanes are in use, and the type's name."""
    array = signature.args[0]
    data = context.make_array(array)(context, builder, arguments[0]).data
    count = _repeated(builder, builder.trunc(arguments[2], _INDEX))
    used = builder.icmp_signed("<", ir.VectorType(_INDEX, LANES)(list(range(LANES))), count)
    return builder.gep(data, [arguments[1]]), used, f"v{LANES}f{array.dtype.bitwidth}.p0"


@intrinsic
def zeros(typing: Any, array: Any) -> Any:
    """Zeros of the array's type."""
    lanes = Lanes(array.dtype)
    return lanes(array), lambda context, *_: context.get_value_type(lanes)(None)


@intrinsic
def load(typing: Any, array: Any, offset: Any, count: Any) -> Any:
    """`array.flat[offset:]`, with zeros in the lanes from `count` on, which are never read."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address, used, name = _window(context, builder, signature, arguments)
        vector = context.get_value_type(signature.return_type)
        operands = [address, _INDEX(4), used, vector(None)]
        return _call(builder, f"llvm.masked.load.{name}", vector, operands)

    return Lanes(array.dtype)(array, types.int64, types.int64), generate


@intrinsic
def store(typing: Any, array: Any, offset: Any, count: Any, lanes: Any) -> Any:
    """Write at most `count` lanes to `array.flat[offset:]`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address, used, name = _window(context, builder, signature, arguments)
        operands = [arguments[3], address, _INDEX(4), used]
        _call(builder, f"llvm.masked.store.{name}", ir.VoidType(), operands)

    return types.void(array, types.int64, types.int64, Lanes(array.dtype)), generate


@intrinsic
def add_product(typing: Any, total: Any, factor: Any, lanes: Any) -> Any:
    """total + factor · lanes, where the factor is one number or lanes."""
    is_number = not isinstance(factor, Lanes)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        factors = _repeated(builder, arguments[1]) if is_number else arguments[1]
        product = builder.fmul(factors, arguments[2], flags=["contract"])
        return builder.fadd(arguments[0], product, flags=["contract"])

    return total(total, total.dtype if is_number else total, total), generate


@intrinsic
def add_up(typing: Any, lanes: Any) -> Any:
    """The sum over the lanes."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        element = arguments[0].type.element
        name = f"llvm.vector.reduce.fadd.v{LANES}f{lanes.dtype.bitwidth}"
        return _call(builder, name, element, [element(-0.0), arguments[0]], fastmath=["reassoc"])

    return lanes.dtype(lanes), generate
