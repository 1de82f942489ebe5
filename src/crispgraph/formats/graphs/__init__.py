"""Graphs, with their nodes' features and labels."""
