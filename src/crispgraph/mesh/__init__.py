"""The immutable surface and its operators."""
