"""Recognition in continuous movement."""
