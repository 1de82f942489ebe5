"""Matrix products: as a view, as a sparse sum, as a plain sum, or by a kernel that vectorises."""

import numpy as np

from crispgraph.skeleton.deploy.c.nodes import Block, Fold, Product, Stack, View, constant

_LANES = 4
# So many sums stay in registers, be they vectors of four or a microcontroller's single floats.
_WIDEST = 32
# With more of its entries set, a matrix is quicker to go through whole.
_SPARSE = 0.2
_ADD, _TIMES = "({} + {})", "({} * {})"


def multiply(block: Block, left: View, right: View) -> View:
    """`left @ right`. A zero that is skipped does not pass on a NaN, as it would in ONNX."""
    if left.index.ndim == 1:
        return multiply(block, left[None], right)[..., 0, :]
    if right.index.ndim == 1:
        return multiply(block, left, right[:, None])[..., 0]
    if _is_sparse(left):
        return _sparse(block, left, right)
    if _is_sparse(right):
        return _turned(_sparse(block, _turned(right), _turned(left)))
    height, depth = left.index.shape[-2:]
    # A constant can be laid out for the kernel at no cost, and then once for all its uses.
    if depth > 1 and height >= _LANES and left.known() is not None:
        return _turned(_dense(block, _turned(right), _turned(left)))
    if depth > 1 and right.index.shape[-1] >= _LANES:
        return _dense(block, left, right)
    terms = block.map(_TIMES, left[..., None], right[..., None, :, :])
    return block.fold(_ADD, 0.0, terms, (terms.index.ndim - 2,))[..., 0, :]


def strips(width: int) -> list[tuple[int, int]]:
    """The first column and the width of each kernel call, nearly equal and in whole vectors."""
    count = -(-width // _WIDEST)
    each = _LANES * -(-width // (count * _LANES))
    return [(first, min(each, width - first)) for first in range(0, width, each)]


def kernel(width: int) -> str:
    """Compilers keep named sums in registers and join them into vectors, even at -O2."""
    columns = range(width)
    lines = [
        f"static void product{width}(float *restrict out, const float *row, long row_step,",
        "    const float *matrix, long matrix_step, long depth) {",
        f"  float {', '.join(f's{j} = 0' for j in columns)};",
        "  for (long k = 0; k < depth; k++) {",
        "    const float x = row[k * row_step], *y = matrix + k * matrix_step;",
        *(f"    s{j} += x * y[{j}];" for j in columns),
        "  }",
        *(f"  out[{j}] = s{j};" for j in columns),
        "}",
    ]
    return "\n".join(lines)


def _turned(view: View) -> View:
    return View(view.node, view.index.swapaxes(-1, -2))


def _is_sparse(view: View) -> bool:
    if (values := view.known()) is None or values.ndim != 2:
        return False
    return _only_picks(values) or 0 < int(np.count_nonzero(values)) <= _SPARSE * values.size


def _only_picks(matrix: np.ndarray) -> bool:
    return bool((np.count_nonzero(matrix, axis=1) == 1).all() and (matrix.max(axis=1) == 1).all())


def _sparse(block: Block, left: View, right: View) -> View:
    matrix = np.asarray(left.known())
    rows, columns = matrix.nonzero()
    terms = right[..., columns, :]
    if _only_picks(matrix):
        return terms
    if (matrix[rows, columns] != 1).any():
        terms = block.map(_TIMES, constant(matrix[rows, columns, None]), terms)
    shape = (*right.index.shape[:-2], len(matrix), right.index.shape[-1])
    places = np.arange(np.prod(shape)).reshape(shape)
    return block.add(
        Fold(places.size, _ADD, 0.0, terms.flat(), places[..., rows, :].ravel()), *shape
    )


def _dense(block: Block, left: View, right: View) -> View:
    if (values := right.known()) is not None:
        right = constant(values)
    if not _is_in_reach(left, -1):
        # Copied along whichever axis is evenly spaced, it needs no long table of positions.
        is_turned = left.index.shape[-2] > 1 and _step(left, -2) and not _step(left, -1)
        left = _turned(block.copy(_turned(left))) if is_turned else block.copy(left)
    if not (_is_in_reach(right, -2) and _step(right, -1) == 1):
        right = block.copy(right)
    rows, matrices = np.broadcast_arrays(left.index[..., 0], right.index[..., :1, 0])
    depth, width = right.index.shape[-2:]
    steps = int(np.diff(left.index).flat[0]), int(np.diff(right.index, axis=-2).flat[0])
    starts = View(left.node, rows.ravel()), View(right.node, matrices.ravel())
    return block.add(Product(rows.size * width, *starts, steps, depth), *rows.shape, width)


def _step(view: View, axis: int) -> int | None:
    """The distance between neighbours along an axis, if it is the same for all."""
    steps = np.diff(view.index, axis=axis)
    return int(steps.flat[0]) if steps.min() == steps.max() else None


def _is_in_reach(view: View, axis: int) -> bool:
    """Whether a kernel should read it where it is. Of a stack, only what is used is worked out."""
    is_part = isinstance(view.node, Stack) and view.index.size < view.node.size
    return bool(_step(view, axis)) and not is_part
