"""Results to pictures and HTML."""
