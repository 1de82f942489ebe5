"""Learning a class or a measurement for the nodes of a graph, or for whole graphs."""
