"""Layers on graphs. Each takes a signal (..., nodes, channels) and a `Graph` or `GraphBatch`."""
