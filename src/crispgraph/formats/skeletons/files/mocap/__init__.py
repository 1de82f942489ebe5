"""The files of motion capture systems."""
