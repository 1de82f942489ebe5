"""Meshes, and the files that number their vertices."""
