"""From entries to raw recordings, with a module for each format."""
