"""Matrix completion on graphs."""
