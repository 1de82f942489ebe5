"""Errors, safe writing and model files, shared by every task."""
