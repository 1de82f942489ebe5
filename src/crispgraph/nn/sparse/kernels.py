"""Products with a CSR matrix (starts, columns, values). All arrays are contiguous.

Nothing is stored for each edge and channel, which is where message passing spends its time and
memory. The kernels do not check bounds: their callers check shapes.
"""

# mypy: disable-error-code="call-arg, var-annotated"
import numba
from numpy import ndarray

from crispgraph.core.compiling import compiled
from crispgraph.nn.sparse.lanes import LANES, add_product, add_up, load, store, zeros

kernel = compiled(nogil=True)
Slot = tuple[ndarray, int]
"""An array (nodes, terms, width) and one of its terms."""


@kernel
def recurrence_step(
    starts: ndarray,
    columns: ndarray,
    values: ndarray,
    target: Slot,
    source: Slot,
    scale: float,
    plus: Slot,
    minus: Slot,
) -> None:
    """target = scale · A source + plus − minus. A slot whose term is negative is left out."""
    (into, into_term), (signal, term) = target, source
    (added, added_term), (taken, taken_term) = plus, minus
    width = into.shape[2]
    stride, blank = signal.shape[1] * width, zeros(into)
    for row in range(len(into)):
        for start in range(0, width, LANES):
            count, total = width - start, blank
            for edge in range(starts[row], starts[row + 1]):
                entry = numba.uint64(edge)
                offset = columns[entry] * stride + term * width + start
                total = add_product(total, values[entry], load(signal, offset, count))
            total = add_product(blank, scale, total)
            if added_term >= 0:
                offset = (row * added.shape[1] + added_term) * width + start
                total = add_product(total, 1.0, load(added, offset, count))
            if taken_term >= 0:
                offset = (row * taken.shape[1] + taken_term) * width + start
                total = add_product(total, -1.0, load(taken, offset, count))
            store(into, (row * into.shape[1] + into_term) * width + start, count, total)


@kernel
def spread(
    starts: ndarray,
    columns: ndarray,
    values: ndarray,
    places: ndarray,
    table: ndarray,
    signal: ndarray,
    into: ndarray,
) -> None:
    """into[i, k] = Σⱼ aᵢⱼ table[placeᵢⱼ, k] signal[j]."""
    rows, terms, width = into.shape
    for row in range(rows):
        for start in range(0, width, LANES):
            count = width - start
            for term in range(terms):
                total = zeros(into)
                for edge in range(starts[row], starts[row + 1]):
                    entry = numba.uint64(edge)
                    weight = values[entry] * table[places[entry], term]
                    sent = load(signal, columns[entry] * width + start, count)
                    total = add_product(total, weight, sent)
                store(into, (row * terms + term) * width + start, count, total)


@kernel
def collect(
    starts: ndarray,
    columns: ndarray,
    values: ndarray,
    places: ndarray,
    table: ndarray,
    parts: ndarray,
    into: ndarray,
) -> None:
    """into[i] = Σⱼ aᵢⱼ Σₖ table[placeᵢⱼ, k] parts[j, k]."""
    _, terms, width = parts.shape
    for row in range(len(into)):
        for start in range(0, width, LANES):
            count, total = width - start, zeros(into)
            for edge in range(starts[row], starts[row + 1]):
                entry = numba.uint64(edge)
                place, first = places[entry], columns[entry] * terms * width + start
                message = zeros(into)
                for term in range(terms):
                    sent = load(parts, first + term * width, count)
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
            count, blank = width - start, zeros(parts)
            for edge in range(starts[row], starts[row + 1]):
                entry = numba.uint64(edge)
                place, sent = places[entry], load(signal, columns[entry] * width + start, count)
                sent = add_product(blank, values[entry], sent)
                for term in range(terms):
                    part = load(parts, (row * terms + term) * width + start, count)
                    if into.shape[2] == 1:
                        into[place, term, 0] += add_up(add_product(blank, part, sent))
                    else:
                        offset = (place * terms + term) * LANES
                        total = add_product(load(into, offset, LANES), part, sent)
                        store(into, offset, LANES, total)
