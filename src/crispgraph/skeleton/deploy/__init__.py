"""Export, for running without Python."""
