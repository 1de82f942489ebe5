"""How long work reports on itself."""

from collections.abc import Callable

Progress = Callable[[int, int], None]
"""Told the work done and the work in all."""


def silent(done: int, total: int) -> None:
    """The `Progress` of a caller who wants none."""
