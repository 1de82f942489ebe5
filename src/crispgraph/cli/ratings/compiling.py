"""Telling why the first training on a machine is slow to start."""

from contextlib import AbstractContextManager
from typing import Any

from numba.core.event import Listener, install_listener

from crispgraph.cli.output import note


class _CompilingNote(Listener):
    is_told = False

    def on_start(self, event: Any) -> None:
        if not self.is_told:
            note("Compiling for this machine, which takes a few seconds the first time.")
        self.is_told = True

    def on_end(self, event: Any) -> None:
        pass


def noting_compilation() -> AbstractContextManager:
    return install_listener("numba:compile", _CompilingNote())
