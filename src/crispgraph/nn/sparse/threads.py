"""Running a kernel's rows on torch's own threads.

A second pool, such as numba's, would compete with those, which spin for a while after each
product. It would also need its own limit, and its own care after a fork.
"""

import ctypes
import sys
from collections.abc import Callable
from functools import cache
from typing import Any

import torch

from crispgraph.core.cores import allowed_cores

# Multiply-adds. Each thread takes Python's lock to start, which costs about a tenth of this.
WORK_FOR_A_THREAD = 1 << 20
_Task = ctypes.CFUNCTYPE(None, ctypes.c_int64, ctypes.c_int64, ctypes.c_void_p)
_cores = cache(allowed_cores)


def over_rows(kernel: Callable[..., None], rows: int, work: int, *arguments: Any) -> None:
    """Call `kernel(first, stop, *arguments)` on ranges that cover the rows."""
    threads = min(torch.get_num_threads(), work // WORK_FOR_A_THREAD)
    if threads < 2 or (parallel_for := _parallel_for()) is None:
        kernel(0, rows, *arguments)
        return
    # An error cannot pass through torch, so any from compiling must come now.
    kernel(0, 0, *arguments)
    done = []

    def task(first: int, stop: int, _: None) -> None:
        kernel(first, stop, *arguments)
        done.append(stop - first)

    parallel_for(0, rows, -(-rows // min(threads, _cores())), _Task(task), None)
    if sum(done) < rows:  # nor can Ctrl-C
        raise KeyboardInterrupt


@cache
def _parallel_for() -> Any:
    """From torch's stable C interface, or None where a build does not export it."""
    library = "torch_cpu.dll" if sys.platform == "win32" else torch._C.__file__
    kind = ctypes.CFUNCTYPE(ctypes.c_int32, *[ctypes.c_int64] * 3, _Task, ctypes.c_void_p)
    try:
        return kind(("torch_parallel_for", ctypes.CDLL(library)))
    except (AttributeError, OSError):
        return None
