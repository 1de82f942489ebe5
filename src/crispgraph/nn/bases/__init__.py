"""The bases of operators Aₖ, one to a file."""
