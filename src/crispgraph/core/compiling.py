"""Compiling loops with numba, which keeps the machine code on disk if it can."""

import sys
from collections.abc import Callable
from typing import Any

import numba
from numba.core import event

Decorator = Callable[[Any], Any]
NOTE = "Compiling for this machine, which takes a few seconds the first time."


def compiled(**options: Any) -> Decorator:
    """`numba.njit`, cached unless neither the install nor the home folder can be written."""
    options["no_cfunc_wrapper"] = True

    def decorate(function: Any) -> Any:
        try:
            return numba.njit(cache=True, **options)(function)
        except RuntimeError:
            # A shared temporary folder is no way out: numba runs what it finds in its cache.
            return numba.njit(**options)(function)

    return decorate


# These allocate nothing and are given room to work in. Arrays that numba makes, or counts the
# references to, take longer to compile than the loops themselves.
_LEAN: dict[str, Any] = {"error_model": "numpy", "_nrt": False}
_UNWRAPPED: dict[str, Any] = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}
kernel = compiled(nogil=True, **_LEAN)
"""For a loop that Python calls, from any thread."""
subroutine: Decorator = numba.njit(**_LEAN, **_UNWRAPPED)
"""For a function that only kernels call, and that is cached within them."""


class _Announcer(event.Listener):
    """numba tells it of each function that is not in the cache, whoever it belongs to."""

    has_spoken = False

    def on_start(self, started: event.Event) -> None:
        module = started.data["dispatcher"].py_func.__module__ or ""
        if module.startswith("crispgraph.") and not self.has_spoken:
            self.has_spoken = True
            print(NOTE, file=sys.stderr)

    def on_end(self, ended: event.Event) -> None:
        pass


event.register("numba:compile", _Announcer())
