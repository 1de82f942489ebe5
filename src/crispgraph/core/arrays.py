"""Helpers for code that is written once and run by NumPy, by torch and by the ONNX writer.

Such code takes an array API namespace, by convention `xp`, and imports none of them.
"""

from typing import Any

Array = Any
Namespace = Any


def relu(xp: Namespace, values: Array) -> Array:
    # The standard has no relu, and torch's own is far cheaper to differentiate than a maximum.
    return values.relu() if hasattr(values, "relu") else xp.maximum(values, 0.0)
