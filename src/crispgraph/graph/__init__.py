"""Immutable weighted graphs and their operators, in NumPy and SciPy."""
