"""The libraries of the `video` extra."""

from importlib import import_module
from typing import Any

from crispgraph.core.errors import InputError


class TrackerMissing(InputError):
    """No video can be tracked, so it is no use trying the next."""


def from_extra(module: str) -> Any:
    try:
        return import_module(module)
    except ImportError as error:
        raise TrackerMissing(
            f'Videos and cameras need an extra ({error}). Run: pip install "crispgraph[video]"'
        ) from error
