"""Geometric deep learning that is small enough to ship."""
