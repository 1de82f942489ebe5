"""`crispgraph graph`."""
