"""What counts as a number in a cell. `arrow` reads the plain ones in bulk."""

import numpy as np

MISSING = frozenset({"", "nan", "-nan", "na", "n/a", "#n/a", "<na>", "null", "none", "-", "?"})
NUMBER_CHARACTERS = b"0123456789.,;|+-eE \t\n"


def to_number(cell: str) -> float | None:
    """The cell's value, NaN if it marks a missing one, or None if it is not a number."""
    try:
        return float(cell.replace(",", ".").replace("−", "-")) if "_" not in cell else None
    except ValueError:
        return np.nan if cell.strip().casefold() in MISSING else None
