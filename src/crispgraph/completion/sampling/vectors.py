"""Asking for a table's row before it is needed.

Once a table outgrows the cache, waiting for its rows would make each rating cost more.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

_FLAG = ir.IntType(32)


@intrinsic
def prefetch(typing: Any, array: Any, offset: Any) -> Any:
    """Start loading `array.flat[offset]`. This is only a hint, and cannot fault."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [address.type, _FLAG, _FLAG, _FLAG])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        # For reading, into every level of the cache, as data.
        builder.call(function, [address, _FLAG(0), _FLAG(3), _FLAG(1)])

    return types.void(array, types.int64), generate
