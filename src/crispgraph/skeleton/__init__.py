"""Recognition from skeleton recordings."""
