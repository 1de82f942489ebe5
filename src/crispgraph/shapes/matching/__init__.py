"""From two surfaces to a map between them, and its quality."""
