"""`crispgraph mesh`."""
