"""The commands on skeleton recordings, which stand at the top level."""
