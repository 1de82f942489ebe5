"""The networks on nodes and on whole graphs, and their training."""
