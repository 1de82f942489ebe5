"""Recordings of skeletons, and data sets of them."""
