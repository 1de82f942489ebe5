"""Comparing names, and listing them in messages."""

import re
from collections.abc import Sequence


def name_key(name: str) -> str:
    """What is compared when names are matched: `Left Wrist` is `left_wrist`."""
    return re.sub(r"[\W_]+", "", name.casefold())


def listed(names: Sequence[str], most: int = 6) -> str:
    """The first few names, for a message."""
    more = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more
