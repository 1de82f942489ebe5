"""Classifying the nodes of a graph, or whole graphs."""
