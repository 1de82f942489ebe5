"""Live frames as JSON lines."""
