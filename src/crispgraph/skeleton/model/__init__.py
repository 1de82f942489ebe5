"""Trained weights, and the pure functions of them."""
