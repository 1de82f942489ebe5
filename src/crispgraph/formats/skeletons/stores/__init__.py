"""A data set as one memory-mapped file."""
