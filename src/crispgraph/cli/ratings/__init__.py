"""`crispgraph complete`."""
