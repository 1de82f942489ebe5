"""From a caller's ratings, ids and graphs to positions in one matrix."""
