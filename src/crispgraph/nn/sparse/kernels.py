"""Products with a CSR matrix (starts, columns, values). All arrays are contiguous.

Nothing is stored for each edge and channel, which is where message passing spends its time and
memory. The kernels do not check bounds: their callers check shapes. Those that take
`first` and `stop` fill these rows only, so that threads can share the work.
"""

# mypy: disable-error-code="call-arg, var-annotated"
from collections.abc import Callable
from functools import cache

import numba
from numpy import ndarray

from crispgraph.core.compiling import compiled
from crispgraph.nn.sparse.lanes import LANES, add_product, add_up, load, store, zeros

kernel = compiled(nogil=True)
ONE = numba.uint64(1)
"""An unsigned index spares numba's check for a negative one."""
Slot = tuple[ndarray, int]
"""An array (nodes, terms, width) and one of its terms."""


@cache
def recurrence_step(lanes: int) -> Callable[..., None]:
    """target = scale · A source + plus − minus. A slot whose term is negative is left out."""

    @kernel
    def step(
        first: int,
        stop: int,
        starts: ndarray,
        columns: ndarray,
        values: ndarray,
        target: Slot,
        source: Slot,
        scale: float,
        plus: Slot,
        minus: Slot,
    ) -> None:
        (into, into_term), (signal, term) = target, source
        (added, added_term), (taken, taken_term) = plus, minus
        width = into.shape[2]
        stride, blank = signal.shape[1] * width, zeros(into, lanes)
        for row in range(numba.uint64(first), numba.uint64(stop)):
            for start in range(0, width, lanes):
                count, shift, total = width - start, term * width + start, blank
                for entry in range(numba.uint64(starts[row]), numba.uint64(starts[row + ONE])):
                    sent = load(signal, columns[entry] * stride + shift, count, blank)
                    total = add_product(total, values[entry], sent)
                total, node = add_product(blank, scale, total), numba.int64(row)
                if added_term >= 0:
                    offset = (node * added.shape[1] + added_term) * width + start
                    total = add_product(total, 1.0, load(added, offset, count, blank))
                if taken_term >= 0:
                    offset = (node * taken.shape[1] + taken_term) * width + start
                    total = add_product(total, -1.0, load(taken, offset, count, blank))
                store(into, (node * into.shape[1] + into_term) * width + start, count, total)

    return step


@kernel
def spread(
    first: int,
    stop: int,
    starts: ndarray,
    columns: ndarray,
    values: ndarray,
    places: ndarray,
    table: ndarray,
    signal: ndarray,
    into: ndarray,
) -> None:
    """into[i, k] = Σⱼ aᵢⱼ table[placeᵢⱼ, k] signal[j]."""
    (_, terms, width), blank = into.shape, zeros(into, LANES)
    for row in range(first, stop):
        for start in range(0, width, LANES):
            count = width - start
            for term in range(terms):
                total = blank
                for edge in range(starts[row], starts[row + 1]):
                    entry = numba.uint64(edge)
                    weight = values[entry] * table[places[entry], term]
                    sent = load(signal, columns[entry] * width + start, count, blank)
                    total = add_product(total, weight, sent)
                store(into, (row * terms + term) * width + start, count, total)


@kernel
def collect(
    first: int,
    stop: int,
    starts: ndarray,
    columns: ndarray,
    values: ndarray,
    places: ndarray,
    table: ndarray,
    parts: ndarray,
    into: ndarray,
) -> None:
    """into[i] = Σⱼ aᵢⱼ Σₖ table[placeᵢⱼ, k] parts[j, k]."""
    (_, terms, width), blank = parts.shape, zeros(into, LANES)
    for row in range(first, stop):
        for start in range(0, width, LANES):
            count, total = width - start, blank
            for edge in range(starts[row], starts[row + 1]):
                entry = numba.uint64(edge)
                place, offset = places[entry], columns[entry] * terms * width + start
                message = blank
                for term in range(terms):
                    sent = load(parts, offset + term * width, count, blank)
                    message = add_product(message, table[place, term], sent)
                total = add_product(total, values[entry], message)
            store(into, row * width + start, count, total)


@kernel
def correlate(
    starts: ndarray,
    columns: ndarray,
    values: ndarray,
    places: ndarray,
    parts: ndarray,
    signal: ndarray,
    into: ndarray,
) -> None:
    """into[placeᵢⱼ, k] += aᵢⱼ ⟨parts[i, k], signal[j]⟩: the gradient of the table.

    `into` has a last axis, of 1 or of `LANES` partial sums.
    """
    rows, terms, width = parts.shape
    for row in range(rows):
        for start in range(0, width, LANES):
            count, blank = width - start, zeros(parts, LANES)
            for edge in range(starts[row], starts[row + 1]):
                entry = numba.uint64(edge)
                place = places[entry]
                sent = load(signal, columns[entry] * width + start, count, blank)
                sent = add_product(blank, values[entry], sent)
                for term in range(terms):
                    part = load(parts, (row * terms + term) * width + start, count, blank)
                    if into.shape[2] == 1:
                        into[place, term, 0] += add_up(add_product(blank, part, sent))
                    else:
                        offset = (place * terms + term) * LANES
                        total = add_product(load(into, offset, LANES, blank), part, sent)
                        store(into, offset, LANES, total)
