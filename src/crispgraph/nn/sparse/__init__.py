"""Sparse matrices that torch can differentiate through, compiled for the CPU by numba."""
