"""The network that describes each vertex, and its training: all that needs torch."""
