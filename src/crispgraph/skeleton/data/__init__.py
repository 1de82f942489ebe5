"""Clips, recordings and data sets."""
